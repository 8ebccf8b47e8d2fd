"""The models of one process. Each loads on first use, and equal checkpoints share weights."""

import copy
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import torch

from consum_core.settings import Settings
from consum_core.settings.checkpoints import NLI_BASE, name_of
from consum_core.settings.serving import Precision
from consum_core.wire.errors import Unavailable
from consum_services.runtime.job import Cancelled, current_job
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.devices import (
    Card,
    NoCard,
    card_at,
    first_fit_card,
    is_device_error,
    lasting_fault,
)
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.precision import (
    OVERFLOWS_IN_FLOAT16,
    Arithmetic,
    cpu_has_int8,
    cpu_precision,
    fastest_proven,
    name_of_way,
)
from consum_services.runtime.models.trial import Trial, exercise_for
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.classifiers import load_classifier
from consum_services.runtime.nli.engine import NliEngine
from consum_services.runtime.settings import PluginSettings

T = TypeVar("T")
logger = logging.getLogger("consum")


def settings_for_this_machine(**given: Any) -> Settings:
    """With no profile set, `full` on a GPU that holds it, and `quick` elsewhere."""
    settings = Settings(**given)
    if "profile" in settings.model_fields_set:
        return settings
    try:
        card = _card(settings)
    except NoCard:  # Each model will say so.
        return settings
    if card and card.holds_full_profile:
        return Settings(**given, profile="full")
    if card:
        logger.warning("The profile is quick: `full` needs more than %.0f GB.", card.memory_gb)
    return settings


def _device(settings: Settings) -> torch.device:
    if settings.device:
        return torch.device(settings.device)
    card = first_fit_card()
    return torch.device("cuda", card.index) if card else torch.device("cpu")


def _card(settings: Settings) -> Card | None:
    device = _device(settings)
    return card_at(device.index or 0) if device.type == "cuda" else None


class Runtime:
    """Models are asked for by the name of their setting, such as `menli_model`, so that an error
    can say what to change. An unset one means `nli_model`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.config = settings.of_plugin(PluginSettings)
        self.device = _device(settings)
        if self.device.type == "cuda":
            # In half precision it builds a plan for each new length, which takes far longer.
            torch.backends.cuda.enable_cudnn_sdp(False)
        self.worker = Worker()
        default_tokens = 1024 if self.device.type == "cpu" else 16384
        self.load_nli = partial(_load_nli, self.worker, settings.nli_batch_tokens or default_tokens)
        self._checkpoints: dict[str, Checkpoint] = {}
        self._kept: dict[Hashable, Any] = {}
        self._making: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def configured(self, group: type[PluginSettings]) -> Self:
        """The same worker and models, with these settings as `config`. Each plugin gets one."""
        runtime = copy.copy(self)
        runtime.config = self.settings.of_plugin(group)
        return runtime

    def identity(self, setting: str) -> str:
        """The model's name and revision, for a signature. It loads no weights."""
        with self.checkpoint(setting) as checkpoint:
            return checkpoint.identity

    def download(self, setting: str) -> Path:
        """Where the model's files are, once they all are. It loads no weights."""
        with self.checkpoint(setting) as checkpoint:
            return checkpoint.folder

    def precision(self, setting: str) -> Precision | Literal["int8"]:
        """That of the model's matrix products, for a signature. On a GPU, the first call for a
        model waits for its trial."""
        way = self._arithmetic(setting)
        return "int8" if way.int8 else way.precision

    def on_gpu(self, setting: str) -> dict[str, str]:
        """For a signature: the path that the model takes, then the faster ways that failed their
        trial. It is empty on a CPU."""
        way = self._arithmetic(setting)
        path = "fast" if way.fast_paths else "plain"
        return {"gpu": ",".join([path, *way.passed_over])} if self.card else {}

    def weights(self, setting: str) -> Weights:
        """Downloads the model, so that the worker need not."""
        way = self._arithmetic(setting)
        with self.checkpoint(setting) as checkpoint:
            _ = checkpoint.folder
        return self._weights(checkpoint, way)

    @property
    def card(self) -> Card | None:
        try:
            return self.once(Card, lambda: _card(self.settings))
        except NoCard as reason:
            raise Unavailable(f"CONSUM_DEVICE is {self.device}, but {reason}.") from None

    def device_fault(self) -> str | None:
        """Why the device will fail all further work, if it will. It waits for the worker."""
        if self.device.type == "cpu" or not torch.cuda.is_initialized():
            return None
        return self.worker.submit(partial(lasting_fault, self.device)).result()

    def model(self, setting: str, load: Callable[[Weights], T]) -> T:
        """`load` runs on the worker, once per checkpoint and precision."""
        weights = self.weights(setting)
        return self.once(model_key(weights, load), lambda: self.load(setting, weights, load))

    def nli(self, setting: str) -> NliEngine:
        return self.model(setting, self.load_nli)

    def load(self, setting: str, weights: Weights, load: Callable[[Weights], T]) -> T:
        """A new copy, which is the caller's to keep or drop."""
        with self.checkpoint(setting):
            current_job().report(f"load {weights.checkpoint.name}")
            return self.worker.submit(lambda: load(weights)).result()

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave the first time, for all plugins of this process."""
        with self._making[key]:
            if key not in self._kept:
                self._kept[key] = make()
        kept: T = self._kept[key]
        return kept

    def has(self, key: Hashable) -> bool:
        return key in self._kept

    def _arithmetic(self, setting: str) -> Arithmetic:
        precision, fast_paths = self.settings.precision, self.settings.gpu_fast_paths
        if precision == "float16":
            with self.checkpoint(setting) as checkpoint:
                if checkpoint.config.model_type in OVERFLOWS_IN_FLOAT16:
                    precision = "bfloat16"
        if not (card := self.card):
            checked = {"nli_model": NLI_BASE, **self.config.checked_in_bfloat16}
            is_checked = checked.get(setting) == self._source(setting)
            int8 = self.config.checked_in_int8.get(setting) == self._source(setting)
            int8 = int8 and not precision and cpu_has_int8()
            return Arithmetic(precision or cpu_precision(is_checked), bool(fast_paths), int8=int8)
        halves: list[Precision] = ["bfloat16"] if card.has_bfloat16 else []
        with self.checkpoint(setting) as checkpoint:
            if not (exercise := exercise_for(checkpoint)):
                return Arithmetic(precision or "float32", fast_paths=False)

            def fault_of(way: Arithmetic) -> str | None:
                plain = self._weights(checkpoint, Arithmetic("float32", fast_paths=False))
                trial = self.once((Trial, checkpoint), partial(Trial, exercise, plain, self.worker))
                weights = self._weights(checkpoint, way)
                return self.once((trial, way), partial(trial.fault_of, weights, name_of_way(way)))

            return fastest_proven(
                [precision] if precision else [*halves, "float32"],
                [True, False] if fast_paths is None else [fast_paths],
                fault_of,
            )

    def _weights(self, checkpoint: Checkpoint, way: Arithmetic) -> Weights:
        cache_bytes = self.settings.decoding_cache_bytes
        if way.fast_paths and self.card:
            cache_bytes = cache_bytes or self.card.decoding_cache_bytes
        dtype = getattr(torch, way.precision)
        return Weights(
            checkpoint,
            self.device,
            dtype,
            fast_paths=way.fast_paths,
            cache_bytes=cache_bytes,
            int8=way.int8,
        )

    def _deciding(self, setting: str) -> str:
        is_set = setting != "nli_model" and getattr(self.config, setting)
        return setting if is_set else "nli_model"

    def _source(self, setting: str) -> str:
        if self._deciding(setting) == "nli_model":
            return self.settings.nli_model
        source: str = getattr(self.config, setting)
        default = type(self.config).model_fields[setting].default
        return default if isinstance(default, str) and name_of(default) == source else source

    @contextmanager
    def checkpoint(self, setting: str) -> Iterator[Checkpoint]:
        """An error inside the block is reported as this model's, with the setting to change."""
        source = self._source(setting)
        if source not in self._checkpoints:
            self._checkpoints[source] = Checkpoint(source)
        try:
            yield self._checkpoints[source]
        except Cancelled:
            raise
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            advice = (
                f"Set CONSUM_{self._deciding(setting).upper()} to another hub name or a folder."
            )
            if isinstance(error, torch.OutOfMemoryError):
                advice = "Free the GPU's memory, or set CONSUM_PROFILE=quick or CONSUM_DEVICE=cpu."
            elif is_device_error(error):
                advice = "Check the GPU and its driver, or set CONSUM_DEVICE=cpu."
            raise Unavailable(
                f"The model {source} can't be loaded ({type(error).__name__}: {reason}). {advice}"
            ) from error


def model_key(weights: Weights, load: Callable[[Weights], object]) -> Hashable:
    return weights.checkpoint.source, weights.precision, load


def _load_nli(worker: Worker, batch_tokens: int, weights: Weights) -> NliEngine:
    return NliEngine(weights.checkpoint, load_classifier(weights), worker, batch_tokens)
