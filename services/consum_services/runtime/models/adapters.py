"""The low-rank adapters (Hu et al., 2021) of the writer and the checker, as they are stored."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel
from safetensors.torch import load_file
from torch import Tensor

from consum_services.runtime.models.checkpoint import Checkpoint, hash_files

WEIGHTS, CARD = "adapter.safetensors", "consum.json"
Role = Literal["writer", "checker"]
FUSED = "+"
"""Joins the names of layers that run as one, and so share their `down` matrix."""


class LoraCard(BaseModel):
    """`consum.json` in the adapter's folder."""

    format: Literal["consum-lora/1"] = "consum-lora/1"
    role: Role
    base_model: str
    """Its name and revision."""
    base_digest: str = ""
    """By which a copy of the base model in a folder is recognised."""
    recipe: dict[str, Any]
    precision: str
    data: str
    """A hash of the examples."""
    examples: int
    started_from: "LoraCard | None" = None


class Lora:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.card = LoraCard.model_validate_json((folder / CARD).read_bytes())

    @cached_property
    def identity(self) -> str:
        return hash_files([self.folder / WEIGHTS])[:8]

    def tensors(self) -> dict[str, Tensor]:
        """For an adapted layer NAME, `NAME.up @ NAME.down` is added to its weight."""
        return {name: tensor.float() for name, tensor in load_file(self.folder / WEIGHTS).items()}

    def changes(self) -> dict[str, tuple[Tensor, Tensor]]:
        """-> for each weight of the checkpoint, two matrices whose product is added to it"""
        tensors, changes = self.tensors(), {}
        for layer in (name.removesuffix(".up") for name in tensors if name.endswith(".up")):
            names = layer.split(FUSED)
            for name, up in zip(names, tensors[f"{layer}.up"].chunk(len(names)), strict=True):
                changes[f"{name}.weight"] = up, tensors[f"{layer}.down"]
        return changes


def adapter_for(
    checkpoint: Checkpoint, role: Role, given: Path | None, shipped: Path
) -> Lora | None:
    """The user's, or else the package's if this is the model that it was trained on."""
    adapter = Lora(given or shipped)
    card = adapter.card
    fits = card.base_model == checkpoint.identity or (
        (given or checkpoint.is_folder) and card.base_digest == base_digest(checkpoint)
    )
    if given and not (fits and card.role == role):
        raise ValueError(f"the adapter in {given} is a {card.role} for {card.base_model}")
    return adapter if fits else None


def base_digest(checkpoint: Checkpoint) -> str:
    """Of a few of its biases, which are quick to read, and which any training would change."""
    digest = hashlib.sha256()
    for name in sorted(checkpoint.tensor_names):
        if name.endswith(("0.output.dense.bias", "0.fc2.bias")):
            digest.update(checkpoint.tensor(name).float().numpy().tobytes())
    return digest.hexdigest()[:16]


def layer_key(names: tuple[str, ...]) -> str:
    return FUSED.join(name.removeprefix("model.") for name in names)
