"""The light client, in an environment that holds only what it declares.

That one links to this one's packages. tests/deploy/check_package.py has pip make one.
"""

import subprocess
import sysconfig
import tomllib
import venv
from importlib.metadata import files
from pathlib import Path

import pytest
from tests.batch.files import write_jsonl
from tests.clients.policy import POLICY, RIGHT, ROOT, WRONG
from tests.deploy.requirements import installed_by
from tests.servers import environment

LIGHT, WHOLE = (
    tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    for folder in (ROOT / "clients", ROOT)
)
CASES = ROOT / "tests" / "files" / "cases"


def consum_with(requirements, folder):
    """-> a function that runs the command there"""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    tops = {
        file.locate().parents[len(file.parts) - 1] / file.parts[0]
        for name in installed_by(requirements)
        for file in files(name)
        if file.parts[0] not in ("..", "__pycache__")
    }
    for top in [*tops, ROOT / "clients" / "consum", ROOT / "core" / "consum_core"]:
        (packages / top.name).symlink_to(top)

    def run(*arguments, **settings):
        command = [folder / "bin" / "python", "-m", "consum", *arguments]
        env = environment(**settings) | {"PYTHONPATH": ""}
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)

    return run


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    return consum_with(LIGHT["dependencies"], tmp_path_factory.mktemp("light"))


def test_it_asks_for_nothing_that_the_whole_does_not():
    extras = LIGHT["optional-dependencies"]
    assert {*LIGHT["dependencies"], *extras["files"]} <= {*WHOLE["dependencies"]}
    assert extras["mcp"] == WHOLE["optional-dependencies"]["mcp"]
    for key in ("version", "requires-python", "scripts"):
        assert LIGHT[key] == WHOLE[key]


def test_its_libraries_leave_room_for_pip_in_100_mb():
    every = (file.locate() for name in installed_by(LIGHT["dependencies"]) for file in files(name))
    assert sum(path.stat().st_size for path in every if path.exists()) < 60e6


def test_it_checks_a_text_and_gates_a_log(light, gateway, tmp_path):
    (policy := tmp_path / "policy.md").write_text(POLICY)
    (answer := tmp_path / "answer.txt").write_text(WRONG)
    checked = light("score", "--document", policy, "--summary", answer, url=gateway.url)
    assert (checked.returncode, "Wrong: “30”" in checked.stdout) == (1, True)
    log = write_jsonl(tmp_path / "log.jsonl", [{"contexts": [POLICY], "answer": RIGHT}])
    gate = ["--score", "--fail-under", "1", "--report", report := tmp_path / "gate.html"]
    assert light("batch", log, *gate, url=gateway.url).returncode == 0
    assert RIGHT in report.read_text()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["summarize", ROOT / "examples" / "article.txt"], "Give a server's URL"),
        (["extract", CASES / "table.pdf"], 'pip install "./clients[files]"'),
        (["mcp"], '"./clients[mcp]"'),
        (["serve"], "pip install ., in the clone"),
        (["train"], "pip install ., in the clone"),
    ],
    ids=["summarize", "extract", "mcp", "serve", "train"],
)
def test_it_says_what_to_install_for_the_rest(light, arguments, advice):
    done = light(*arguments)
    assert (done.returncode, advice in done.stderr) == (2, True), done.stderr


def test_its_extra_reads_files(tmp_path):
    run = consum_with(LIGHT["dependencies"] + LIGHT["optional-dependencies"]["files"], tmp_path)
    for name in ("lineno-1.pdf", "agreement.doc", "hidden.docx", "comments-1.html", "meeting.vtt"):
        done = run("extract", CASES / name)
        assert (done.returncode, len(done.stdout) > 20) == (0, True), done.stderr
