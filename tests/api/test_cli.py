import json
import subprocess
import sys

import pytest
from tests.samples import FALSE_SUMMARY, NOTICE, TRUE_SUMMARY
from tests.servers import run_consum


@pytest.fixture
def notice(tmp_path):
    (path := tmp_path / "notice.txt").write_text(NOTICE)
    return path


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "consum", "summarize", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--max-words" in result.stdout
    assert not any(name in result.stderr for name in ("torch", "pydantic", "httpx", "rich"))


def test_summarize_shows_the_summary_its_evidence_and_the_candidates(real_server, notice):
    result = run_consum("summarize", notice, "--ranking", url=real_server.url)
    for part in ("Summary: ", "✓ supported", "“", "consensus", "→"):
        assert part in result.stdout


def test_json_from_stdin_in_process(tiny_settings):
    result = run_consum("summarize", "-", "--json", stdin=NOTICE, **tiny_settings)
    assert json.loads(result.stdout)["candidates"]


@pytest.mark.parametrize(("summary", "status"), [(TRUE_SUMMARY, 0), (FALSE_SUMMARY, 1)])
def test_score_gates_a_pipeline(real_server, notice, summary, status):
    arguments = ("score", "--document", notice, "--summary", "-", "--url", real_server.url)
    assert run_consum(*arguments, stdin=summary).returncode == status


def test_markup_and_escape_codes_stay_text(tiny_server, notice):
    summary = "The ferry [bold]stops[/red] \x1b[2Jin March."
    result = run_consum(
        "score", "--document", notice, "--summary", "-", stdin=summary, url=tiny_server.url
    )
    assert "[bold]stops[/red]" in result.stdout
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["summarize", "absent.txt"], {}, "absent.txt"),
        (["summarize", "-", "--weight", "2"], {}, "weight: "),
        (["summarize", "-"], {"top_k": "many"}, "CONSUM_TOP_K: "),
        (["summarize", "-"], {"device": "gpu"}, "CONSUM_DEVICE: "),
        (["serve", "gateway"], {"profile": "fast"}, "CONSUM_PROFILE: "),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(arguments, settings, message):
    result = run_consum(*arguments, stdin=NOTICE, **settings)
    assert (result.returncode, result.stdout) == (2, "")
    [line] = result.stderr.strip().splitlines()
    assert message in line
