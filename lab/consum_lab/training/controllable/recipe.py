"""How an adapter of the controllable summarizer is trained, and the card that it is stored with."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Recipe(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    epochs: float = Field(3, gt=0)
    """passes over the pairs"""
    batch_size: int = Field(4, ge=1)
    """pairs in one step"""
    learning_rate: float = Field(5e-4, gt=0)
    """AdamW's, at its peak; it then falls linearly"""
    warm_up_steps: int = Field(100, ge=0)
    """steps before the peak, and at most a tenth of all"""
    rank: int = Field(16, ge=1)
    """LoRA's; its alpha is twice this"""
    contrastive_weight: float = Field(1, ge=0)
    """the weight of the contrastive loss"""
    temperature: float = Field(0.05, gt=0)
    """the temperature of the contrastive loss"""
    pruned_share: float = Field(0.4, ge=0, le=1)
    """how often a summary is shown without some of its optional phrases"""
    source_tokens: int = Field(256, ge=192, le=1024)
    """the controls and as much of a document's opening as fits"""
    hold_out: int = Field(0, ge=0)
    """pairs to keep out of training, and report the loss on"""
    seed: int = Field(0, ge=0)
    """seeds the order, the controls and the first weights"""


class Card(BaseModel):
    """`consum.json` in an adapter's folder."""

    format: Literal["consum-adapter/1"] = "consum-adapter/1"
    base_model: str
    """Its name and revision."""
    recipe: Recipe
    precision: str
    data: str
    """A hash of the pairs."""
    pairs: int
    """Those that were trained on."""
    held_out_loss: float | None = None
    """Cross-entropy per token, with the summaries' own controls."""
    started_from: "Card | None" = None

    @classmethod
    def read(cls, folder: Path) -> "Card":
        return cls.model_validate_json((folder / "consum.json").read_bytes())
