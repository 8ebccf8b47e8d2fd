"""The NLI engine against stock transformers."""

import pytest
import torch
import transformers
from tests import tiny_models
from tests.samples import ARTICLE, FALSE_SUMMARY, NOTICE, TRUE_SUMMARY

from consum_core.settings import Settings, checkpoints
from consum_core.wire.errors import Unavailable
from consum_services.consistency.fizz.settings import FizzSettings
from consum_services.generator.settings import BART
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.nli.labels import Labels
from consum_services.utility.menli.settings import MenliSettings

PAIRS = [
    (NOTICE, TRUE_SUMMARY),
    (NOTICE, FALSE_SUMMARY),
    (FALSE_SUMMARY, NOTICE),
    ("It rained.", "It was wet."),
    (ARTICLE + NOTICE, "The barrier probably worked."),
    ("Short.", ARTICLE[:900]),
    (ARTICLE[:700], ARTICLE[700:1500]),
]


def load(model, **settings):
    return Runtime(Settings(nli_model=model, **settings)).nli("nli_model")


def stock_probabilities(model, max_tokens):
    folder = Checkpoint(model).folder
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    stock = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, dtype=torch.float32
    )
    options = {"truncation": True, "max_length": max_tokens, "return_token_type_ids": True}
    with torch.inference_mode():
        logits = [
            stock(**tokenizer(*pair, **options, return_tensors="pt")).logits for pair in PAIRS
        ]
    return torch.cat(logits).softmax(dim=1)


def probabilities(engine, max_tokens):
    return torch.tensor([judgement[:3] for judgement in engine.judge(PAIRS, max_tokens)])


@pytest.fixture(scope="module")
def real_engine():
    return load(checkpoints.NLI_BASE, precision="float32")


def test_the_lean_pass_matches_the_stock_model_on_real_weights(real_engine):
    expected = stock_probabilities(checkpoints.NLI_BASE, 1024)
    torch.testing.assert_close(probabilities(real_engine, 1024), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("save", [tiny_models.save_deberta, tiny_models.save_bert])
@pytest.mark.parametrize("max_tokens", [64, 65, 512])
def test_any_architecture_matches_its_stock_model(tmp_path, save, max_tokens):
    model = save(tmp_path, labels=["CONTRADICTION", "NEUTRAL", "ENTAILMENT"])
    expected = stock_probabilities(model, max_tokens).flip(1)
    torch.testing.assert_close(probabilities(load(model), max_tokens), expected, atol=1e-4, rtol=0)


def test_a_pickled_checkpoint_loads(tmp_path):
    model = tiny_models.save_deberta(tmp_path)
    expected = probabilities(load(model), 128)
    stock = transformers.AutoModelForSequenceClassification.from_pretrained(model)
    torch.save(stock.state_dict(), tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").unlink()
    assert torch.equal(probabilities(load(model), 128), expected)


def test_a_judgement_does_not_depend_on_its_batch(real_engine):
    alone = [real_engine.judge([pair], 128)[0] for pair in PAIRS]
    assert real_engine.judge(PAIRS, 128) == alone


def test_equal_pairs_run_once(real_engine):
    start = real_engine.tokens_served
    [once] = real_engine.judge(PAIRS[:1], 512)
    tokens = real_engine.tokens_served - start
    assert real_engine.judge(PAIRS[:1] * 5, 512) == [once] * 5
    assert real_engine.tokens_served - start == 2 * tokens


def test_a_cut_pair_says_so(real_engine):
    judgements = real_engine.judge([PAIRS[3], PAIRS[4]], 64)
    assert [judgement.truncated for judgement in judgements] == [False, True]


@pytest.mark.parametrize("model", [checkpoints.NLI_BASE, BART])
def test_special_token_strings_stay_text(model):
    tokenizer = Checkpoint(model).tokenizer()
    special = {i for i, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    text = "a [SEP] b[CLS][PAD] ［SEP］ </s> <s><pad> <mask> [MASK]"
    assert not special & set(tokenizer.encode(text, add_special_tokens=False).ids)


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["contradiction", "entailment", "neutral"], (1, 2, 0)),
        (["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"], (0, 2, 1)),
        (["entailment", "not_entailment"], (0, 1, None)),
        (["LABEL_0", "LABEL_1"], (1, 0, None)),
    ],
)
def test_labels_are_found_by_name(names, labels):
    assert Labels.from_names(dict(enumerate(names))) == labels


def test_a_model_with_other_labels_is_refused_by_its_setting(tmp_path):
    model = tiny_models.save_bert(tmp_path, labels=["positive", "negative"])
    with pytest.raises(Unavailable, match=r"not NLI labels.*CONSUM_MENLI_MODEL"):
        Runtime(Settings(menli_model=model)).configured(MenliSettings).nli("menli_model")


def test_equal_checkpoints_share_one_engine(tiny_settings):
    runtime = Runtime(Settings(**tiny_settings, menli_model=tiny_settings["nli_model"]))
    menli, fizz = runtime.configured(MenliSettings), runtime.configured(FizzSettings)
    assert menli.nli("menli_model") is fizz.nli("fizz_model") is runtime.nli("nli_model")
