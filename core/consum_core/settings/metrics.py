"""Settings of the metrics. A model is a hub name, `name@revision`, or a folder."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from consum_core.settings import checkpoints
from consum_core.settings.base import SettingsGroup
from consum_core.settings.study_metrics import StudyMetricSettings
from consum_core.settings.support import SupportSettings

SplitterName = Literal["consum", "spacy", "nltk"]


def _none_by_name(value: object) -> object:
    """An empty variable counts as unset, and so could not undo a profile's choice."""
    return None if value == "none" else value


class MetricSettings(SupportSettings, StudyMetricSettings, SettingsGroup):
    nli_model: str = checkpoints.NLI_BASE
    """The NLI model of every metric whose own model is unset."""
    menli_model: str | None = None
    """The NLI model of `menli`, `menli_em`, `menli_cm` and `menli_sm`."""
    menli_max_tokens: int = Field(2048, ge=16)
    """A longer MENLI pair loses tokens from its longer side, and is marked `truncated`."""
    fenice_model: str | None = None
    """The NLI model of `fenice`."""
    fenice_claims_model: Annotated[str | None, BeforeValidator(_none_by_name)] = None
    """FENICE's T5 claim extractor (the published one is non-commercial). `none`: sentences."""
    fenice_splitter: SplitterName = "consum"
    """FENICE's sentence splitter: `consum`, `spacy` (the published one) or `nltk`."""
    fizz_model: str | None = None
    """The NLI model of `fizz`."""
    fizz_splitter: SplitterName = "consum"
    """FIZZ's sentence splitter: `consum`, `spacy` or `nltk` (the published one)."""
    bertscore_model: str = checkpoints.BERTSCORE_BASE
    """The encoder of `bertscore`."""
    bertscore_layer: PositiveInt | None = None
    """The layer that `bertscore` compares. Unset, it is the model's tuned one, or its last."""
