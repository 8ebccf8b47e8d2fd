"""The memory budget, the tuned stock models, and what `consum pull` fetches."""

import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
import transformers
from tests.plugin_settings import models_to_pull
from tests.samples import NOTICE, TRUE_SUMMARY

from consum_core.wire.errors import Unavailable
from consum_lab.metrics import settings
from consum_lab.metrics.parts import packed
from consum_lab.metrics.parts.budget import Budget
from consum_services.generator.bart.settings import BartSettings
from consum_services.runtime.job import Cancelled, Job, running_job
from consum_services.runtime.models.stock import load_stock


class Model:
    def __init__(self):
        self.part_of = self


def use(budget, key, size):
    with budget.borrow(key, size, Model) as model:
        return weakref.ref(model)


def test_the_least_recently_used_model_is_freed():
    budget = Budget(2)
    first, second, again, third = (use(budget, key, 1) for key in "abac")
    assert first() is again() is not None
    assert second() is None
    assert third() is not None


def test_a_model_in_use_stays_and_a_borrower_waits_for_it_or_leaves():
    budget = Budget(3)

    def cancelled():
        running_job.set(Job(cancelled=True))
        use(budget, "b", 2)

    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        with budget.borrow("a", 2, Model):
            with pytest.raises(Cancelled):
                one.submit(cancelled).result(60)
            waiting = other.submit(use, budget, "b", 2)
            with pytest.raises(TimeoutError):
                waiting.result(0.2)
        assert waiting.result(60)() is not None


def test_a_failed_load_blocks_nobody():
    budget = Budget(1)
    with pytest.raises(ZeroDivisionError), budget.borrow("a", 1, lambda: 1 / 0):
        pass
    assert use(budget, "a", 1)() is not None


def test_a_model_over_the_budget_is_refused_unless_a_default_metric_needs_it(bench):
    with pytest.raises(Unavailable, match=r"CONSUM_STUDY_MEMORY_GB .* CONSUM_MNLI_DOC_MODEL"):
        bench(study_memory_gb=1e-6).score("mnli-doc", TRUE_SUMMARY, document=NOTICE)
    as_default = bench(study_memory_gb=1e-6, consistency="mnli-doc")
    assert 0 < as_default.score("mnli-doc", TRUE_SUMMARY, document=NOTICE)[0].score < 1


@pytest.mark.parametrize("setting", ["qa_question_model", "bart_model"])
@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-4), ("bfloat16", 0.1)])
def test_a_packed_model_agrees_with_the_stock_one(tiny, monkeypatch, setting, precision, error):
    monkeypatch.setattr(packed, "_SCORES_AT_ONCE", 2 * 3 * 20 * 20)  # Three heads, then one.
    ids = torch.arange(3, 43).view(2, 20)
    mask = torch.arange(20) < torch.tensor([[20], [9]])
    inputs = {"input_ids": ids, "attention_mask": mask, "decoder_input_ids": ids}
    group = BartSettings if setting == "bart_model" else settings.StudyMetricSettings
    kind = transformers.AutoModelForSeq2SeqLM
    weights = tiny.runtime.configured(group).weights(setting)
    plain, asked = (replace(weights, dtype=getattr(torch, one)) for one in ("float32", precision))
    with torch.inference_mode():
        expected = load_stock(kind, plain)(**inputs).logits
        actual = packed.load_packed(kind, asked)(**inputs).logits
    assert (actual - expected).norm() < error * expected.norm()


def test_pull_takes_the_studys_models_only_when_they_are_asked_for():
    plain, everything = ({*models_to_pull(study).values()} for study in (False, True))
    further = {settings.BART_MNLI, settings.MINILM, settings.FLAN, settings.SQUAD_READER}
    assert everything - plain == further
    assert {*models_to_pull(qa_reader_model="my/reader").values()} - plain == {"my/reader"}
