import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import peft
import pytest
import torch
from tests.servers import require_english, run_consum
from transformers import BartForConditionalGeneration

import consum
from consum_core.settings import Settings
from consum_lab.training.controllable import run
from consum_lab.training.controllable.examples import Lesson
from consum_lab.training.controllable.loss import losses
from consum_lab.training.controllable.pruning import pruned
from consum_lab.training.controllable.recipe import Card, Recipe
from consum_lab.training.controllable.start import train_adapter
from consum_services.generator.controllable.adapter import Adapter
from consum_services.generator.controllable.settings import ControllableSettings
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.models import syntax
from consum_services.runtime.models.loader import Runtime

SUMMARIES = [
    "The barrier kept the town dry.",
    "After the storm, engineers said that the gates had held.",
    "There is a new gate on the river.",
    "Homes were flooded when the tide rose.",
    "It will close for a week.",
    "Too short.",
]
PAIRS = [(f"{summary} The sea rose in the night.", summary) for summary in SUMMARIES]
RECIPE = Recipe(epochs=3, batch_size=2, rank=2, learning_rate=0.01, hold_out=1)


@pytest.fixture(scope="module")
def runtime(tiny_settings):
    require_english()
    return Runtime(Settings(controllable_model=tiny_settings["bart_model"])).configured(
        ControllableSettings
    )


@pytest.fixture(scope="module")
def trained(runtime, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    train_adapter(runtime, PAIRS, folder, RECIPE, None, lambda _: None)
    return folder


def test_a_resumed_run_ends_with_the_same_weights(runtime, trained, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_STEPS", 3)
    steps = []

    def stop_once(progress):
        if progress.stage == "train":
            steps.append(progress.done)
            if len(steps) == 4:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_adapter(runtime, PAIRS, tmp_path, RECIPE, None, stop_once)
    with pytest.raises(consum.InvalidRequest, match="differs in data, pairs"):
        train_adapter(runtime, PAIRS[1:], tmp_path, RECIPE, None, stop_once)
    train_adapter(runtime, PAIRS, tmp_path, RECIPE, None, stop_once)
    assert steps == [1, 2, 3, 4, 4, 5, 6]
    torch.testing.assert_close(
        Adapter(tmp_path).tensors(), Adapter(trained).tensors(), rtol=0, atol=0
    )


def test_nothing_is_overwritten(runtime, trained, tmp_path):
    other = RECIPE.model_copy(update={"seed": 1})
    with pytest.raises(consum.InvalidRequest, match="differs in seed"):
        train_adapter(runtime, PAIRS, trained, other, None, lambda _: None)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(consum.InvalidRequest, match="holds other files"):
        train_adapter(runtime, PAIRS, tmp_path, RECIPE, None, lambda _: None)


def test_the_engine_with_an_adapter_writes_what_peft_writes(runtime, trained):
    source, weights = [0, 40, 41, 2, 2, 50, 60, 70, 2], runtime.weights("controllable_model")

    def ours(changes):
        engine = DecodingEngine(replace(weights, changes=changes))
        search = BeamSearch(engine.rules, groups=1, group_size=1)
        engine.decode(source, [search], engine.rules, runtime.worker)
        return list(search.results[0])

    stock = BartForConditionalGeneration.from_pretrained(weights.checkpoint.folder)
    adapted = peft.PeftModel.from_pretrained(stock, trained)
    [theirs] = adapted.generate(input_ids=torch.tensor([source]), num_beams=1).tolist()
    assert ours(Adapter(trained).changes()) == theirs != ours({})


def test_the_contrastive_loss_follows_its_formula_whatever_the_padding(tiny_settings):
    bart = BartForConditionalGeneration.from_pretrained(tiny_settings["bart_model"])
    lesson = Lesson([0, 9, 2, 30, 2], [0, 7, 8, 2], negative=[0, 9, 2, 31, 32, 33, 2])
    longer = Lesson([0, *range(40, 60), 2], [0, *range(60, 70), 2])

    states = bart.model(
        torch.tensor([lesson.source]), decoder_input_ids=torch.tensor([[2, 0, 7, 8]])
    )
    wrong = bart.model.encoder(torch.tensor([lesson.negative])).last_hidden_state
    own, other = (
        torch.exp(torch.cosine_similarity(z.mean(1), states.last_hidden_state.mean(1)) / 0.5).item()
        for z in (states.encoder_last_hidden_state, wrong)
    )
    _, contrastive = losses(bart, [longer, lesson], temperature=0.5)
    assert (-contrastive).exp().item() == pytest.approx(own / (own + other), abs=1e-5)


def test_pruning_leaves_shorter_sentences():
    require_english()
    parsed = syntax.parse("The old ferry carried cars to the island.", "A test")
    forms = {pruned(parsed, random.Random(seed)) for seed in range(30)}
    assert {"The ferry carried cars.", "The ferry carried cars to the island."} <= forms


def test_the_command_trains_on_from_an_adapter_and_its_result_serves(
    tiny_settings, trained, tmp_path
):
    table, output = tmp_path / "pairs.csv", tmp_path / "mine"
    table.write_text("Article;Summary\n" + "".join(f"{text};{gold}\n" for text, gold in PAIRS))
    settings = tiny_settings | {"controllable_model": tiny_settings["bart_model"]}
    options = ["--start-from", trained, "--rank", 2, "--learning-rate", 0.01, "--hold-out", 1]
    done = run_consum("train", table, "--output", output, *options, **settings)
    assert done.returncode == 0, done.stderr
    assert "Left out 1 summaries" in done.stderr
    card = Card.read(output)
    assert (card.pairs, card.started_from) == (4, Card.read(trained))

    with consum.Client(**settings, controllable_adapter=output) as client:
        response = client.summarize(PAIRS[0][0], controls={"keywords": ["town"]})
    assert f"adapter:{Adapter(output).identity}" in response.signature


def test_the_first_format_of_the_card_still_opens(trained, tmp_path):
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)
    stored = Path(__file__).with_name("adapter-1.json").read_text()
    (tmp_path / "consum.json").write_text(stored)
    card: Card = Card.read(tmp_path)
    assert card.model_dump(exclude_unset=True) == json.loads(stored)
    assert Adapter(tmp_path).base_model == card.base_model
