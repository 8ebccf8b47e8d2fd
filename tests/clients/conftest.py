import pytest
from tests.clients.policy import judge_by_the_figure
from tests.fake_gateway import fake_gateway


@pytest.fixture
def gateway():
    with fake_gateway() as server:
        judge_by_the_figure(server)
        yield server
