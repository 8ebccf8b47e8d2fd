import pytest

import consum
from consum_core.wire.api import ScoreRequest, SummarizeRequest


@pytest.mark.parametrize(
    ("options", "request_type", "positional"),
    [
        (consum.SummarizeOptions, SummarizeRequest, "document"),
        (consum.ScoreOptions, ScoreRequest, "summaries"),
    ],
)
def test_the_typed_keywords_are_the_requests_fields(options, request_type, positional):
    assert {*options.__annotations__, positional} == {*request_type.model_fields}


def test_every_public_name_can_be_imported():
    assert all(hasattr(consum, name) for name in consum.__all__)
