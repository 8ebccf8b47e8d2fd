from contextlib import contextmanager

import pytest

import consum
from tests.operations.cluster import SERVICE_QUEUE, gated_request, queue_depth, small_score
from tests.samples import ARTICLE
from tests.servers import wait_until

LARGE_SCORE = {"document": ARTICLE, "summaries": [f"Bus {n} will run." for n in range(64)]}
BATCH = {"Consum-Priority": "batch"}


@contextmanager
def held(cluster, gateway, count, role="generator"):
    """Requests that stay at a service's gate meanwhile, and must then succeed."""
    with cluster.gates.shut(role):
        pending = [cluster.send(gateway, "/summarize", gated_request()) for _ in range(count)]
        cluster.gates.wait_for(role, count=count)
        yield
    assert [future.result().status_code for future in pending] == [200] * count


def assert_refused(response, service):
    assert (response.status_code, response.json()["service"]) == (429, service)
    assert int(response.headers["Retry-After"]) >= 1


@pytest.mark.parametrize("route", ["", "/stream"])
def test_a_full_gateway_answers_429(cluster, narrow_gateway, route):
    with held(cluster, narrow_gateway, 2):
        assert queue_depth(narrow_gateway) == 2
        assert_refused(narrow_gateway.post(f"/summarize{route}", **gated_request()), "gateway")
        assert_refused(narrow_gateway.post(f"/score{route}", **LARGE_SCORE), "gateway")
        assert_refused(narrow_gateway.http.post("/extract", content=ARTICLE), "gateway")
    wait_until(lambda: queue_depth(narrow_gateway) == 0)


@pytest.mark.parametrize("route", ["", "/stream"])
def test_a_full_service_answers_429(cluster, gateway, route):
    with held(cluster, gateway, SERVICE_QUEUE, "utility"):
        assert queue_depth(cluster.services["utility"]) == SERVICE_QUEUE
        body = LARGE_SCORE | {"references": [ARTICLE], "metrics": ["menli", "support"]}
        refused = gateway.post(f"/score{route}", {"Cache-Control": "no-store"}, **body)
        assert_refused(refused, "utility")


def test_a_request_whose_generation_was_paid_for_waits_for_a_full_service(cluster, gateway):
    with held(cluster, gateway, SERVICE_QUEUE, "utility"):
        late = cluster.send(gateway, "/summarize", gated_request())
        wait_until(lambda: queue_depth(cluster.services["utility"]) > SERVICE_QUEUE or late.done())
    assert late.result().status_code == 200


def test_small_and_cached_requests_pass_full_queues(cluster, gateway, narrow_gateway):
    cached = gated_request()
    wait_until(lambda: not gateway.post("/summarize", **cached).json()["cache"]["misses"])
    with held(cluster, narrow_gateway, 2):
        assert narrow_gateway.post("/score", **small_score()).status_code == 200
        wait_until(lambda: narrow_gateway.post("/summarize", **cached).status_code == 200)
    with held(cluster, gateway, SERVICE_QUEUE, "consistency"):
        assert gateway.post("/score", **small_score()).status_code == 200


def test_batch_traffic_is_shed_before_live_traffic(cluster, gateway, narrow_gateway):
    ungated = gated_request(generator="bart")
    with held(cluster, narrow_gateway, 1):
        assert_refused(narrow_gateway.post("/summarize", BATCH, **ungated), "gateway")
        assert narrow_gateway.post("/summarize", **ungated).status_code == 200
    with held(cluster, gateway, SERVICE_QUEUE // 2), consum.Client(gateway.url, batch=True) as sdk:
        with pytest.raises(consum.Overloaded, match="generator queue is full for batch"):
            sdk.summarize(**ungated, seed=1)
        assert gateway.post("/summarize", **ungated, seed=1).status_code == 200
    assert narrow_gateway.post("/summarize", BATCH, **ungated, seed=2).status_code == 200
