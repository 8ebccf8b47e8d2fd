"""Settings of `fizz`."""

from typing import ClassVar

from consum_core.settings.base import ProfileDefaults
from consum_services.consistency.splitters import SplitterName
from consum_services.runtime.settings import PluginSettings

FIZZ_PUBLISHED = "tals/albert-xlarge-vitaminc-mnli"


class FizzSettings(PluginSettings):
    fizz_model: str | None = None
    """The NLI model of `fizz`."""
    fizz_splitter: SplitterName = "consum"
    """FIZZ's sentence splitter: `consum`, `spacy` or `nltk` (the published one)."""

    profiles: ClassVar[ProfileDefaults] = {
        "paper": {"fizz_model": FIZZ_PUBLISHED, "fizz_splitter": "nltk"}
    }
