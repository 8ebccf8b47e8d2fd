"""A LoRA adapter's folder: peft's two files, and our card."""

import json
from functools import cached_property
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor

from consum_core.recipe import Card
from consum_services.runtime.checkpoint import hash_files

SHIPPED = Path(__file__).with_name("xsum_adapter")
WEIGHTS, CONFIG, CARD = "adapter_model.safetensors", "adapter_config.json", "consum.json"


class Adapter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.card = Card.model_validate_json((folder / CARD).read_bytes())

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
