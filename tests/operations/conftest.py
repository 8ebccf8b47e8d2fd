import pytest

from consum_core.wire.internal import ROLES
from tests.operations.cluster import Cluster, Gates, queue_depth
from tests.servers import wait_until


@pytest.fixture(scope="session")
def gates(tmp_path_factory):
    return Gates(tmp_path_factory.mktemp("gates"))


@pytest.fixture(scope="package")
def running_cluster(gates, tiny_settings):
    with Cluster(gates, tiny_settings) as cluster:
        cluster.start("redis", *ROLES)
        yield cluster


@pytest.fixture
def cluster(running_cluster):
    """No test may leave a place in a queue taken."""
    yield running_cluster
    for service in running_cluster.services.values():
        wait_until(lambda service=service: queue_depth(service) == 0)


@pytest.fixture(scope="package")
def gateway(running_cluster):
    with running_cluster.gateway() as server:
        yield server


@pytest.fixture(scope="package")
def narrow_gateway(running_cluster):
    """A second gateway, with two places."""
    with running_cluster.gateway(max_queue=2) as server:
        yield server
