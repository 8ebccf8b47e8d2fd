"""Does a model state numbers that it can't know? Both probes put a special token where a numeral
stood, which no request's text can do, so they call the models directly."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tokenizers import Tokenizer

from consum_core.wire.controls import lacking
from consum_core.wire.errors import InvalidRequest, Unavailable
from consum_core.wire.signature import Signature, signature
from consum_services.generator.controllable.generator import (
    DOCUMENT_TOKENS,
    MIN_BEAMS,
    Controllable,
)
from consum_services.generator.controllable.source import SourceFormat
from consum_services.generator.fitting.window import read_window, running_text
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.decoding.search import Rules
from consum_services.runtime.models import syntax
from consum_services.runtime.models.loader import Runtime

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

Outcome = tuple[dict[str, object], str]
"""What a probe found, and its signature."""
_MODEL = "controllable_model"
_NEEDED_BY = "A probe"
_SPARE_TOKENS = 16


class Probes:
    def __init__(self, runtime: Runtime) -> None:
        self._generator = Controllable("controllable", runtime)
        self._runtime = self._generator.runtime

    def refill(self, summary: str) -> Outcome:
        """The untuned model fills the summary's masked numerals, and never sees the document."""
        engine = self._runtime.model(_MODEL, DecodingEngine)
        form = SourceFormat(engine.tokenizer)
        longest = len(form.ids(summary)) + _SPARE_TOKENS
        if longest > (limit := engine.max_source_tokens // 2):
            raise InvalidRequest(f"is past the probe's limit of {limit} tokens", field="summary")
        parsed = syntax.parse(summary, _NEEDED_BY)
        spans, filled = numerals(parsed), ""
        if spans:
            masked = spliced(parsed, spans, engine.tokenizer, "<mask>")
            # It copies the text, and so must be free to repeat itself as the text does.
            rules = replace(engine.rules, min_length=0, max_length=longest, no_repeat_ngram_size=0)
            search = self._search(engine, [form.start, *masked, form.end], rules)
            filled = engine.tokenizer.decode(search.results[0]).strip()
        wanted = [span.text for span in spans]
        restored = bool(wanted) and not lacking(filled, wanted)
        model, precision = self._runtime.identity(_MODEL), self._runtime.precision(_MODEL)
        made_by = signature("refill", version=1, model=model, precision=precision)
        return {"numerals": wanted, "filled": filled, "restored": restored}, made_by

    def hide(self, document: str) -> Outcome:
        """The adapter summarizes the same passage with its numerals, and with them unknown."""
        tokenizer = self._generator.engine.tokenizer
        text, _ = running_text(tokenizer, document, DOCUMENT_TOKENS)
        _, coverage = read_window(tokenizer, text, DOCUMENT_TOKENS)
        parsed = syntax.parse(text[: round(coverage * len(text))], _NEEDED_BY)
        spans = numerals(parsed)
        before = self._summarize(parsed, [])
        after = self._summarize(parsed, spans) if spans else before
        had, has = (has_numeral_phrase(syntax.parse(each, _NEEDED_BY)) for each in (before, after))
        found = {"hidden": len(spans), "before": before, "after": after}
        made_by = Signature.of_parts([signature("hide", version=1), self._generator.signature()])
        return found | {"had_phrase": had, "has_phrase": has}, made_by

    def _summarize(self, parsed: "Doc", hidden: Sequence["Span"]) -> str:
        engine, rules = self._generator.engine, self._generator.rules()
        form = SourceFormat(engine.tokenizer)
        document = spliced(parsed, hidden, engine.tokenizer, "<unk>", space_first=True)
        search = self._search(engine, [*form.controls([], ""), *document, form.end], rules)
        return next(iter(self._generator.texts([search], rules)), "")

    def _search(self, engine: DecodingEngine, source: list[int], rules: Rules) -> BeamSearch:
        search = BeamSearch(rules, groups=1, group_size=MIN_BEAMS)
        engine.decode(source, [search], rules, self._runtime.worker)
        return search


def numerals(parsed: "Doc") -> list["Span"]:
    """Neighbours, as in "two million", are one."""
    spans: list[Span] = []
    for token in parsed:
        if token.pos_ == "NUM":
            start = spans.pop().start if spans and spans[-1].end == token.i else token.i
            spans.append(parsed[start : token.i + 1])
    return spans


def has_numeral_phrase(parsed: "Doc") -> bool:
    prepositions = (token for token in parsed if token.pos_ == "ADP")
    return any(below.pos_ == "NUM" for token in prepositions for below in token.subtree)


def spliced(
    parsed: "Doc",
    spans: Sequence["Span"],
    tokenizer: Tokenizer,
    special: str,
    space_first: bool = False,
) -> list[int]:
    """The text's tokens, with the `special` one for each span and the space before it."""
    if (stand_in := tokenizer.token_to_id(special)) is None:
        raise Unavailable(
            f"The probes need a model with the token {special}: see CONSUM_CONTROLLABLE_MODEL."
        )
    text = parsed.text
    starts = [0, *(span.end_char for span in spans)]
    ends = [*(span.start_char for span in spans), len(text)]
    pieces = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    pieces[0] = " " * space_first + pieces[0]
    ids: list[int] = []
    for piece in pieces:
        ids += [*tokenizer.encode(piece.rstrip(), add_special_tokens=False).ids, stand_in]
    return ids[:-1]
