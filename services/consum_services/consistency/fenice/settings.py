"""Settings of `fenice`."""

from typing import Annotated, ClassVar

from pydantic import BeforeValidator

from consum_core.settings.base import ProfileDefaults
from consum_services.consistency.splitters import SplitterName
from consum_services.runtime.settings import PluginSettings

FENICE_EXTRACTOR = "Babelscape/t5-base-summarization-claim-extractor"


def _none_by_name(value: object) -> object:
    """An empty variable counts as unset, and so could not undo a profile's choice."""
    return None if value == "none" else value


class FeniceSettings(PluginSettings):
    fenice_model: str | None = None
    """The NLI model of `fenice`."""
    fenice_claims_model: Annotated[str | None, BeforeValidator(_none_by_name)] = None
    """FENICE's T5 claim extractor (the published one is non-commercial). `none`: sentences."""
    fenice_splitter: SplitterName = "consum"
    """FENICE's sentence splitter: `consum`, `spacy` (the published one) or `nltk`."""

    profiles: ClassVar[ProfileDefaults] = {
        "paper": {"fenice_claims_model": FENICE_EXTRACTOR, "fenice_splitter": "spacy"}
    }
