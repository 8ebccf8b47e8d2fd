"""How long and how fast the writer or the checker is trained."""

import math

from pydantic import BaseModel, ConfigDict, Field


class Schedule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    epochs: float = Field(2, gt=0)
    batch_size: int = Field(2, ge=1)
    learning_rate: float = Field(3e-4, gt=0)
    final_share: float = Field(0, ge=0, le=1)
    """Of the learning rate, at the last step. A run that another will build on ends high."""
    warm_up_steps: int = Field(20, ge=0)
    rank: int = Field(16, ge=1)
    seed: int = Field(0, ge=0)

    def steps(self, examples: int) -> int:
        return math.ceil(self.epochs * math.ceil(examples / self.batch_size))

    def rate(self, step: int, steps: int) -> float:
        rise = min(1, (step + 1) / (min(self.warm_up_steps, steps // 10) + 1))
        return self.learning_rate * rise * (1 - (1 - self.final_share) * step / steps)
