"""A LoRA adapter's folder: peft's two files, and our card."""

import json
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from safetensors.torch import load_file
from torch import Tensor

from consum_services.runtime.models.checkpoint import hash_files

SHIPPED = Path(__file__).with_name("xsum_adapter")
WEIGHTS, CONFIG, CARD = "adapter_model.safetensors", "adapter_config.json", "consum.json"


class _Card(BaseModel):
    """What serving reads of `consum.json`. The rest says how the adapter was trained."""

    format: Literal["consum-adapter/1"] = "consum-adapter/1"
    base_model: str


class Adapter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.base_model = _Card.model_validate_json((folder / CARD).read_bytes()).base_model

    @cached_property
    def identity(self) -> str:
        return hash_files(self.folder / name for name in (CONFIG, WEIGHTS))[:8]

    def tensors(self) -> dict[str, Tensor]:
        return load_file(self.folder / WEIGHTS)

    def changes(self) -> dict[str, tuple[Tensor, Tensor]]:
        """For each adapted weight, two matrices whose product is added to it."""
        config = json.loads((self.folder / CONFIG).read_bytes())
        scale, tensors = config["lora_alpha"] / config["r"], self.tensors()
        return {
            name.removeprefix("base_model.model.model.").replace(".lora_A", ""): (
                tensors[name.replace("lora_A", "lora_B")].float() * scale,
                down.float(),
            )
            for name, down in tensors.items()
            if "lora_A" in name
        }
