import json
import uuid

import pytest

import consum
from consum_core.serving.access import check_bind
from consum_core.settings import Settings
from tests.operations.cluster import gated_request, small_score
from tests.samples import NOTICE, TRUE_SUMMARY
from tests.servers import run_consum, wait_until

KEYS = ("first-key", "second-key", "third-key")
RATE = 3


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def keyed(running_cluster):
    with running_cluster.gateway(api_keys=",".join(KEYS), rate_limit=f"{RATE}/hour") as server:
        yield server


@pytest.mark.parametrize(
    "header",
    [b"", b"Bearer", b"Bearer first", b"Bearer first-key,second-key", b"Basic first-key", b"\xff"],
)
def test_every_route_that_does_work_needs_a_key(keyed, header):
    paths = [p for p, at in keyed.http.get("/openapi.json").json()["paths"].items() if "post" in at]
    assert "/summarize/stream" in paths
    for path in paths:
        response = keyed.post(path, {"Authorization": header} if header else None)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize("path", ["/healthz", "/readyz", "/metrics", "/docs"])
def test_probes_and_pages_need_no_key(keyed, path):
    assert keyed.http.get(path, headers={"Host": "consum.example"}).status_code == 200


def test_each_key_has_its_own_rate_limit(keyed):
    responses = [keyed.post("/score", bearer(KEYS[0]), **small_score()) for _ in range(RATE + 1)]
    assert [response.status_code for response in responses] == [200] * RATE + [429]
    assert 3000 < int(responses[-1].headers["Retry-After"]) <= 3600
    with consum.Client(keyed.url, api_key=KEYS[1]) as client:
        assert client.score([TRUE_SUMMARY], document=NOTICE).results
    with consum.Client(keyed.url) as client, pytest.raises(consum.Unauthorized):
        client.score([TRUE_SUMMARY], document=NOTICE)
    assert not any(key in keyed.log.read_text() for key in KEYS)


@pytest.mark.parametrize(
    ("headers", "refused"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, None),
        ({"Host": "[::1]:8000"}, None),
        ({"Host": "[::1]"}, None),
        ({"Host": "other.example", "Origin": "http://other.example"}, "Host"),
        ({"Host": "localhost.other.example"}, "Host"),
        ({"Host": "127.0.0.1.other.example:80"}, "Host"),
        ({"Origin": "https://other.example"}, "Origin"),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, "Origin"),
        ({"Origin": "null"}, "Origin"),
    ],
)
def test_without_keys_other_sites_are_refused(gateway, headers, refused):
    response = gateway.post("/score", headers, **small_score())
    assert (response.status_code, response.json().get("field")) == (
        403 if refused else 200,
        refused,
    )


@pytest.mark.parametrize(("allowed", "status"), [("", 200), ("consum", 403)])
def test_allowing_no_keys_allows_any_host_unless_some_are_named(cluster, allowed, status):
    with cluster.gateway(allow_no_keys=True, allowed_hosts=allowed) as gateway:
        sent = [{"Host": "consum:80"}, {"Host": "other"}, {"Origin": "http://other"}]
        statuses = [gateway.http.get("/docs", headers=headers).status_code for headers in sent]
    assert statuses == [200, status, 403]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "consum.example"])
def test_an_open_bind_needs_keys_or_leave(host):
    with pytest.raises(consum.Forbidden, match="CONSUM_API_KEYS"):
        check_bind(host, Settings(api_keys=" , "))
    check_bind(host, Settings(api_keys="key"))
    check_bind(host, Settings(allow_no_keys=True))


@pytest.mark.parametrize(
    ("arguments", "settings", "named"),
    [
        (["--host", "0.0.0.0"], {}, "CONSUM_ALLOW_NO_KEYS"),
        ([], {"redis_url": "redis://:secret@localhost:port"}, "CONSUM_REDIS_URL"),
        ([], {"metric_urls": "secret"}, "CONSUM_METRIC_URLS"),
    ],
)
def test_a_server_that_cannot_start_names_the_setting(arguments, settings, named):
    finished = run_consum("serve", "gateway", *arguments, **settings)
    assert finished.returncode == 2
    assert named in finished.stderr
    assert "secret" not in finished.stderr


def test_the_embedded_client_ignores_what_is_meant_for_servers(tiny_settings, monkeypatch):
    for name, value in {"API_KEYS": "key", "RATE_LIMIT": "1/day", "REDIS_URL": "none"}.items():
        monkeypatch.setenv(f"CONSUM_{name}", value)
    with consum.Client(**tiny_settings) as client:
        assert [client.summarize(NOTICE).cache.hits > 0 for _ in range(2)] == [False, True]


def test_logs_follow_a_request_by_its_id_and_hold_no_text(cluster, gateway):
    def logged(server):
        lines = map(json.loads, server.log.read_text().splitlines())
        return [line for line in lines if line.get("request_id") == request_id]

    request_id, generator = uuid.uuid4().hex, cluster.services["generator"]
    body = gated_request(document="CRASH Quillby")
    response = gateway.post("/summarize/stream", {"X-Request-ID": request_id}, **body)
    assert response.headers["X-Request-ID"] == request_id
    for server in (gateway, generator):
        wait_until(lambda server=server: any(line.get("status") == 500 for line in logged(server)))
    assert "ValueError" in logged(generator)[0]["message"]

    stray = gateway.http.get("/Quillby?Quillby", headers={"X-Request-ID": "The Quillby ferry"})
    assert len(stray.headers["X-Request-ID"]) == 32
    said = [response.text, gateway.http.get("/metrics").text]
    said += [server.log.read_text() for server in (gateway, *cluster.services.values())]
    assert "Quillby" not in "".join(said)
