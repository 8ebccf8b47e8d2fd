import pytest
from tests.servers import require_english


@pytest.fixture(autouse=True)
def _english():
    require_english()
