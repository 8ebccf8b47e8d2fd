import pytest

from consum_services.generator.bart.bylines import without_invented_bylines

SOURCE = "I think that the ferry should stay. Odile Farrant, an engineer, says that it is unsafe."


def test_an_invented_writer_becomes_the_author():
    summary = (
        "Ann B. Quill: The ferry should stay. She says it is loved. Quill: Buses are slow. "
        "Farrant disagrees, Quill says. She says it is unsafe."
    )
    assert without_invented_bylines(summary, SOURCE) == (
        "The author: The ferry should stay. The author says it is loved. "
        "The author: Buses are slow. Farrant disagrees, the author says. She says it is unsafe."
    )


@pytest.mark.parametrize(
    "summary",
    [
        "Odile Farrant: The ferry is unsafe.  She says so.",
        "Report: The ferry is unsafe.",
        "It is called The Quill: a ferry.",
    ],
)
def test_other_labels_stay(summary):
    assert without_invented_bylines(summary, SOURCE) == summary
