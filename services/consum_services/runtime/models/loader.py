"""The models of one process. Each loads on first use, and equal checkpoints share weights."""

import copy
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import torch

from consum_core.settings import Settings
from consum_core.settings.checkpoints import NLI_BASE, name_of
from consum_core.settings.serving import Precision
from consum_core.wire.errors import Unavailable
from consum_services.runtime.job import Cancelled, current_job
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.models.precision import default_precision
from consum_services.runtime.models.worker import Worker
from consum_services.runtime.nli.classifiers import load_classifier
from consum_services.runtime.nli.engine import NliEngine
from consum_services.runtime.settings import PluginSettings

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
        self.config = settings.of_plugin(PluginSettings)
        self.device = _device(settings)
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

    def precision(self, setting: str) -> Precision:
        """The arithmetic of the model's matrix products, for a signature."""
        checked = {"nli_model": NLI_BASE, **self.config.checked_in_bfloat16}
        is_checked = checked.get(setting) == self._source(setting)
        return self.settings.precision or default_precision(is_checked, self.device)

    def weights(self, setting: str, precision: Precision | None = None) -> Weights:
        """Downloads the model, so that the worker need not."""
        with self.checkpoint(setting) as checkpoint:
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
        return self.once(model_key(weights, load), lambda: self.load(setting, weights, load))

    def nli(self, setting: str, precision: Precision | None = None) -> NliEngine:
        return self.model(setting, self.load_nli, precision)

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
            raise Unavailable(
                f"The model {source} can't be loaded ({type(error).__name__}: {reason}). "
                f"Set CONSUM_{self._deciding(setting).upper()} to another hub name or a folder."
            ) from error


def model_key(weights: Weights, load: Callable[[Weights], object]) -> Hashable:
    return weights.checkpoint.source, weights.dtype, load


def _load_nli(worker: Worker, batch_tokens: int, weights: Weights) -> NliEngine:
    return NliEngine(weights.checkpoint, load_classifier(weights), worker, batch_tokens)
