"""docker-compose.cpu.yml, with the real models, as far as it runs without an engine."""

import pytest
from tests.deploy.rendering import CPU, MODEL_SERVICES, compose_services
from tests.deploy.stack import as_processes, assert_does_the_main_job
from tests.servers import CONSUM


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    with as_processes(compose_services(CPU), lambda _: CONSUM, folder) as servers:
        yield servers


@pytest.mark.slow
def test_every_container_takes_part_in_the_main_job(servers):
    assert_does_the_main_job(servers["gateway"].http)
    for name in MODEL_SERVICES:
        route = "/generate" if name in ("generator", "controllable") else "/score"
        assert servers[name].metric("consum_requests_total", route=route, status="200"), name


@pytest.mark.slow
def test_every_container_has_the_gauge_that_kubernetes_scales_on(servers):
    for server in servers.values():
        assert "\nconsum_queue_depth{" in server.http.get("/metrics").text


@pytest.mark.slow
def test_without_keys_the_gateway_answers_only_to_loopback_names(servers):
    def status(host):
        request = {"summaries": ["A ferry."], "references": ["A bus."], "metrics": ["rouge1"]}
        return servers["gateway"].post("/score", {"Host": host}, **request).status_code

    assert (status("localhost:8000"), status("elsewhere.example:8000")) == (200, 403)
