import pytest

from tests.operations.cluster import (
    SERVICE_KEY,
    gated_request,
    leaves,
    small_score,
    without_bookkeeping,
)
from tests.samples import ARTICLE, FALSE_SUMMARY, NOTICE, TRUE_SUMMARY
from tests.servers import free_port, wait_until

NO_STORE = {"Cache-Control": "no-store"}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/summarize", {"document": ARTICLE}),
        ("/summarize", {"document": NOTICE, "num_references": 3, "seed": 5}),
        (
            "/score",
            {
                "document": NOTICE,
                "summaries": [TRUE_SUMMARY, FALSE_SUMMARY],
                "references": [TRUE_SUMMARY],
                "metrics": ["support", "menli"],
            },
        ),
    ],
)
def test_split_and_one_process_deployments_agree(gateway, tiny_server, path, body):
    split, whole = (
        leaves(without_bookkeeping(server.post(path, NO_STORE, **body)))
        for server in (gateway, tiny_server)
    )
    assert split == pytest.approx(whole, abs=1e-4)


def test_a_metric_can_have_its_own_service(cluster):
    own = f"gated_utility={cluster.services['utility'].url},fizz=http://127.0.0.1:{free_port()}"
    with cluster.gateway(metric_urls=own, utility_url="") as gateway:
        body = small_score(references=["A bus."], metrics=["gated_utility", "support"])
        assert gateway.post("/score", **body).json()["results"][0]["gated_utility"]["score"] == 15

        for metric, blamed in [("fizz", "fizz"), ("menli", "utility")]:
            down = gateway.post("/score", **body | {"metrics": [metric]})
            assert (down.status_code, down.json()["service"]) == (503, blamed)
        misused = gateway.post("/summarize", **gated_request(consistency="gated_utility"))
        assert (misused.status_code, misused.json()["field"]) == (422, "consistency")
        assert gateway.http.get("/readyz").status_code == 200


def test_a_lone_service_needs_its_key_for_all_but_probes(cluster):
    service = cluster.services["utility"]
    assert service.post("/score", metric="menli", summaries=[]).status_code == 401
    assert service.http.get("/plugins").status_code == 401
    key = {"Authorization": f"Bearer {SERVICE_KEY}"}
    assert "menli" in service.http.get("/plugins", headers=key).json()["names"]
    assert all(service.http.get(path).is_success for path in ("/healthz", "/readyz", "/metrics"))


def test_a_miswired_gateway_names_the_setting(cluster):
    with cluster.gateway(service_key="stale") as gateway:
        refused = gateway.post("/summarize", **gated_request())
    assert refused.status_code == 503
    assert "CONSUM_SERVICE_KEY" in refused.json()["detail"]


def test_an_upgraded_service_is_noticed_and_versions_never_mix(cluster, gateway):
    def signatures(summaries):
        results = gateway.post("/score", **body | {"summaries": summaries}).json()["results"]
        return {result["gated_check"]["signature"].split("|")[1] for result in results}

    body = small_score(metrics=["gated_check"])
    assert signatures(["Old."]) == {"v:1"}
    cluster.gates.set_version(2)
    assert signatures(["Old.", "New."]) == {"v:2"}
    cluster.gates.set_version(1)
    wait_until(lambda: signatures(["Old."]) == {"v:1"})
