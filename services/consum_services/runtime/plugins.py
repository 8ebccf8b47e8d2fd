"""What a metric or a generator is, and how a service finds one by name."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import ClassVar, Generic, TypeVar, get_type_hints

from consum_core.wire.api import MetricResult
from consum_core.wire.errors import ConsumError
from consum_core.wire.internal import (
    Description,
    Estimates,
    EstimateTask,
    GenerateTask,
    Pool,
    Repaired,
    RepairTask,
    ScoreTask,
)
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.settings import GeneratorSettings, PluginSettings

logger = logging.getLogger("consum")
WARM_UP_TEXT = "The bridge opened in May."


class Plugin(ABC):
    """Made once per process, under the `name` that it is registered as. Its methods block, and are
    called from several threads at once. Load models on first use, through `runtime`."""

    config: PluginSettings
    """Its own settings. A plugin that has some annotates this again, with their class."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self.name = name
        self.runtime = runtime.configured(self.config_class())
        self.settings = runtime.settings
        self.config = self.runtime.config

    @classmethod
    def config_class(cls) -> type[PluginSettings]:
        group: type[PluginSettings] = get_type_hints(cls)["config"]
        return group

    @classmethod
    def create(cls, name: str, runtime: Runtime) -> "Plugin":
        """Override it where the settings decide which class does the work."""
        return cls(name, runtime)

    @abstractmethod
    def signature(self) -> str:
        """Everything that decides the output. Results are cached under it."""

    def warm_up(self) -> None:  # noqa: B027
        """Loads what the first request would otherwise wait for."""

    def describe(self) -> Description:
        return Description(signature=self.signature())


class Metric(Plugin):
    document_passes: float = 0
    """How often a model reads the whole document for each claim."""
    pair_cost: float = 1
    """What comparing a summary with a reference costs, as a share of an NLI pass over both."""
    needs_key_points: ClassVar[bool] = False
    reads_documents: ClassVar[bool] = False
    """Whether its evidence says which of `documents` it is in. Otherwise its spans are in the
    joined `document`, and the service shares them out."""

    @abstractmethod
    def score(self, task: ScoreTask) -> list[MetricResult]:
        """One result per summary. It must not depend on the task's other summaries. A result
        that states no signature gets `signature()`."""

    def estimate(self, task: EstimateTask) -> Estimates:
        """Called only if `describe()` states an `estimating_signature`."""
        raise ConsumError(f"{self.name} does not estimate.", status=404)

    def repair(self, task: RepairTask) -> Repaired:
        raise ConsumError(f"{self.name} does not repair.", status=404)

    def warm_up(self) -> None:
        text = WARM_UP_TEXT
        self.score(ScoreTask(metric=self.name, summaries=[text], document=text, references=[text]))

    def describe(self) -> Description:
        return Description(
            signature=self.signature(),
            document_passes=self.document_passes,
            pair_cost=self.pair_cost,
            needs_key_points=self.needs_key_points,
        )


class Generator(Plugin):
    config: GeneratorSettings
    takes_instructions: ClassVar[bool] = False
    takes_controls: ClassVar[bool] = False
    takes_shape: ClassVar[bool] = False
    writes_key_points: ClassVar[bool] = False

    @abstractmethod
    def generate(self, task: GenerateTask) -> Pool:
        """At most as many candidates and references as asked for, and a candidate if any is.
        With no references, the candidates serve."""

    def describe(self) -> Description:
        num_candidates, num_references = self.config.default_pool()
        return Description(
            signature=self.signature(),
            num_candidates=num_candidates,
            num_references=num_references,
            takes_instructions=self.takes_instructions,
            takes_controls=self.takes_controls,
            takes_shape=self.takes_shape,
            writes_key_points=self.writes_key_points,
        )


P = TypeVar("P", bound=Plugin)


class Registry(Generic[P]):
    """The built-in plugins, as `module:Class`, and those of the entry-point group. A plugin is
    made when it is first asked for."""

    def __init__(self, group: str, built_in: Mapping[str, str], runtime: Runtime) -> None:
        self._entries = {entry.name: entry for entry in entry_points(group=group)}
        self._entries |= {name: EntryPoint(name, path, group) for name, path in built_in.items()}
        self.runtime = runtime
        self._plugins: dict[str, P] = {}

    @property
    def names(self) -> list[str]:
        return sorted(self._entries)

    def config_classes(self) -> list[type[PluginSettings]]:
        groups = []
        for name, entry in sorted(self._entries.items()):
            try:
                groups.append(entry.load().config_class())
            except Exception as error:  # It fails its own requests, and no others.
                logger.warning("The plugin %s can't be loaded: %r", name, error)
        return list(dict.fromkeys(groups))

    def __getitem__(self, name: str) -> P:
        if name not in self._entries:
            raise ConsumError(f"{name} is not served here.", status=404)
        if name not in self._plugins:
            self._plugins.setdefault(name, self._entries[name].load().create(name, self.runtime))
        return self._plugins[name]
