import os
import subprocess
import sys

import pytest
import torch
import transformers
from tests.samples import FALSE_SUMMARY, NOTICE, TRUE_SUMMARY

from consum_core.settings import Settings
from consum_core.wire.internal import ScoreTask
from consum_services.consistency.fenice.settings import FeniceSettings
from consum_services.consistency.support.metric import Support
from consum_services.consistency.support.settings import SupportSettings
from consum_services.generator.bart.settings import BartSettings
from consum_services.runtime.models.loader import Runtime
from consum_services.utility.bertscore import BertScoreSettings
from consum_services.utility.menli.settings import MenliSettings

USES = {
    "bart_model": BartSettings,
    "support_model": SupportSettings,
    "menli_model": MenliSettings,
    "fenice_model": FeniceSettings,
    "bertscore_model": BertScoreSettings,
}
HALF, FULL = "bfloat16", "float32"


@pytest.mark.parametrize(
    ("has_instructions", "given", "expected"),
    [
        (True, {}, [HALF, HALF, HALF, FULL, FULL]),
        (False, {}, [FULL] * 5),
        (True, {"nli_model": "some/other"}, [HALF, HALF, FULL, FULL, FULL]),
        (True, {"profile": "paper"}, [FULL] * 5),
        (True, {"precision": FULL}, [FULL] * 5),
        (False, {"precision": HALF}, [HALF] * 5),
    ],
)
def test_only_what_was_checked_defaults_to_bfloat16(monkeypatch, has_instructions, given, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_instructions})
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True)
    runtime = Runtime(Settings(**{"device": "cpu"} | given))
    assert [runtime.configured(group).precision(use) for use, group in USES.items()] == expected


def test_bfloat16_is_not_used_where_onednn_is_held_to_avx2():
    code = "from consum_services.runtime.models.precision import *; print(cpu_precision(True))"
    held = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=held).strip() == b"float32"


def test_the_checker_defaults_to_8_bits_on_an_x86_cpu(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    runtimes = [Runtime(Settings(device="cpu", precision=given)) for given in (None, FULL)]
    checkers = [runtime.configured(SupportSettings) for runtime in runtimes]
    assert [checker.precision("support_model") for checker in checkers] == ["int8", FULL]
    assert runtimes[0].configured(BartSettings).precision("bart_model") == FULL


def test_t5_which_overflows_in_float16_gets_bfloat16(tiny_settings, tmp_path):
    transformers.T5Config().save_pretrained(tmp_path)
    settings = Settings(**tiny_settings | {"nli_model": str(tmp_path)}, precision="float16")
    runtime = Runtime(settings).configured(BartSettings)
    assert runtime.weights("nli_model").dtype == torch.bfloat16
    assert (runtime.precision("nli_model"), runtime.precision("bart_model")) == (HALF, "float16")


def test_the_default_agrees_with_float32_and_does_not_depend_on_the_batch():
    def scores(metric, *summaries):
        task = ScoreTask(metric="support", summaries=list(summaries), document=NOTICE)
        return [result.score for result in metric.score(task)]

    half, full = (Support("support", Runtime(Settings(precision=name))) for name in (None, FULL))
    together = scores(half, TRUE_SUMMARY, FALSE_SUMMARY)
    assert together == pytest.approx(scores(full, TRUE_SUMMARY, FALSE_SUMMARY), abs=0.04)
    assert together == scores(half, TRUE_SUMMARY) + scores(half, FALSE_SUMMARY)
