import subprocess
import sys

import kubernetes_validate
from tests.batch.files import ids_in, numbered, read_jsonl, write_jsonl
from tests.deploy.rendering import ROOT, manifests
from tests.samples import ARTICLE, NOTICE, TRUE_SUMMARY
from tests.servers import run_consum

import consum
from consum.batch import run_batch
from consum.cli import main


def test_rows_are_the_apis_responses_in_process_and_from_a_server(
    tiny_server, tiny_settings, tmp_path, output
):
    # The one-line document gives a smaller pool, and the last row brings its own.
    rows = [{"text": ARTICLE}, {"text": "The ferry stops."}, {"text": ""}]
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    first = run_consum("batch", source, "-o", output, "--weight", "0.5", **tiny_settings)
    assert first.returncode == 1
    assert "3 rows: 2 done, 0 done before, 1 failed" in first.stderr
    write_jsonl(source, [*rows[:2], {"text": NOTICE}, {"text": NOTICE, "candidates": [NOTICE]}])
    with consum.Client(tiny_server.url) as client:
        assert run_batch(client, source, output, weight=0.5).done == 2
        expected = client.summarize(ARTICLE, weight=0.5)
    written = {row["id"]: consum.SummarizeResponse(**row) for row in read_jsonl(output)}
    assert (written[1].summary, written[1].signature) == (expected.summary, expected.signature)
    assert (ids_in(output), written[4].summary) == ([1, 2, 3, 4], NOTICE)


def test_scoring(tiny_server, tmp_path, output):
    row = {"Mine": TRUE_SUMMARY, "article": NOTICE, "highlights": TRUE_SUMMARY}
    source = write_jsonl(tmp_path / "in.jsonl", [row])
    options = ["--score", "--summary-column", "mine", "--metrics", "rouge1,support"]
    assert main(["batch", str(source), "-o", str(output), "--url", tiny_server.url, *options]) == 0
    [[results]] = [row["results"] for row in read_jsonl(output)]
    assert results["rouge1"]["score"] == 1
    assert len(results["support"]["claims"]) >= 2


def test_the_job_runs_every_shard(gateway, tmp_path):
    objects = manifests(ROOT / "k8s" / "batch")
    for item in objects:
        kubernetes_validate.validate(item, "1.34", strict=True)
    [job] = [item["spec"] for item in objects if item["kind"] == "Job"]
    [container] = job["template"]["spec"]["containers"]
    write_jsonl(tmp_path / "input.jsonl", rows := numbered(30))
    for index in range(job["completions"]):
        arguments = [argument.replace("$(SHARD)", str(index)) for argument in container["args"]]
        arguments = [argument.replace("/data", str(tmp_path)) for argument in arguments]
        assert main([*arguments, "--url", gateway.url]) == 0
    written = [row_id for part in (tmp_path / "output").iterdir() for row_id in ids_in(part)]
    assert sorted(written) == sorted(row["id"] for row in rows)


def test_no_heavy_library_is_imported_before_it_is_needed():
    heavy = {"torch", "pyarrow", "openpyxl", "datasets", "matplotlib"}
    code = "import sys, consum.batch, consum_lab.evaluation.layout; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "consum.batch.sources" in loaded
    assert not heavy.intersection(loaded)
