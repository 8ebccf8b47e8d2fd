"""The real architectures, with random weights that are scaled so that outputs vary."""

import shutil

import torch
import transformers
from safetensors.torch import save_file

from consum_lab.training.checker import CheckerStudent
from consum_lab.training.writer import WriterStudent
from consum_services.consistency.support import metric as support
from consum_services.generator.writer import generator as writer
from consum_services.runtime.models.adapters import CARD, WEIGHTS, Lora, base_digest
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.layers import Weights

_BART_LOGIT_SD = 8
"""Several tokens then pass epsilon sampling's cutoff. With flatter scores, all samples would be
one greedy sequence, which the engine would compute once."""
_GAINS = {
    ("q_proj.weight", "query_proj.weight"): 3,
    ("out_proj.weight", "fc2.weight", "output.dense.weight"): 1 / 3,
}
"""Sharper attention and weaker layers, or a deep model would give all tokens the same state."""


def save_random_models(prepared, folder, device):
    """-> the settings that name them"""
    torch.manual_seed(0)
    builders = {"bart_model": _bart, "nli_model": _classifier}
    for name, build in builders.items():
        with torch.device(device), torch.no_grad():
            model = build(transformers.AutoConfig.from_pretrained(prepared / name))
        model.save_pretrained(folder / name)
        shutil.copytree(prepared / name, folder / name, dirs_exist_ok=True)
    return with_adapters({name: str(folder / name) for name in builders}, folder, device)


def with_adapters(models, folder, device="cpu"):
    """-> those settings, and the ones that make a writer and a checker of the two models. Their
    adapters are untrained, and as large as the package's."""
    settings = dict(models)
    for name, model, student, shipped in (
        ("writer", models["bart_model"], WriterStudent, writer.SHIPPED),
        ("support", models["nli_model"], CheckerStudent, support.SHIPPED),
    ):
        checkpoint, card = Checkpoint(model), Lora(shipped).card
        weights = Weights(checkpoint, torch.device(device), torch.float32)
        tensors = student(weights, card.recipe["rank"], None).weights.trained
        (adapter := folder / f"{name}_adapter").mkdir()
        save_file({key: tensor.detach() for key, tensor in tensors.items()}, adapter / WEIGHTS)
        card.base_digest = base_digest(checkpoint)
        (adapter / CARD).write_text(card.model_dump_json())
        settings |= {f"{name}_model": model, f"{name}_adapter": str(adapter)}
    return settings


def _bart(config):
    config.init_std = config.d_model**-0.5
    model = transformers.AutoModelForSeq2SeqLM.from_config(config, dtype=torch.float32)
    # Without the random signs, tied embeddings would make each token predict itself.
    gain = model.model.decoder.layers[-1].final_layer_norm.weight
    gain.copy_(_BART_LOGIT_SD * torch.randn_like(gain).sign())
    return _with_gains(model)


def _classifier(config):
    config.initializer_range = config.hidden_size**-0.5
    model = transformers.AutoModelForSequenceClassification.from_config(config, dtype=torch.float32)
    return _with_gains(model)


def _with_gains(model):
    for name, weight in model.named_parameters():
        weight *= next((gain for ends, gain in _GAINS.items() if name.endswith(ends)), 1)
    return model
