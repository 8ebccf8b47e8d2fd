"""Trains a LoRA adapter. A run that is stopped and resumed ends with the same weights."""

import hashlib
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import peft
import torch
from safetensors.torch import save
from transformers import BartForConditionalGeneration, get_linear_schedule_with_warmup

from consum_core.wire.errors import InvalidRequest
from consum_lab.training.controllable.examples import Example, Examples, Lesson
from consum_lab.training.controllable.loss import losses
from consum_lab.training.controllable.recipe import Card, Recipe
from consum_lab.training.folder import alone_in, replacing
from consum_services.generator.controllable.adapter import CARD, WEIGHTS, Adapter
from consum_services.generator.controllable.source import SourceFormat
from consum_services.runtime.job import current_job
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.stock import load_stock

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_STEPS = 100
_ADAPTED = ["q_proj", "k_proj", "v_proj", "out_proj", "fc1", "fc2"]


def train(
    weights: Weights,
    pairs: Iterable[tuple[str, str]],
    output: Path,
    recipe: Recipe,
    start: Adapter | None,
) -> Card:
    """`pairs` are (document, summary). -> the card of the adapter that is now in `output`"""
    with alone_in(output):
        form = SourceFormat(weights.checkpoint.tokenizer())
        examples = Examples(pairs, form, recipe)
        # The split is the same for every seed, so that runs that build on each other keep it.
        shuffled = random.Random(0).sample(examples.all, len(examples.all))
        held_out, taught = shuffled[: recipe.hold_out], shuffled[recipe.hold_out :]
        if not taught:
            detail = f"has {len(shuffled)} usable pairs, and {recipe.hold_out} are to be held out"
            raise InvalidRequest(detail, field="the input")
        card = Card(
            base_model=weights.checkpoint.identity,
            recipe=recipe,
            precision=weights.precision,
            data=_digest(shuffled),
            pairs=len(taught),
            started_from=Card.read(start.folder) if start else None,
        )
        if (output / CARD).exists():
            finished = Card.read(output)
            _check_same_run(finished.model_copy(update={"held_out_loss": None}), card, output)
            return finished

        training = _Training(weights, card, start)
        training.resume(output)
        for lessons in _batches(examples, taught, recipe, training.done):
            training.step(lessons)
            if training.done % CHECKPOINT_STEPS == 0:
                training.save_checkpoint(output)
        if held_out:
            card.held_out_loss = training.loss([examples.exam(example) for example in held_out])
        training.save_adapter(output)
        return card


class _Training:
    def __init__(self, weights: Weights, card: Card, start: Adapter | None) -> None:
        self._card, self._recipe, self._weights = card, card.recipe, weights
        torch.manual_seed(card.recipe.seed)
        # It stays in evaluation mode: dropout is slow on a CPU, and a few epochs do not overfit.
        self._bart = load_stock(BartForConditionalGeneration, weights)
        rank = card.recipe.rank
        self._config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=_ADAPTED)
        self._model: Any = peft.get_peft_model(self._bart, self._config)
        if start:
            peft.set_peft_model_state_dict(self._model, start.tensors())
        self._trained = [tensor for tensor in self._model.parameters() if tensor.requires_grad]
        self._optimizer = torch.optim.AdamW(self._trained, card.recipe.learning_rate, fused=True)
        self._steps = _steps(card.pairs, card.recipe)
        self._schedule = get_linear_schedule_with_warmup(
            self._optimizer, min(card.recipe.warm_up_steps, self._steps // 10), self._steps
        )
        self.done = 0

    def step(self, lessons: Sequence[Lesson]) -> None:
        cross_entropy, contrastive = self._losses(lessons)
        (cross_entropy + self._recipe.contrastive_weight * contrastive).backward()
        torch.nn.utils.clip_grad_norm_(self._trained, 1.0, error_if_nonfinite=True)
        self._optimizer.step()
        self._schedule.step()
        self._optimizer.zero_grad()
        self.done += 1
        current_job().report("train", self.done, self._steps)

    @torch.no_grad()
    def loss(self, lessons: Sequence[Lesson]) -> float:
        each = [self._losses([lesson])[0].item() for lesson in lessons]
        return fmean(each, weights=[len(lesson.target) for lesson in lessons])

    def save_checkpoint(self, output: Path) -> None:
        state = {
            "card": self._card.model_dump_json(),
            "done": self.done,
            "adapter": self._adapter_tensors(),
            "optimizer": self._optimizer.state_dict(),
            "schedule": self._schedule.state_dict(),
        }
        with replacing(output / CHECKPOINT) as file:
            torch.save(state, file)

    def resume(self, output: Path) -> None:
        if not (output / CHECKPOINT).exists():
            return
        state = torch.load(output / CHECKPOINT, self._weights.device, weights_only=True)
        _check_same_run(Card.model_validate_json(state["card"]), self._card, output)
        peft.set_peft_model_state_dict(self._model, state["adapter"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._schedule.load_state_dict(state["schedule"])
        self.done = state["done"]

    def save_adapter(self, output: Path) -> None:
        """The card comes last, since it says that the adapter is whole."""
        halved = {name: tensor.half() for name, tensor in self._adapter_tensors().items()}
        (output / WEIGHTS).write_bytes(save(halved))  # `save_file` would let only its owner read.
        self._config.base_model_name_or_path = self._card.base_model.rpartition("@")[0]
        self._config.save_pretrained(str(output))
        with replacing(output / CARD) as file:
            file.write_text(self._card.model_dump_json(indent=2) + "\n", encoding="utf-8")
        (output / CHECKPOINT).unlink(missing_ok=True)

    def _adapter_tensors(self) -> dict[str, torch.Tensor]:
        tensors: dict[str, torch.Tensor]
        tensors = peft.get_peft_model_state_dict(self._model, save_embedding_layers=False)
        return tensors

    def _losses(self, lessons: Sequence[Lesson]) -> tuple[torch.Tensor, torch.Tensor]:
        device, dtype = self._weights.device, self._weights.dtype
        with (
            torch.autocast(device.type, dtype, enabled=dtype != torch.float32),
            peft.helpers.disable_input_dtype_casting(self._model),
        ):
            return losses(self._bart, lessons, self._recipe.temperature)


def _steps(pairs: int, recipe: Recipe) -> int:
    return math.ceil(recipe.epochs * math.ceil(pairs / recipe.batch_size))


def _batches(
    examples: Examples, taught: list[Example], recipe: Recipe, done: int
) -> Iterator[list[Lesson]]:
    """Each follows from the seed and its step alone, whatever the contrastive weight."""
    others = taught if recipe.contrastive_weight else []
    per_epoch = math.ceil(len(taught) / recipe.batch_size)
    order: list[Example] = []
    for step in range(done, _steps(len(taught), recipe)):
        epoch, batch = divmod(step, per_epoch)
        if not batch or not order:
            order = random.Random(f"{recipe.seed} {epoch}").sample(taught, len(taught))
        chosen = order[batch * recipe.batch_size :][: recipe.batch_size]
        yield [
            examples.lesson(example, random.Random(f"{recipe.seed} {step} {row}"), others)
            for row, example in enumerate(chosen)
        ]


def _digest(examples: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(repr((example.opening, example.target)).encode())
    return digest.hexdigest()[:16]


def _check_same_run(stored: Card, wanted: Card, output: Path) -> None:
    old, new = (dict(card) | dict(card.recipe) | {"recipe": None} for card in (stored, wanted))
    if differing := [name for name in new if old[name] != new[name]]:
        detail = f"holds a run that differs in {', '.join(differing)}: choose another folder"
        raise InvalidRequest(detail, field=str(output))
