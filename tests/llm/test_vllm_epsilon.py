"""The vLLM plugin, on vLLM's own base class, against the warpers of transformers."""

import importlib
import importlib.util
import sys
from dataclasses import fields
from types import SimpleNamespace

import pytest
import torch
import transformers
from tests.llm_servers import numbered, refusal, require_tool_file

INTERFACE = "vllm.v1.worker.gpu.sample.logits_processor"
VOCABULARY = 300


@pytest.fixture(scope="module")
def vllm():
    """The real interface file under its real name. The rest of vLLM needs CUDA."""
    spec = importlib.util.spec_from_file_location(INTERFACE, require_tool_file("vllm_interface.py"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, INTERFACE, module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        yield module


@pytest.fixture
def plugin(vllm):
    kind = importlib.import_module("consum_services.generator.vllm_epsilon").EpsilonLogitsProcessor
    assert issubclass(kind, vllm.LogitsProcessor)
    sizes = {"device": torch.device("cpu"), "max_num_reqs": 8, "vocab_size": VOCABULARY}
    return kind(None, filled(vllm.LogitsProcRequestState, **sizes))


def filled(kind, **given):
    return kind(**dict.fromkeys(field.name for field in fields(kind)) | given)


def params(temperature=1.0, **extra_args):
    return SimpleNamespace(temperature=temperature, extra_args=extra_args or None)


def apply(vllm, plugin, logits, slots):
    plugin.apply_staged_writes()
    rows = torch.tensor(slots, dtype=torch.int32)
    layout = {"expanded_idx_mapping": rows, "idx_mapping_np": rows.unique().numpy()}
    return plugin.apply(logits.clone(), filled(vllm.LogitsContext, **layout))


def warped(logits, temperature, epsilon, epsilon_top_k=0, epsilon_top_p=1.0):
    for warper in (
        transformers.TemperatureLogitsWarper(temperature),
        transformers.TopKLogitsWarper(epsilon_top_k or VOCABULARY),
        transformers.TopPLogitsWarper(epsilon_top_p),
        transformers.EpsilonLogitsWarper(epsilon),
    ):
        logits = warper(None, logits)
    return logits


def test_a_mixed_batch_matches_transformers_row_by_row(vllm, plugin):
    requests = {
        5: {"temperature": 1.0, "epsilon": 0.02},
        0: {"temperature": 0.6, "epsilon": 0.1, "epsilon_top_k": 50, "epsilon_top_p": 0.9},
        7: {"temperature": 2.0, "epsilon": 0.05, "epsilon_top_k": 7},
        2: {"temperature": 1.5, "epsilon": 0.99},
        3: {"temperature": 0.7, "epsilon": 0.01, "epsilon_top_k": 10**9, "epsilon_top_p": 0.5},
    }
    for slot, request in requests.items():
        assert plugin.add_request(slot, params(**request))
    assert not plugin.add_request(1, params())
    slots = [*requests, 1] * 100
    logits = 2 * torch.randn(len(slots), VOCABULARY, generator=torch.Generator().manual_seed(0))
    logits[:, :20] = -torch.inf  # As a grammar leaves them.
    masked = apply(vllm, plugin, logits, slots)
    for start, request in enumerate(requests.values()):
        expected = warped(logits[start::6], **request)
        assert torch.equal(masked[start::6] / request["temperature"], expected)
    assert torch.equal(masked[5::6], logits[5::6])


@pytest.mark.parametrize("later", [params(), params(temperature=0, epsilon=0.5)])
def test_a_reused_slot_forgets_its_last_request(vllm, plugin, later):
    logits = torch.arange(2.0 * VOCABULARY).view(2, -1)
    for slot in (0, 1):
        plugin.add_request(slot, params(epsilon=0.5))
    assert not plugin.add_request(0, later)
    assert apply(vllm, plugin, logits, [0, 1]).isfinite().sum(1).tolist() == [VOCABULARY, 1]


@pytest.mark.parametrize(
    "bad",
    [{"epsilon": value} for value in (0, 1, "0.1", [0.1], float("nan"))]
    + [{"epsilon_top_k": -1}, {"epsilon_top_k": 1.5}, {"epsilon_top_p": 0}],
)
def test_bad_arguments_are_refused(plugin, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        plugin.validate_params(params(**{"epsilon": 0.1} | bad))


def test_the_generator_finds_the_plugin_and_drives_it(vllm, plugin, llm, generate):
    def admit(body):
        try:
            plugin.validate_params(params(**body.get("vllm_xargs", {})))
        except ValueError as error:
            return refusal(str(error))
        return numbered(body)

    llm.cards, llm.answer = [{"id": "llama", "owned_by": "vllm"}], admit
    assert "|references:epsilon(0.1)|" in generate(num_references=3).signature
    candidates, references = sorted(llm.requests[1:], key=lambda body: body["n"])
    assert "vllm_xargs" not in candidates
    assert (references["top_k"], references["top_p"], references["min_p"]) == (0, 1, 0)
    plugin.add_request(0, params(references["temperature"], **references["vllm_xargs"]))
    logits = torch.randn(50, VOCABULARY, generator=torch.Generator().manual_seed(0))
    assert torch.equal(
        apply(vllm, plugin, logits, [0] * 50) / 0.6, warped(logits, 0.6, 0.1, 50, 0.9)
    )
