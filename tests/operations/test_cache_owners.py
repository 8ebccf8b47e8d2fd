"""What one API key has sent must not show to another."""

import pytest

from tests.operations.cluster import gated_request, queue_depth
from tests.servers import wait_until

ANN, BOB = ({"Authorization": f"Bearer {key}"} for key in ("key-of-ann", "key-of-bob"))


@pytest.fixture(scope="module")
def keyed(running_cluster):
    with running_cluster.gateway(api_keys="key-of-ann,key-of-bob") as server:
        yield server


def cache_use(gateway, caller, body):
    return gateway.post("/summarize", caller, **body).json()["cache"]


def until_cached(gateway, caller, body):
    wait_until(lambda: not cache_use(gateway, caller, body)["misses"])


def test_a_key_finds_only_its_own_entries_on_any_gateway(cluster, keyed):
    body, unseen = gated_request(), gated_request()
    # Bob has the place in this list that Ann has in the other.
    with cluster.gateway(api_keys="key-of-bob,key-of-ann") as other:
        until_cached(keyed, ANN, body)
        with cluster.gates.shut("generator"):
            hasty = body | {"deadline_ms": 5000}
            wait_until(lambda: other.post("/summarize", ANN, **hasty).is_success)
        assert cache_use(other, BOB, body) == cache_use(other, BOB, unseen)


def test_a_key_joins_only_its_own_calls(cluster, keyed):
    body = gated_request()
    with cluster.gates.shut("generator"):
        pending = [cluster.send(keyed, "/summarize", body, caller) for caller in (ANN, ANN, BOB)]
        wait_until(lambda: queue_depth(keyed) == 3)
        cluster.gates.wait_for("generator", count=2)
    paid = [future.result().json()["usage"]["prompt_tokens"] for future in pending]
    assert (cluster.gates.count("generator"), sorted(paid[:2]), paid[2]) == (2, [0, 7], 7)


def test_an_operator_may_let_keys_share(cluster):
    body = gated_request()
    settings = {"api_keys": "key-of-ann,key-of-bob", "share_cache": True, "redis_url": ""}
    with cluster.gateway(**settings) as sharing:
        assert cache_use(sharing, ANN, body)["misses"]
        assert not cache_use(sharing, BOB, body)["misses"]
