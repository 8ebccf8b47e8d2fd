import os

# Kernels run on the CPU in tests. Triton reads this once, and torch may import it at any time.
os.environ["TRITON_INTERPRET"] = "1"

import pytest

import consum
from tests import tiny_models
from tests.servers import serve


@pytest.fixture(scope="session")
def tiny_settings(tmp_path_factory):
    return tiny_models.settings(tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="session")
def tiny_server(tiny_settings):
    """`consum serve` with the tiny models."""
    with serve(**tiny_settings) as server:
        yield server


@pytest.fixture(scope="session")
def real_server():
    """`consum serve` with the `quick` profile's real models."""
    with serve(profile="quick") as server:
        yield server


@pytest.fixture(scope="session")
def real_client(real_server):
    with consum.Client(real_server.url) as client:
        yield client
