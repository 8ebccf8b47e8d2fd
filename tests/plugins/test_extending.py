"""Plugins from other packages, really installed. One is the walk-through in docs/extending.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.plugin_settings import models_to_pull
from tests.samples import NOTICE
from tests.servers import environment

import consum
from consum._wiring import pull_models

PAGE = Path(__file__).parents[2] / "docs" / "extending.md"


def install(source, installed):
    offline = ["--no-index", "--no-build-isolation"]
    command = [sys.executable, "-m", "pip", "install", *offline, "--target", installed, source]
    subprocess.run(command, check=True)


def test_the_documented_package_adds_a_metric_and_a_generator(tmp_path, tiny_settings):
    module, project, usage, output = re.findall(r"```\w+\n(.*?)```", PAGE.read_text(), re.S)
    source, installed = tmp_path / "my-consum", tmp_path / "installed"
    source.mkdir()
    (source / "my_consum.py").write_text(module)
    (source / "pyproject.toml").write_text(project)
    install(source, installed)

    env = environment(**tiny_settings) | {
        "PYTHONPATH": os.pathsep.join([str(installed), *sys.path])
    }
    run = subprocess.run([sys.executable, "-c", usage], env=env, capture_output=True, text=True)
    assert run.stdout == output, run.stderr


@pytest.fixture(scope="module")
def outside_package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    source = shutil.copytree(Path(__file__).with_name("outside"), folder / "source")
    install(source, folder / "installed")
    return folder / "installed"


@pytest.fixture
def outside(outside_package, monkeypatch):
    monkeypatch.syspath_prepend(outside_package)


def test_two_files_add_a_generator_with_its_checkpoint_settings_and_pool(
    outside, tiny_settings, monkeypatch
):
    monkeypatch.setenv("CONSUM_BEAMS_TOKENS", "7")
    with consum.Client(**tiny_settings, beams_model=tiny_settings["bart_model"]) as client:
        reply = client.summarize(NOTICE, generator="beams", on_unsupported="flag")
    assert len(reply.candidates) == 3
    fields = next(part for part in reply.signature.parts if part.name == "beams").fields
    assert fields["tokens"] == "7" and fields["model"].startswith("bart@")


def test_pull_takes_an_outside_plugins_model(outside, tiny_settings):
    models = dict.fromkeys(models_to_pull(), tiny_settings["nli_model"])
    bart = tiny_settings["bart_model"]
    pulled = pull_models(lambda _: None, False, **models | {"beams_model": bart})
    assert Path(bart) in pulled.folders.values() and not pulled.failures


@pytest.mark.parametrize(
    ("given", "field"), [({"beams_tokens": "many"}, "CONSUM_BEAMS_TOKENS"), ({"beam": 1}, "beam")]
)
def test_a_bad_or_unknown_setting_is_refused_before_any_work(outside, given, field):
    with consum.Client(**given) as client, pytest.raises(consum.InvalidRequest) as refusal:
        client.score(["A ferry."], references=["A bus."], metrics=["rouge1"])
    assert refusal.value.to_problem().field == field
