"""Files through the gateway and the command line."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.file_samples import SCAN, docx, pdf, run, typed
from tests.samples import NOTICE, TRUE_SUMMARY
from tests.servers import run_consum, serve

KEY = {"Authorization": "Bearer a-key-for-the-tests"}
PARTLY_SCANNED = pdf(typed(*NOTICE.replace(". ", ".\n").splitlines()), SCAN)


@pytest.fixture(scope="module")
def gateway():
    with serve(
        "gateway", api_keys="a-key-for-the-tests", max_queue=1, max_body_bytes=10**6
    ) as server:
        yield server


def test_the_body_is_the_file(gateway):
    reply = gateway.http.post("/extract", content=PARTLY_SCANNED, headers=KEY).json()
    assert reply["text"].split() == NOTICE.split()
    assert (reply["format"], reply["unread_pages"]) == ("pdf", [2])


@pytest.mark.parametrize(
    ("media_type", "text"), [("text/html; charset=utf-8", "Ferry"), ("text/plain", "<p>Ferry</p>")]
)
def test_the_type_tells_html_from_text(gateway, media_type, text):
    headers = KEY | {"Content-Type": media_type}
    reply = gateway.http.post("/extract", content=b"<p>Ferry</p>", headers=headers)
    assert reply.json()["text"] == text


@pytest.mark.parametrize(
    ("request_options", "status", "cause"),
    [
        ({"content": b"Ferry"}, 401, "key"),
        ({"content": bytes(10**6 + 1), "headers": KEY}, 413, "CONSUM_MAX_BODY_BYTES"),
        ({"content": pdf(SCAN), "headers": KEY}, 422, "file: is a scan"),
        ({"files": {"file": b"Ferry"}, "headers": KEY}, 422, "not a form"),
    ],
)
def test_a_refusal_is_a_problem_document(gateway, request_options, status, cause):
    reply = gateway.http.post("/extract", **request_options)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_an_upload_holds_a_place_in_the_queue(gateway):
    statuses = []

    def slow_upload():
        yield b"The ferry"
        deadline = time.monotonic() + 30
        while 429 not in statuses and time.monotonic() < deadline:
            time.sleep(0.01)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(gateway.http.post, "/extract", content=slow_upload(), headers=KEY)
        while (
            'consum_queue_depth{role="gateway"} 1'
            not in gateway.http.get("/metrics", headers=KEY).text
        ):
            assert not first.done()
        statuses.append(gateway.http.post("/extract", content=b"Bus", headers=KEY).status_code)
    assert (statuses, first.result().json()["text"]) == ([429], "The ferry")


def test_spans_refer_to_what_extract_prints(tiny_server, tmp_path):
    (document := tmp_path / "notice.pdf").write_bytes(PARTLY_SCANNED)
    (summary := tmp_path / "summary.docx").write_bytes(docx(run(TRUE_SUMMARY)))
    text = run_consum("extract", document).stdout
    files = ("--document", document, "--summary", summary)
    result = run_consum("score", *files, "--json", url=tiny_server.url)
    claims = json.loads(result.stdout)["results"][0]["support"]["claims"]
    evidence = [passage for claim in claims for passage in claim["evidence"]]
    assert evidence
    assert all(text[slice(*passage["span"])] == passage["text"] for passage in evidence)
    assert "notice.pdf: Left out, as scanned without a text layer: page 2 of 2" in result.stderr


def test_summarize_refuses_a_scan_in_one_line(tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(pdf(SCAN))
    result = run_consum("summarize", path)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert "scan.pdf: is a scan" in line
