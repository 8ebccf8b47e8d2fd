import json
import resource
import shutil
import signal
import socket
from contextlib import ExitStack, closing

import psutil
import pytest
import torch
import transformers

from consum_core.wire.internal import ROLES
from tests import tiny_models
from tests.operations.cluster import (
    GATE_OF,
    gated_request,
    queue_depth,
    small_score,
    without_bookkeeping,
)
from tests.samples import ARTICLE
from tests.servers import serve, wait_until


def blamed(response):
    """-> the status and service of a problem, which a stream sends as its last event"""
    problem = json.loads(response.text.strip().rpartition("data: ")[2])
    return problem["status"], problem["service"]


@pytest.mark.parametrize("role", GATE_OF)
def test_a_service_killed_in_mid_request_is_named_and_can_come_back(cluster, gateway, role):
    body = gated_request()
    with cluster.gates.shut(role):
        plain = cluster.send(gateway, "/summarize", body)
        streamed = cluster.send(gateway, "/summarize/stream", gated_request())
        cluster.gates.wait_for(role, count=2)
        cluster.services[role].process.kill()
    meanwhile = gateway.post("/summarize", **gated_request())
    others = gateway.post("/score", **small_score())
    ready = gateway.http.get("/readyz")
    cluster.start(role)

    assert (plain.result().status_code, plain.result().headers["Retry-After"]) == (503, "5")
    assert {blamed(r) for r in (plain.result(), streamed.result(), meanwhile)} == {(503, role)}
    assert others.status_code == (503 if role == "consistency" else 200)
    assert ready.status_code == 200
    resumed = gateway.post("/summarize", **body)
    afresh = gateway.post("/summarize", {"Cache-Control": "no-store"}, **body)
    assert without_bookkeeping(resumed) == without_bookkeeping(afresh)


def test_a_frozen_service_is_given_up_on_but_a_slow_one_is_not(cluster, gateway):
    frozen = cluster.services["utility"].process
    with cluster.gates.shut("consistency"), cluster.gates.shut("utility"):
        slow = cluster.send(gateway, "/score", small_score(metrics=["gated_check"]))
        cluster.gates.wait_for("consistency")
        lost = cluster.send(gateway, "/summarize", gated_request())
        cluster.gates.wait_for("utility")
        frozen.send_signal(signal.SIGSTOP)
        try:
            assert blamed(lost.result(timeout=120)) == (503, "utility")
        finally:
            frozen.send_signal(signal.SIGCONT)
    assert slow.result().status_code == 200


@pytest.mark.slow
def test_a_stream_with_no_news_outlasts_a_proxys_idle_timeout(cluster, gateway):
    body = small_score(metrics=["gated_check"])
    with ExitStack() as stack:
        with cluster.gates.shut("consistency"):
            stream = gateway.http.stream("POST", "/score/stream", json=body, timeout=30)
            lines = stack.enter_context(stream).iter_lines()
            assert next(lines).startswith(":")
        assert "event: result" in list(lines)


@pytest.mark.parametrize("path", ["/summarize", "/summarize/stream"])
def test_work_stops_when_the_client_leaves(cluster, gateway, path):
    body = json.dumps(gated_request())
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    before = gateway.metric("consum_requests_total", route=path, status="499")
    with cluster.gates.shut("utility"):
        with closing(socket.create_connection(("127.0.0.1", gateway.http.base_url.port))) as client:
            client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            cluster.gates.wait_for("utility")
        cluster.gates.wait_for("utility", "cancelled")
    wait_until(lambda: gateway.metric("consum_requests_total", route=path, status="499") > before)
    assert queue_depth(gateway) == 0


def test_a_service_keeps_the_deadline_even_if_the_gateway_hangs(cluster, gateway):
    with cluster.gates.shut("generator"):
        pending = cluster.send(gateway, "/summarize", gated_request(deadline_ms=2000))
        cluster.gates.wait_for("generator")
        gateway.process.send_signal(signal.SIGSTOP)
        try:
            cluster.gates.wait_for("generator", "cancelled")
        finally:
            gateway.process.send_signal(signal.SIGCONT)
        assert (pending.result().status_code, pending.result().json()["field"]) == (
            504,
            "deadline_ms",
        )


def test_sigterm_drains_and_leaves_no_sockets(cluster, tiny_settings, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("tmp")
    with serve(env=cluster.gates.env | {"TMPDIR": str(scratch)}, **tiny_settings) as server:
        with cluster.gates.shut("generator"):
            pending = cluster.send(server, "/summarize", gated_request())
            cluster.gates.wait_for("generator")
            assert len(list(scratch.glob("consum-*/*.sock"))) == len(ROLES)
            server.process.terminate()
            wait_until(lambda: not _listens(server))
        assert pending.result().status_code == 200
        assert server.process.wait(60) == 0
    assert not list(scratch.glob("consum-*"))


def test_what_outlasts_the_drain_gets_a_503(cluster):
    with cluster.gateway(drain_s=0) as gateway, cluster.gates.shut("generator"):
        pending = cluster.send(gateway, "/summarize", gated_request())
        cluster.gates.wait_for("generator")
        gateway.process.terminate()
        assert pending.result().status_code == 503
        assert gateway.process.wait(60) == 0


def test_a_service_becomes_ready_once_its_model_can_be_loaded(tiny_settings, tmp_path):
    model = tmp_path / "late"
    model.mkdir()
    # Were `warm` ignored, the missing `nli_model` would be loaded for `support` too.
    settings = {"warm": "menli", "menli_model": model, "nli_model": tmp_path}
    with serve(wait_for="/healthz", **settings) as server:
        wait_until(lambda: "CONSUM_MENLI_MODEL" in server.log.read_text())
        probe = server.http.get("/readyz")
        assert probe.json()["detail"] == "A model has failed to load. The log says why."
        shutil.copytree(tiny_settings["nli_model"], model, dirs_exist_ok=True)
        server.wait_for("/readyz", timeout_s=120)


def _listens(server):
    with closing(socket.socket()) as probe:
        return probe.connect_ex(("127.0.0.1", server.http.base_url.port)) == 0


def test_running_out_of_memory_splits_the_batch_and_fails_no_other_request(cluster, tmp_path):
    """The model needs 1 MB a token, and its process is left 200 MB."""
    config = transformers.AutoConfig.from_pretrained(tiny_models.save_deberta(tmp_path))
    config.intermediate_size = 2**18
    torch.manual_seed(0)
    transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path)
    settings = {"nli_model": tmp_path, "nli_batch_tokens": 10**6, "menli_max_tokens": 10**4}
    many = {"summaries": [f"Bus {n} will run to Quillby." for n in range(64)]}
    too_long = {"summaries": [ARTICLE * 2]}
    shared = {"references": ["The ferry will stop. A bus will replace it."], "metrics": ["menli"]}
    # Freed tensors go back to the system, so that gaps in the heap take none of the allowance.
    malloc = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "1000000"}
    with (
        serve("utility", env=malloc, **settings) as service,
        cluster.gateway(utility_url=service.url, redis_url="", cache_bytes=0) as gateway,
    ):
        right = gateway.post("/score", **many, **shared).json()["results"]
        process = psutil.Process(service.process.pid)
        process.rlimit(resource.RLIMIT_DATA, (process.memory_info().data + 200_000_000,) * 2)
        greedy, modest = [cluster.send(gateway, "/score", b | shared) for b in (too_long, many)]

        scores = [result["menli"]["score"] for result in modest.result().json()["results"]]
        assert scores == pytest.approx([result["menli"]["score"] for result in right], abs=1e-4)
        assert blamed(greedy.result()) == (500, "utility")
        assert service.metric("consum_batch_splits_total") > 0
