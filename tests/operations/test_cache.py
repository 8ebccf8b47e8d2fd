import asyncio
import signal
import time

import pytest

from consum_gateway.cache import MemoryCache
from tests.operations.cluster import gated_request, queue_depth, small_score, without_bookkeeping
from tests.servers import wait_until


def until_cached(gateway, body):
    """A gateway does not wait for a slow Redis, so on a busy machine a hit may take a retry."""

    def cached():
        response = gateway.post("/summarize", **body)
        return response.is_success and not response.json()["cache"]["misses"] and response

    return wait_until(cached)


@pytest.fixture
def redis(cluster):
    cluster.redis.client.flushall()
    return cluster.redis.client


def test_two_gateways_share_one_cache(cluster, gateway, narrow_gateway):
    body = gated_request(deadline_ms=5000)
    first = until_cached(gateway, body | {"deadline_ms": None})
    with cluster.gates.shut("generator"), cluster.gates.shut("utility"):
        second = until_cached(narrow_gateway, body)
    assert without_bookkeeping(second) == without_bookkeeping(first)


def test_entries_expire_and_each_stage_reads_once(gateway, redis):
    def reads_when_cached():
        redis.config_resetstat()
        use = gateway.post("/summarize", **body).json()["cache"]
        return not use["misses"] and (use["hits"], redis.info("commandstats")["cmdstat_mget"])

    body = gated_request(on_unsupported="flag")
    hits, reads = wait_until(reads_when_cached)
    # A pool, and three metrics of its two candidates.
    assert (hits, reads["calls"]) == (1 + 3 * 2, 1 + 3)
    assert {0 < redis.ttl(key) <= 86_400 for key in redis.scan_iter()} == {True}


def _rotate(redis, keys):
    values = redis.mget(keys)
    redis.mset(dict(zip(keys, values[1:] + values[:1], strict=True)))


SPOILERS = {
    "noise": lambda redis, keys: redis.mset(dict.fromkeys(keys, b"\x80\xff\x00 noise")),
    "empty": lambda redis, keys: redis.mset(dict.fromkeys(keys, b"")),
    "well-formed": lambda redis, keys: redis.mset(dict.fromkeys(keys, '{"score": 1}')),
    "edited": lambda redis, keys: [redis.append(key, " ") for key in keys],
    "under the wrong key": _rotate,
    "wrong type": lambda redis, keys: [(redis.delete(k), redis.lpush(k, "x")) for k in keys],
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_garbage_is_a_miss_and_is_replaced(gateway, redis, spoil):
    body = gated_request()
    right = without_bookkeeping(until_cached(gateway, body))
    spoil(redis, redis.keys())
    response = gateway.post("/summarize", **body)
    assert without_bookkeeping(response) == right
    assert response.json()["cache"]["hits"] == 0
    assert without_bookkeeping(until_cached(gateway, body)) == right


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_losing_redis_in_mid_request_changes_no_answer(cluster, gateway, fault):
    body = gated_request()
    with cluster.gates.shut("generator"):
        pending = cluster.send(gateway, "/summarize", body)
        cluster.gates.wait_for("generator")
        cluster.redis.process.send_signal(fault)
    try:
        answers = [pending.result(), gateway.post("/summarize", **body)]
    finally:
        cluster.redis.process.kill()
        cluster.redis.process.wait()
        cluster.start("redis")
    right = without_bookkeeping(until_cached(gateway, body))
    assert list(map(without_bookkeeping, answers)) == [right, right]


def test_a_full_redis_still_serves_what_it_has(gateway, redis):
    body = gated_request()
    until_cached(gateway, body)
    redis.config_set("maxmemory", 1)
    try:
        assert gateway.post("/summarize", **gated_request()).status_code == 200
        wait_until(lambda: gateway.metric("consum_redis_faults_total", kind="refused"))
        until_cached(gateway, body)
    finally:
        redis.config_set("maxmemory", 0)


def test_no_store_neither_reads_nor_writes(gateway, redis):
    redis.config_resetstat()
    for path, body in [("/summarize/stream", gated_request()), ("/score", small_score())]:
        assert gateway.post(path, {"Cache-Control": "max-age=0, No-Store"}, **body).is_success
    assert not {"cmdstat_mget", "cmdstat_set"} & set(redis.info("commandstats"))


@pytest.mark.parametrize("held", ["generator", "consistency"])
def test_identical_requests_in_flight_compute_once(cluster, gateway, held):
    if held == "generator":
        path, body = "/summarize", gated_request()
    else:
        path, body = "/score", small_score(metrics=["gated_check"])
    with cluster.gates.shut(held):
        pending = [cluster.send(gateway, path, body) for _ in range(8)]
        wait_until(lambda: queue_depth(gateway) == 8)
    responses = [future.result() for future in pending]
    assert cluster.gates.count(held) == 1
    assert all(without_bookkeeping(r) == without_bookkeeping(responses[0]) for r in responses)
    if held == "generator":
        assert sum(r.json()["usage"]["prompt_tokens"] for r in responses) == 7


def test_no_store_shares_no_call_and_reaches_the_plugin(cluster, gateway):
    body = gated_request()
    with cluster.gates.shut("generator"):
        headers = [None, {"Cache-Control": "no-store"}]
        pending = [cluster.send(gateway, "/summarize", body, header) for header in headers]
        cluster.gates.wait_for("generator", count=2)
        assert cluster.gates.count("generator", "no_store") == 1
    assert all(future.result().is_success for future in pending)


def test_a_request_outlives_the_deadline_of_one_that_it_joined(cluster, gateway):
    body = gated_request()
    with cluster.gates.shut("generator"):
        hasty = cluster.send(gateway, "/summarize", body | {"deadline_ms": 1000})
        wait_until(lambda: cluster.gates.count("generator") or hasty.done())
        patient = cluster.send(gateway, "/summarize", body)
        assert hasty.result().status_code == 504
        time.sleep(0.3)  # For the service's own 504.
    assert patient.result().status_code == 200


def test_the_memory_cache_is_bounded():
    async def fill():
        cache = MemoryCache(max_bytes=3000, ttl_s=600)
        await cache.set_many({"a": bytes(1000), "b": bytes(1000), "c": bytes(1000)})
        await cache.set_many({"huge": bytes(3000)})
        return await cache.get_many(["a", "b", "c", "huge"])

    assert asyncio.run(fill()) == [None, bytes(1000), bytes(1000), None]
