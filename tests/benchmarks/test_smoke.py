"""Each benchmark runs to its end on tiny models, so that none rots unseen.

The peers import nothing of ours, and have an environment of their own: a fixed reply stands in.
"""

import gzip
import json
import re
import signal
import sys
from importlib import import_module

import pytest
from benchmarks import common
from benchmarks.gpu.cases import MODELS, read_cases
from benchmarks.gpu.prepare import prepare
from benchmarks.gpu.random_models import save_random_models, with_adapters
from benchmarks.gpu.rows import Rows
from tests import servers
from tests.samples import ARTICLE, FALSE_SUMMARY, NOTICE, TRUE_SUMMARY
from tests.snapshots.cases import Bench

ROW = {
    **dict.fromkeys(["article", "document"], NOTICE),
    **dict.fromkeys(["highlights", "summary", "reference"], TRUE_SUMMARY),
    "cues": ["ferry/boat & march"],
    "focus": "When will it stop?",
    "rouge": {"rouge1": 1.0},
    "origin": "notice",
    "label": 1,
    "fenice": 0,
    "fenice_claims": [{"text": TRUE_SUMMARY, "score": 0, "evidence": "DOCUMENT"}],
}
PEER = {
    "runs": [{"seconds": 1, "output": [[2, 0, 2]] * 16}],
    "peak_gb": 1,
    "transformers": "none",
}
ONE = "ROWS --count 1"
# By name: its arguments, the constants that make it small, and what its last line holds.
SMOKE = {
    "adaptive": (ONE, {}, "1 runs, on average"),
    "batch": (f"{ONE} --rows 20", {}, "0 lost, 0 doubled"),
    "beam_parity": (ONE, {}, "against transformers"),
    "controls": ("ROWS --count 2 --foreign 2 --timed 1", {}, "boost=True"),
    "decoding": (f"{ONE} --peer transformers", {}, "our peak memory"),
    "faults": ("", {"REQUESTS": 1, "FAULTS": [signal.SIGKILL], "GATE_OF": ["utility"]}, "503"),
    "gate": ("ROWS --count 4", {}, "exit status 1"),
    "gateway": (ONE, {"SECONDS": 1}, " 0 misses"),
    "llm_server": (f"{ONE} --model smollm2.gguf --shapes bullets", {"WORDS": 10}, "1 of 1 in bul"),
    "metrics": ("ROWS rouge1 menli fizz", {}, "fizz, 1 claim"),
    "nli": ("ROWS --count 2", {}, "tokens/s"),
    "overload": (f"{ONE} --seconds 1", {"OVERLOAD": 1, "LARGE_CHARS": 5000}, "200s"),
    "published_scores": ("ONE_ROW", {"FENICE_TOLERANCE": 2}, "rouge1 1.0, published 1.0"),
    "repair": ("LABELLED", {}, "wrong sentences"),
    "request": (ONE, {}, "peak memory"),
    "scaling": (ONE, {"LENGTHS": [100], "POOLS": [(2, 2, True)], "CONCURRENCY": [2]}, "bertscore"),
    "study_metrics": (ONE, {}, "Peak memory"),
    "support_accuracy": ("LABELLED", {}, "notice: balanced"),
    "support_speed": (ONE, {}, "characters:"),
    "writer": (ONE, {}, "slowest"),
}
PROGRAMS = {"faults": ["redis-server"], "gateway": ["redis-server", "wrk"]}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    settings = Bench(tmp_path_factory.mktemp("benchmarks")).settings
    return {name: value for name, value in settings.items() if name != "profile"}


@pytest.fixture
def files(tmp_path):
    long = ROW | {"article": ARTICLE}
    contents = {"ROWS": [ROW, ROW, *[long] * 78], "ONE_ROW": [ROW]}
    wrong = {"summary": FALSE_SUMMARY, "label": 0, "spans": [{"start": 50, "end": 60}]}
    contents["LABELLED"] = [ROW | {"spans": []}, ROW | wrong]
    for name, rows in contents.items():
        (tmp_path / name).write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    return {name: str(tmp_path / name) for name in contents}


@pytest.fixture
def tiny(models, tmp_path, monkeypatch):
    """In this process, and in the servers that it starts."""
    for name, value in models.items():
        monkeypatch.setenv(f"CONSUM_{name.upper()}", str(value))
    environment = servers.environment
    monkeypatch.setattr(servers, "environment", lambda **given: environment(**models | given))
    monkeypatch.setattr(common, "RESULTS", tmp_path / "results")
    monkeypatch.setattr(common, "run_peer", lambda *_, **__: PEER)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in PROGRAMS)) for name in SMOKE]
)
def test_it_runs_to_its_end(name, tiny, files, monkeypatch, capsys):
    arguments, constants, ending = SMOKE[name]
    servers.require_english()
    for program in PROGRAMS.get(name, []):
        servers.require_program(program, f"apt-get install {program}")
    if name == "writer":
        monkeypatch.setenv("CONSUM_GENERATOR", name)
    benchmark = import_module(f"benchmarks.{name}")
    for constant, value in constants.items():
        monkeypatch.setattr(benchmark, constant, value)
    monkeypatch.setattr(sys, "argv", [name, *(files.get(word, word) for word in arguments.split())])
    benchmark.main()
    assert ending in capsys.readouterr().out.splitlines()[-1]


def test_the_gpu_benchmark_replays_the_writer_and_the_checker(models, tmp_path, capsys):
    """On the plain path. The fast ones take minutes in Triton's interpreter:
    `python -m benchmarks.gpu tiny`."""
    settings = with_adapters({name: models[name] for name in MODELS}, tmp_path)
    prepare([ARTICLE[:300]], tmp_path, (2, 3), **settings)
    [case] = read_cases(tmp_path, "full")
    assert case.task.generator == "writer" and case.pool.candidates and case.checked
    settings = save_random_models(tmp_path, tmp_path / "random", "cpu")
    settings |= {"device": "cpu", "precision": "float32"}
    Rows(tmp_path, settings, clients=1, rounds=1).full()
    printed = capsys.readouterr().out
    assert "full, 1 at a time" in printed and "not in the recording" not in printed


def test_the_docs_cite_every_benchmark():
    """One that they do not cite is to be deleted."""
    pages = [common.ROOT / "README.md", *(common.ROOT / "docs").glob("*.md")]
    cited = {name for page in pages for name in re.findall(r"benchmarks\.(\w+)", page.read_text())}
    assert {*SMOKE, "gpu"} <= cited
