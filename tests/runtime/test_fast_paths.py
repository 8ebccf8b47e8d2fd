"""The GPU's fast paths against the plain ones, with the kernel under Triton's interpreter."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from tests.runtime.decoding_together import Recorded, decode_together, load_engine
from tests.samples import ARTICLE, NOTICE, TRUE_SUMMARY
from torch.utils._python_dispatch import TorchDispatchMode

from consum_core.settings import Settings
from consum_core.wire.errors import Unavailable
from consum_services.generator.bart.settings import BartSettings
from consum_services.generator.controllable.boosting import BoostedSearch, KeywordAim
from consum_services.runtime.decoding import engine as engine_module
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.sampling import SamplingSearch, Truncation
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.nli.attention import PlainAttention
from consum_services.runtime.nli.positions import Positions

pytest.importorskip("triton", reason="Triton exists only for Linux")

from consum_services.runtime.decoding import static_step
from consum_services.runtime.nli.fused import FusedAttention

CPU = torch.device("cpu")
FAST = {"gpu_fast_paths": True, "device": "cpu"}


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.float16, 5e-3)])
@pytest.mark.parametrize("first_only", [False, True])
@pytest.mark.parametrize("lengths", [[1], [3, 64, 65, 7, 7], [150, 2]], ids=str)
def test_fused_attention_matches_the_plain_one(lengths, first_only, dtype, tolerance):
    config = SimpleNamespace(position_buckets=32, max_relative_positions=100)
    generator = torch.Generator().manual_seed(0)
    qkv = torch.randn(sum(lengths), 3, 2, 64, generator=generator).to(dtype)
    projected = (torch.randn(2, 2, 64, 64, generator=generator) / 14).to(dtype)
    fused = FusedAttention(lengths, config, CPU)(qkv, Positions(*projected, 1 / 14), first_only)
    exact = Positions(*projected.float(), 1 / 14)
    plain = PlainAttention(lengths, config, CPU)(qkv.float(), exact, first_only)
    torch.testing.assert_close(fused.float(), plain, atol=tolerance, rtol=0)


def test_the_whole_nli_model_matches_the_plain_one(tiny_settings):
    pairs = [(NOTICE[:300], TRUE_SUMMARY), ("It rained.", "It was wet."), ("No.", ARTICLE[:90])]

    def probabilities(**settings):
        engine = Runtime(Settings(**tiny_settings, **settings)).nli("nli_model")
        return torch.tensor([judgement[:3] for judgement in engine.judge(pairs, 512)])

    plain, fast = probabilities(), probabilities(**FAST)
    assert plain.std(dim=0).max() > 0.05
    assert 0 < (fast - plain).abs().max() < 1e-4


def test_the_kernel_compiles_for_an_h100_once_for_each_use():
    script = Path(__file__).with_name("compile_for_h100.py")
    env = os.environ | {"TRITON_INTERPRET": "0"}
    shared_bytes = json.loads(
        subprocess.check_output([sys.executable, script, "bfloat16"], env=env)
    )
    assert list(map(len, shared_bytes.values())) == [1, 1, 1, 1]
    assert max(map(max, shared_bytes.values())) <= 48 * 1024


def test_without_a_gpu_they_are_refused_by_their_setting(tiny_settings, monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET")
    with pytest.raises(Unavailable, match="CONSUM_GPU_FAST_PATHS"):
        Runtime(Settings(**tiny_settings, **FAST)).configured(BartSettings).nli("nli_model")


def decode_both_ways(tiny_settings, make_requests, **settings):
    """`make_requests` gives (source, searches, rules) for an engine. -> plain and fast searches"""
    for options in ({}, FAST):
        runtime, engine = load_engine(tiny_settings, **options, **settings)
        requests = make_requests(engine.rules)
        for future in decode_together(runtime, engine, requests):
            future.result()
        yield [search for _, searches, _ in requests for search in searches]


def test_static_steps_give_the_plain_scores_to_requests_that_come_and_go(
    tiny_settings, monkeypatch
):
    monkeypatch.setattr(static_step, "_USUAL_LENGTH", 6)

    def requests(rules):
        short, long = (replace(rules, min_length=3, max_length=length) for length in (4, 9))
        wide = SamplingSearch(short, Truncation(temperature=9), 0, range(19))
        return [
            (ARTICLE[:200], [Recorded(wide)], short),
            (NOTICE[:40], [Recorded(BeamSearch(long, 1, 3))], long),
            (NOTICE[40:99], [Recorded(BeamSearch(short, 1, 2))], short),
        ]

    # The third request has to wait for the first one's slots.
    plain, fast = decode_both_ways(tiny_settings, requests, decoding_cache_bytes=512 * 240)
    assert max(len(scores) for scores in plain[0].seen) > 16
    for expected, found in zip(plain, fast, strict=True):
        assert found.results == expected.results
        torch.testing.assert_close(found.seen, expected.seen, atol=1e-3, rtol=0)


def test_every_kind_of_search_gives_the_plain_tokens_in_static_steps(tiny_settings, monkeypatch):
    monkeypatch.setattr(engine_module, "MAX_ROWS", 4)

    def requests(rules):
        rules = replace(rules, min_length=4, max_length=7)
        searches = [
            BeamSearch(rules, 2, 1, penalty=1.0),
            SamplingSearch(rules, Truncation(top_k=50, epsilon=0.02), 0, range(2)),
            BoostedSearch(rules, 2, [(KeywordAim([[(40, 41)]]), 8.0)]),
        ]
        return [(NOTICE[:60], searches, rules)]

    plain, fast = decode_both_ways(tiny_settings, requests, decoding_cache_bytes=10**6)
    assert [search.results for search in fast] == [search.results for search in plain]


def test_a_request_with_another_ngram_rule_takes_plain_steps(tiny_settings):
    def results(**options):
        runtime, engine = load_engine(tiny_settings, **options, decoding_cache_bytes=10**6)
        rules = replace(engine.rules, no_repeat_ngram_size=1)
        engine.decode([0, 9, 2], [search := BeamSearch(rules, 1, 2)], rules, runtime.worker)
        return search.results

    assert results(**FAST) == results()


def test_a_request_beyond_the_static_cache_is_refused_by_its_setting(tiny_settings):
    runtime, engine = load_engine(tiny_settings, **FAST, decoding_cache_bytes=512 * 50)
    with pytest.raises(Unavailable, match="CONSUM_DECODING_CACHE_BYTES"):
        engine.decode([0, 2], [BeamSearch(engine.rules, 1, 4)], engine.rules, runtime.worker)


def test_what_a_graph_would_capture_never_depends_on_a_value(tiny_settings, monkeypatch):
    """Meta tensors have no values, so reading one on the host fails, as it would in a capture."""
    works, devices = {}, set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), options=None):
            output = operator(*arguments, **(options or {}))
            devices.update(t.device.type for t in (*arguments, output) if torch.is_tensor(t))
            return output

    monkeypatch.setattr(static_step, "captured", lambda given, _: works.update(given))
    monkeypatch.setattr(static_step, "attend", lambda q, *_: q.flatten(1))
    runtime = Runtime(Settings(**tiny_settings, **FAST)).configured(BartSettings)
    weights = runtime.weights("bart_model")
    engine_module.DecodingEngine(replace(weights, device=torch.device("meta")))
    with Watch():
        works[max(works)]()
    assert len(works) == 2 * len(static_step.ROW_COUNTS)
    assert devices == {"meta"}
