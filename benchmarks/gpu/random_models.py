"""The real architectures, with random weights that are scaled so that outputs vary."""

import shutil

import torch
import transformers
from tests.tiny_models import save_lora

from consum_services.consistency.support.metric import SHIPPED
from consum_services.runtime.models.adapters import Lora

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
    return with_adapters({name: str(folder / name) for name in builders}, folder)


def with_adapters(models, folder):
    """-> those settings, and the ones that make a writer and a checker of the two models"""
    bart, nli = models["bart_model"], models["nli_model"]
    # The writer's adapter is merged into its weights, so only the checker's rank costs time.
    rank = Lora(SHIPPED).card.recipe["rank"]
    return models | {
        "writer_model": bart,
        "writer_adapter": save_lora(folder / "writer_adapter", "writer", bart),
        "support_model": nli,
        "support_adapter": save_lora(folder / "support_adapter", "checker", nli, rank),
    }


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
