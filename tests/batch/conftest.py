import pytest
from tests.fake_gateway import fake_gateway

import consum


@pytest.fixture
def gateway():
    with fake_gateway() as server:
        yield server


@pytest.fixture
def client(gateway):
    with consum.Client(gateway.url, batch=True) as client:
        yield client


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"
