"""The training loop of an adapter. A run that is stopped and resumed ends with the same weights."""

import hashlib
import json
import logging
import math
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import torch
from safetensors.torch import save
from torch import Tensor

from consum_core.wire.errors import InvalidRequest
from consum_lab.training.folder import alone_in, replacing
from consum_lab.training.lora import TrainableWeights
from consum_lab.training.schedule import Schedule
from consum_services.runtime.job import current_job
from consum_services.runtime.models.adapters import CARD, WEIGHTS, Lora, LoraCard, Role, base_digest
from consum_services.runtime.models.layers import Weights

Example = TypeVar("Example", contravariant=True)
CHECKPOINT = "checkpoint.pt"
CHECKPOINT_STEPS = 20
logger = logging.getLogger("consum")


class Student(Protocol[Example]):
    role: Role
    weights: TrainableWeights

    def loss(self, lesson: Example) -> Tensor: ...


def train(
    new_student: Callable[[Weights, int, Lora | None], Student[Example]],
    weights: Weights,
    lessons: Sequence[Example],
    schedule: Schedule,
    start: Lora | None,
    output: Path,
) -> LoraCard:
    """-> the card of the adapter that is now in `output`"""
    with alone_in(output):
        torch.manual_seed(schedule.seed)
        student = new_student(weights, schedule.rank, start)
        card = LoraCard(
            role=student.role,
            base_model=weights.checkpoint.identity,
            base_digest=base_digest(weights.checkpoint),
            recipe=schedule.model_dump(),
            precision=weights.precision,
            data=hashlib.sha256(repr(lessons).encode()).hexdigest()[:16],
            examples=len(lessons),
            started_from=start.card if start else None,
        )
        if (output / CARD).exists():
            _check_same_run((output / CARD).read_text(encoding="utf-8"), card, output)
        else:
            _fit(student, lessons, schedule, card, output)
        return card


def _fit(
    student: Student[Example],
    lessons: Sequence[Example],
    schedule: Schedule,
    card: LoraCard,
    output: Path,
) -> None:
    trained = student.weights.trained
    optimizer = torch.optim.AdamW(trained.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)
    done, steps = _resume(output, card, trained, optimizer), schedule.steps(len(lessons))
    for batch in _batches(lessons, schedule, done):
        mean = 0.0
        for lesson in batch:
            loss = student.loss(lesson) / len(batch)
            loss.backward()
            mean += loss.item()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0, error_if_nonfinite=True)
        optimizer.param_groups[0]["lr"] = schedule.rate(done, steps)
        optimizer.step()
        optimizer.zero_grad()
        done += 1
        logger.debug("Step %d of %d: loss %.4f", done, steps, mean)
        current_job().report("train", done, steps)
        if done % CHECKPOINT_STEPS == 0:
            state = {"done": done, "trained": trained, "optimizer": optimizer.state_dict()}
            with replacing(output / CHECKPOINT) as file:
                torch.save(state | {"card": card.model_dump_json()}, file)
    (output / WEIGHTS).write_bytes(save({name: t.detach().half() for name, t in trained.items()}))
    with replacing(output / CARD) as file:  # Last, since it says that the adapter is whole.
        file.write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
    (output / CHECKPOINT).unlink(missing_ok=True)


def _check_same_run(stored: str, card: LoraCard, output: Path) -> None:
    if json.loads(stored) != card.model_dump(mode="json"):
        raise InvalidRequest("holds another run: choose another folder", field=str(output))


def _resume(
    output: Path, card: LoraCard, trained: dict[str, Tensor], optimizer: torch.optim.Optimizer
) -> int:
    """-> the steps that are done"""
    if not (output / CHECKPOINT).exists():
        return 0
    state = torch.load(output / CHECKPOINT, "cpu", weights_only=True)
    _check_same_run(state["card"], card, output)
    with torch.no_grad():
        for name, tensor in trained.items():
            tensor.copy_(state["trained"][name])
    optimizer.load_state_dict(state["optimizer"])
    return int(state["done"])


def _batches(examples: Sequence[Example], schedule: Schedule, done: int) -> Iterator[list[Example]]:
    per_epoch = math.ceil(len(examples) / schedule.batch_size)
    order: list[Example] = []
    for step in range(done, schedule.steps(len(examples))):
        epoch, batch = divmod(step, per_epoch)
        if not batch or not order:
            order = random.Random(f"{schedule.seed} {epoch}").sample(examples, len(examples))
        yield order[batch * schedule.batch_size :][: schedule.batch_size]
