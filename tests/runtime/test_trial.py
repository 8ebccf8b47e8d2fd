"""Warm-up's trial, with the CPU standing in for a card and Triton's interpreter for its kernel."""

import pytest
import torch
from benchmarks.gpu.random_models import with_adapters
from tests.samples import NOTICE

from consum_core.settings import Settings
from consum_core.wire.calibration import Accuracy, Calibration
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.completeness.metric import Completeness
from consum_services.consistency.support.metric import Support
from consum_services.generator.bart.generator import Bart
from consum_services.generator.writer.generator import Writer
from consum_services.generator.writer.model import Order, WriterModel
from consum_services.runtime.models import trial
from consum_services.runtime.models.devices import Card
from consum_services.runtime.models.loader import Runtime

pytest.importorskip("triton", reason="Triton exists only for Linux")

from consum_services.runtime.decoding import static_step
from consum_services.runtime.models.fused_attention import RelativeBias, attend
from consum_services.runtime.nli import fused

HOPPER, TURING = Card(0, "H100", 90, 85), Card(0, "T4", 75, 16)
both_models = pytest.mark.parametrize("setting", ["nli_model", "bart_model"])


def interpreted(q, k, v, tiles, scale, bias=None):
    """The interpreter has no bfloat16."""
    bias = bias and RelativeBias(bias.of_queries.float(), bias.of_keys.float(), bias.bucket)
    return attend(q.float(), k.float(), v.float(), tiles, scale, bias).to(q.dtype)


def without_compiler(*_):
    raise RuntimeError("Failed to find C compiler.")


@pytest.fixture
def on_card(tiny_settings, monkeypatch):
    """-> a `bart` plugin, whose runtime has both models"""

    def make(card, kernel, **settings):
        for module in (static_step, fused):
            monkeypatch.setattr(module, "attend", kernel)
        runtime = Runtime(Settings(**tiny_settings | settings, decoding_cache_bytes=10**6))
        runtime.once(Card, lambda: card)
        return Bart("bart", runtime)

    monkeypatch.setattr(trial, "_STEPS", 4)
    return make


def outcome(plugin, setting):
    runtime = plugin.runtime
    weights, precision = runtime.weights(setting), runtime.precision(setting)
    [path, *passed_over] = runtime.on_gpu(setting)["gpu"].split(",")
    assert (weights.dtype, weights.fast_paths) == (getattr(torch, precision), path == "fast")
    return [f"{path}-{precision}", *passed_over]


@both_models
def test_what_proves_itself_is_the_default(on_card, setting):
    assert outcome(on_card(HOPPER, interpreted), setting) == ["fast-bfloat16"]


@both_models
@pytest.mark.parametrize("wrong", [0.0, torch.nan])
def test_a_kernel_that_differs_is_passed_over(on_card, setting, wrong, caplog):
    plugin = on_card(HOPPER, lambda q, *_: torch.full_like(q, wrong).flatten(1))
    assert outcome(plugin, setting) == ["plain-bfloat16", "fast-bfloat16-differs"]
    assert caplog.text.count("does not run as fast-bfloat16: it differs") == 1


def test_a_kernel_that_cannot_compile_is_named_in_the_log_and_the_signature(on_card, caplog):
    plugin = on_card(HOPPER, without_compiler)
    assert "|precision:bfloat16|gpu:plain,fast-bfloat16-fails|" in plugin.signature()
    assert "Failed to find C compiler" in caplog.text
    plugin.warm_up()


@pytest.fixture(scope="module")
def adapted(tiny_settings, tmp_path_factory):
    models = {name: tiny_settings[name] for name in ("bart_model", "nli_model")}
    return with_adapters(models, tmp_path_factory.mktemp("adapters"))


def test_the_writer_and_the_checker_sign_their_path(on_card, adapted):
    runtime = on_card(HOPPER, without_compiler, **adapted).runtime
    for plugin in (Writer, Support, Completeness):
        fields = plugin("any", runtime).signature().fields
        assert (fields["precision"], fields["gpu"]) == ("bfloat16", "plain,fast-bfloat16-fails")


def test_the_writer_and_the_checker_give_the_same_on_either_path(on_card, adapted, monkeypatch):
    monkeypatch.setattr(WriterModel, "_sentences", lambda _, tokens, was_cut: tokens)

    def outputs(fast):
        runtime = on_card(
            HOPPER, attend, **adapted, precision="float32", gpu_fast_paths=fast
        ).runtime
        model = Writer("writer", runtime)._model
        two_windows = 2 * model.tokenizer.encode("The ferry stops.").ids
        orders = [Order("a", beams=2), Order("a b", samples=range(2))]
        task = ScoreTask(metric="support", document=NOTICE[:60], summaries=["The ferry stops."])
        return model.write(two_windows, orders, 3), Support("support", runtime).score(task)[0].score

    (texts, score), (plain_texts, plain_score) = outputs(fast=True), outputs(fast=False)
    assert texts == plain_texts and any(text for order in texts for text in order)
    assert score == pytest.approx(plain_score, abs=1e-4)


def test_a_calibration_from_a_cpu_holds_on_a_card(on_card, adapted, tmp_path):
    on_cpu = Support("support", on_card(None, attend, **adapted, precision="float32").runtime)
    figures = dict.fromkeys(["before", "after", "held_out"], Accuracy.of([1, 0], [1, 0]))
    signature, file = on_cpu.signature().without("threshold"), tmp_path / "calibration.json"
    fitted = Calibration(
        signature=signature, threshold=0.3, consistent=1, inconsistent=1, **figures
    )
    file.write_text(fitted.model_dump_json())
    runtime = on_card(HOPPER, without_compiler, **adapted, support_calibration=file).runtime
    signed = Support("support", runtime).signature()
    assert "|precision:bfloat16|gpu:plain,fast-bfloat16-fails|threshold:0.3|" in signed


def test_bfloat16_that_differs_leaves_the_fast_paths_in_float32(on_card, monkeypatch):
    monkeypatch.setitem(trial.TOLERANCE, torch.bfloat16, 1e-5)
    passed_over = ["fast-bfloat16-differs", "plain-bfloat16-differs"]
    assert outcome(on_card(HOPPER, interpreted), "nli_model") == ["fast-float32", *passed_over]


@pytest.mark.parametrize(
    ("card", "settings", "expected"),
    [
        (TURING, {}, ["plain-float32", "fast-float32-fails"]),
        (HOPPER, {"profile": "paper"}, ["plain-float32", "fast-float32-fails"]),
        (HOPPER, {"gpu_fast_paths": False}, ["plain-bfloat16"]),
        (HOPPER, {"gpu_fast_paths": True, "precision": "float16"}, ["fast-float16"]),
    ],
)
def test_only_what_the_card_and_the_settings_leave_open_is_tried(on_card, card, settings, expected):
    assert outcome(on_card(card, without_compiler, **settings), "nli_model") == expected
