"""Sentence splitters: our own, and those that FENICE and FIZZ were published with."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal

from consum_core.text.claims import extract_claims
from consum_core.text.sentences import Sentence, split_sentences, trimmed
from consum_core.wire.errors import TooLarge, Unavailable
from consum_services.runtime.models import syntax
from consum_services.runtime.models.loader import Runtime

SplitterName = Literal["consum", "spacy", "nltk"]
Spans = Callable[[str], Iterable[tuple[int, int]]]
_MAX_SPACY_CHARS = 100_000
"""spaCy's parser holds the whole text's activations, and can't be run in steps."""


class Splitter:
    """The one that `setting` names."""

    def __init__(self, setting: str, runtime: Runtime) -> None:
        self.name: str = getattr(runtime.config, setting)
        self._variable = f"CONSUM_{setting.upper()}"
        self._worker = runtime.worker

    def sentences(self, text: str) -> list[Sentence]:
        if self.name == "consum":
            return split_sentences(text)
        if self.name == "spacy" and len(text) > _MAX_SPACY_CHARS:
            detail = f"spaCy splits {_MAX_SPACY_CHARS:,} characters at most. {self._advice}"
            raise TooLarge(detail, field="document")
        find_spans = self._find_spans
        spans = self._worker.run(lambda: list(find_spans(text)))
        return [sentence for span in spans if (sentence := trimmed(text, *span)).text]

    def statements(self, summary: str) -> list[Sentence]:
        """A summary's sentences. Our own splitter leaves out headings and lead-in lines."""
        return extract_claims(summary) if self.name == "consum" else self.sentences(summary)

    @cached_property
    def _find_spans(self) -> Spans:
        try:
            return _OUTSIDE_SPLITTERS[self.name]()
        except Unavailable as error:
            raise Unavailable(f"{error} {self._advice}") from error

    @property
    def _advice(self) -> str:
        return f"Set {self._variable}=consum to use the built-in one."


def _load_spacy() -> Spans:
    parse = syntax.english("The spacy splitter")
    unused = ["tagger", "attribute_ruler", "ner"]
    return lambda text: [(s.start_char, s.end_char) for s in parse(text, disable=unused).sents]


def _load_nltk() -> Spans:
    from nltk.tokenize import PunktTokenizer

    try:
        find_spans: Spans = PunktTokenizer("english").span_tokenize
    except LookupError:
        raise Unavailable(
            "The nltk splitter needs `python -m nltk.downloader punkt_tab`."
        ) from None
    return find_spans


_OUTSIDE_SPLITTERS = {"spacy": _load_spacy, "nltk": _load_nltk}
