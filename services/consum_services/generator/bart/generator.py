"""Candidates and pseudo-references from a BART summarizer."""

import math
import re
from dataclasses import replace

from consum_core.settings.checkpoints import is_checkpoint
from consum_core.text.sentences import split_sentences
from consum_core.wire.internal import GenerateTask, Pool
from consum_core.wire.signature import Signature, signature
from consum_services.generator.bart.bylines import without_invented_bylines
from consum_services.generator.bart.settings import BartSettings
from consum_services.generator.fitting.length import whole_sentences
from consum_services.generator.fitting.samples import reference_searches, sampling_searches
from consum_services.generator.fitting.window import read_window, running_text
from consum_services.generator.settings import BART
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.decoding.search import Rules, Search, Tokens
from consum_services.runtime.plugins import Generator

ONE_LINE_WORDS = 40
SPARE_CANDIDATES = 3
"""Decoded beyond those asked for, to stand in for duplicates."""
_SIGNED_SETTINGS = (
    "candidate_decoding",
    "reference_decoding",
    "published_decoding",
    "beams_per_group",
    "diversity_penalty",
    "temperature",
    "top_k",
    "top_p",
    "epsilon",
)


class Bart(Generator):
    config: BartSettings

    def signature(self) -> Signature:
        options = self.config.pick(_SIGNED_SETTINGS)
        model, precision = self.runtime.identity("bart_model"), self.runtime.precision("bart_model")
        as_published = dict(BartSettings.model_construct()) | BartSettings.defaults_of("paper")
        published = (
            options.items() <= as_published.items()
            and is_checkpoint(model, BART)
            and precision == "float32"
        )
        return signature(
            self.name,
            version=1 if self.config.published_decoding else 2,
            published=published,
            model=model,
            precision=precision,
            **self.runtime.on_gpu("bart_model"),
            **options,
            **{} if self.config.published_decoding else {"bylines": "checked"},
        )

    def warm_up(self) -> None:
        document = "The bridge opened in May. It cost less than planned."
        self.generate(
            GenerateTask(generator=self.name, document=document, num_candidates=1, num_references=1)
        )

    def generate(self, task: GenerateTask) -> Pool:
        published = self.config.published_decoding
        if not published and _is_one_line(task.document):
            # Nothing can be left out, and whatever BART added would be invented.
            line = " ".join(task.document.split())
            return Pool(candidates=[line], references=[line] * task.num_references)

        engine = self.runtime.model("bart_model", DecodingEngine)
        tokenizer, window = engine.tokenizer, engine.max_source_tokens
        text, kept = task.document, 1.0
        if not published:
            text, kept = running_text(tokenizer, task.document, window)
        source, read = read_window(tokenizer, text, window)
        rules = (
            engine.rules if published else _fit_lengths(engine.rules, len(source), task.max_words)
        )
        spare = SPARE_CANDIDATES if task.num_candidates and not published else 0
        wanted = task.num_candidates + spare
        for_candidates = _candidate_searches(self.config, rules, wanted, task.seed)
        for_references = reference_searches(self.config, rules, task.seed, task.num_references)
        engine.decode(source, [*for_candidates, *for_references], rules, self.runtime.worker)

        def texts(searches: list[Search]) -> list[str]:
            outputs = (tokens for search in searches for tokens in search.results)
            written = filter(None, (self._text(engine, tokens, rules) for tokens in outputs))
            if not published:
                return [without_invented_bylines(summary, text) for summary in written]
            return list(written)

        # A short source can end every output in mid-sentence. Its own opening is then safest.
        candidates = texts(for_candidates) or [split_sentences(text)[0].text]
        if not published:
            candidates = list(dict.fromkeys(candidates))
        return Pool(
            candidates=candidates[: task.num_candidates],
            references=texts(for_references),
            coverage=kept * read,
        )

    def _text(self, engine: DecodingEngine, tokens: Tokens, rules: Rules) -> str:
        # CNN/DM's summaries put a space before their punctuation.
        text: str = re.sub(r" ([.,!?])(?=\s|$)", r"\1", engine.tokenizer.decode(tokens)).strip()
        if self.config.published_decoding:
            return text
        return whole_sentences(text, was_cut=len(tokens) == rules.max_length)


def _is_one_line(document: str) -> bool:
    is_short = len(document.split(maxsplit=ONE_LINE_WORDS)) <= ONE_LINE_WORDS
    return is_short and len(document) < 20 * ONE_LINE_WORDS and len(split_sentences(document)) == 1


def _fit_lengths(rules: Rules, source_tokens: int, max_words: int | None) -> Rules:
    """A summary that must be longer than its source warrants is padded with invented text."""
    return replace(
        rules,
        min_length=min(rules.min_length, source_tokens // 3, max_words or rules.min_length),
        max_length=min(rules.max_length, source_tokens + 8),
    )


def _candidate_searches(
    settings: BartSettings, rules: Rules, count: int, seed: int
) -> list[Search]:
    if not count:
        return []
    match settings.candidate_decoding:
        case "beam":
            return [BeamSearch(rules, groups=1, group_size=count)]
        case "diverse_beam":
            size = settings.beams_per_group
            return [BeamSearch(rules, math.ceil(count / size), size, settings.diversity_penalty)]
        case method:
            return sampling_searches(settings, method, rules, seed, range(count))
