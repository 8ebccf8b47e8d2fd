"""The models of one process. Each loads on first use, and equal checkpoints share weights.

A model either stays for good (`Runtime.model`) or is borrowed within a budget (`Runtime.borrow`).
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import torch

from consum_core.settings import Settings
from consum_core.settings.serving import Precision
from consum_core.wire.errors import Unavailable
from consum_services.runtime.job import Cancelled, current_job
from consum_services.runtime.models.budget import Budget
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.precision import default_precision
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.classifiers import load_classifier
from consum_services.runtime.nli.engine import NliEngine

T = TypeVar("T")


def settings_for_this_machine(**given: Any) -> Settings:
    """With no profile set, `full` on a GPU and `quick` elsewhere."""
    settings = Settings(**given)
    if "profile" not in settings.model_fields_set and _device(settings).type == "cuda":
        return Settings(**given, profile="full")
    return settings


def _device(settings: Settings) -> torch.device:
    return torch.device(settings.device or ("cuda" if torch.cuda.is_available() else "cpu"))


class Runtime:
    """Models are asked for by the name of their setting, such as `menli_model`, so that an error
    can say what to change. An unset one means `nli_model`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.device = _device(settings)
        self.worker = Worker()
        self._checkpoints: dict[str, Checkpoint] = {}
        self._models: dict[object, Any] = {}
        self._loading: dict[object, threading.Lock] = defaultdict(threading.Lock)
        self._budget = Budget(round(settings.study_memory_gb * 1e9))

    def identity(self, setting: str) -> str:
        """The model's name and revision, for a signature. It loads no weights."""
        with self._checkpoint(setting) as checkpoint:
            return checkpoint.identity

    def download(self, setting: str) -> Path:
        """Where the model's files are, once they all are. It loads no weights."""
        with self._checkpoint(setting) as checkpoint:
            return checkpoint.folder

    def precision(self, setting: str) -> Precision:
        """The arithmetic of the model's matrix products, for a signature."""
        source = getattr(self.settings, setting) or self.settings.nli_model
        return self.settings.precision or default_precision(setting, source, self.device)

    def weights(self, setting: str, precision: Precision | None = None) -> Weights:
        """Downloads the model, so that the worker need not."""
        with self._checkpoint(setting) as checkpoint:
            _ = checkpoint.folder
        dtype = getattr(torch, precision or self.precision(setting))
        fast_paths, cache_bytes = self.settings.gpu_fast_paths, self.settings.decoding_cache_bytes
        return Weights(
            checkpoint, self.device, dtype, fast_paths=fast_paths, cache_bytes=cache_bytes
        )

    def model(
        self, setting: str, load: Callable[[Weights], T], precision: Precision | None = None
    ) -> T:
        """`load` runs on the worker, once per checkpoint and precision."""
        weights = self.weights(setting, precision)
        key = (weights.checkpoint.source, weights.dtype, load)
        with self._loading[key]:
            if key not in self._models:
                self._models[key] = self._load(setting, weights, load)
        model: T = self._models[key]
        return model

    def borrow(self, setting: str, load: Callable[[Weights], T]) -> AbstractContextManager[T]:
        """Like `model`, but once the block ends it may be dropped to make room for another. Do not
        borrow a second model inside the block."""
        weights = self.weights(setting)
        key = (weights.checkpoint.source, weights.dtype, load)
        if key in self._models:
            return nullcontext(self._models[key])
        with self._checkpoint(setting) as checkpoint:
            size = checkpoint.weight_count * weights.dtype.itemsize
        if size > self._budget.capacity:
            raise Unavailable(
                f"The model {checkpoint.source} takes {size / 1e9:.3g} GB in "
                f"{self.precision(setting)}, and CONSUM_STUDY_MEMORY_GB is "
                f"{self.settings.study_memory_gb:g}. Raise it, or set CONSUM_{setting.upper()} to "
                "a smaller model."
            )
        return self._budget.borrow(key, size, lambda: self._load(setting, weights, load))

    def nli(self, setting: str, precision: Precision | None = None) -> NliEngine:
        return self.model(setting, self.load_nli, precision)

    def load_nli(self, weights: Weights) -> NliEngine:
        default_tokens = 1024 if self.device.type == "cpu" else 16384
        batch_tokens = self.settings.nli_batch_tokens or default_tokens
        return NliEngine(weights.checkpoint, load_classifier(weights), self.worker, batch_tokens)

    def _load(self, setting: str, weights: Weights, load: Callable[[Weights], T]) -> T:
        with self._checkpoint(setting):
            current_job().report(f"load {weights.checkpoint.name}")
            return self.worker.submit(lambda: load(weights)).result()

    @contextmanager
    def _checkpoint(self, setting: str) -> Iterator[Checkpoint]:
        setting = setting if getattr(self.settings, setting) else "nli_model"
        source = getattr(self.settings, setting)
        if source not in self._checkpoints:
            self._checkpoints[source] = Checkpoint(source)
        try:
            yield self._checkpoints[source]
        except Cancelled:
            raise
        except Exception as error:
            reason = str(error).strip().partition("\n")[0]
            raise Unavailable(
                f"The model {source} can't be loaded ({type(error).__name__}: {reason}). "
                f"Set CONSUM_{setting.upper()} to another hub name or a folder."
            ) from error
