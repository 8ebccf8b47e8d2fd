"""Candidates from bart-base with an adapter that follows keywords and a template."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pydantic import ValidationError
from safetensors import SafetensorError

from consum_core.text.sentences import split_sentences
from consum_core.wire.controls import Controls, Steering, lacking
from consum_core.wire.errors import InvalidRequest, TooLarge, Unavailable
from consum_core.wire.internal import GenerateTask, Pool
from consum_core.wire.signature import Signature, signature
from consum_core.wire.templates import (
    MAX_TAGS,
    Node,
    format_template,
    parse_template,
    size,
    tree_similarity,
)
from consum_services.generator.controllable.adapter import SHIPPED, Adapter
from consum_services.generator.controllable.boosting import (
    Aim,
    BoostedSearch,
    KeywordAim,
    SyntaxAim,
)
from consum_services.generator.controllable.keywords import pick_keywords, text_around
from consum_services.generator.controllable.settings import ControllableSettings
from consum_services.generator.controllable.source import SourceFormat
from consum_services.generator.controllable.word_classes import WordClasses
from consum_services.generator.controllable.word_order import word_order
from consum_services.generator.fitting.length import whole_sentences
from consum_services.generator.fitting.samples import SAMPLING_SETTINGS, reference_searches
from consum_services.generator.fitting.window import read_window
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.decoding.search import Rules, Search, Tokens
from consum_services.runtime.models import syntax
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.plugins import WARM_UP_TEXT, Generator

MIN_BEAMS = 4
MAX_NEW_TOKENS = 64
MAX_KEYWORD_TOKENS = 128
DOCUMENT_TOKENS = 400
KEYWORD_COST, SYNTAX_COST = 2.0, 1.5
BOOSTS = (1, 2, 3)
"""Multiples of those, each with a search. A higher one keeps closer to them, and reads worse."""


class Controllable(Generator):
    config: ControllableSettings
    takes_controls = True

    def signature(self) -> Signature:
        return signature(
            self.name,
            version=2,
            published=False,
            model=self.runtime.identity("controllable_model"),
            adapter=self._adapter.identity,
            precision=self.runtime.precision("controllable_model"),
            **self.runtime.on_gpu("controllable_model"),
            parser=syntax.PIPELINE if syntax.has_english() else "none",
            **self.config.pick(SAMPLING_SETTINGS),
        )

    def warm_up(self) -> None:
        task = GenerateTask(
            generator=self.name,
            document=WARM_UP_TEXT,
            num_candidates=1,
            num_references=0,
            controls=Controls(template="VERB ( NOUN PUNCT )"),
        )
        self.generate(task)

    def generate(self, task: GenerateTask) -> Pool:
        controls = task.controls or Controls()
        trees = self._trees(controls)
        template = format_template(trees)
        given = list({word.casefold(): word for word in controls.keywords or []}.values())
        keywords = pick_keywords(task.document) if controls.keywords is None else given
        absent = lacking(task.document, keywords)

        engine = self.engine
        form = SourceFormat(engine.tokenizer)
        keyword_tokens = len(form.ids(" ".join(keywords)))
        if keyword_tokens > MAX_KEYWORD_TOKENS:
            detail = f"are {keyword_tokens} tokens, and the limit is {MAX_KEYWORD_TOKENS}"
            raise TooLarge(detail, field="controls.keywords")
        prefix = form.controls(keywords, template)
        room = min(DOCUMENT_TOKENS, engine.max_source_tokens - len(prefix))
        if room < DOCUMENT_TOKENS // 2:
            detail = f"take {len(prefix)} tokens, which leaves too few for the document"
            raise TooLarge(detail, field="controls")
        present = [word for word in keywords if word not in absent]
        text, kept = text_around(present, engine.tokenizer, task.document, room)
        (_, *document), read = read_window(engine.tokenizer, f" {text}", room)

        rules = self.rules(max(MAX_NEW_TOKENS, keyword_tokens + size(trees) * 3 // 2))
        boosted = given if controls.boost else []
        aims = self._aims(form, boosted, trees if controls.boost else [])
        for_candidates = _searches(rules, task.num_candidates, aims)
        for_references = reference_searches(self.config, rules, task.seed, task.num_references)
        searches = [*for_candidates, *for_references]
        engine.decode([*prefix, *document], searches, rules, self.runtime.worker)

        # If every output ran into the length limit, the document's own opening is safest.
        written = self.texts(for_candidates, rules) or [split_sentences(text)[0].text]
        fitting = [each for each in written if len(each.split()) <= (task.max_words or math.inf)]
        candidates = _most_complete(list(dict.fromkeys(fitting or written)), boosted)
        similarities = self._similarities(candidates, trees)
        if aims and similarities:
            candidates.sort(key=lambda text: -similarities[text])
        candidates = candidates[: task.num_candidates]
        steering = Steering(
            keywords=keywords,
            absent_keywords=absent,
            template=template or None,
            similarities=similarities,
        )
        references = self.texts(for_references, rules)
        return Pool(
            candidates=candidates, references=references, coverage=kept * read, steering=steering
        )

    @property
    def engine(self) -> DecodingEngine:
        return self.runtime.model("controllable_model", self._load)

    def rules(self, new_tokens: int = MAX_NEW_TOKENS) -> Rules:
        """A target has its own start and end token, after the decoder's start."""
        return replace(self.engine.rules, min_length=0, max_length=new_tokens + 3)

    def texts(self, searches: Sequence[Search], rules: Rules) -> list[str]:
        def text(tokens: Tokens) -> str:
            written = " ".join(self.engine.tokenizer.decode(tokens).split())
            was_cut = len(tokens) == rules.max_length
            return whole_sentences(written, was_cut) if was_cut else written

        written = (text(tokens) for search in searches for tokens in search.results)
        return [text for text in written if any(map(str.isalnum, text))]

    @cached_property
    def _adapter(self) -> Adapter:
        try:
            adapter = Adapter(self.config.controllable_adapter or SHIPPED)
            adapter.tensors()
            _ = adapter.identity
        except (OSError, ValidationError, SafetensorError) as error:
            raise Unavailable(
                f"The adapter can't be loaded ({type(error).__name__}). "
                "Set CONSUM_CONTROLLABLE_ADAPTER to a folder that `consum train` has finished."
            ) from error
        base, wanted = self.runtime.identity("controllable_model"), adapter.base_model
        # A folder's identity is a hash, so it can't be told from the hub model that it may copy.
        if base != wanted and not ("/" in wanted and "/" not in base):
            raise Unavailable(f"The adapter is for {wanted}: set CONSUM_CONTROLLABLE_MODEL to it.")
        return adapter

    def _load(self, weights: Weights) -> DecodingEngine:
        return DecodingEngine(replace(weights, changes=self._adapter.changes()))

    def _aims(
        self, form: SourceFormat, keywords: list[str], trees: list[Node]
    ) -> list[tuple[Aim, float]]:
        aims: list[tuple[Aim, float]] = []
        if keywords:
            spelt = [dict.fromkeys([word, word[0].upper() + word[1:]]) for word in keywords]
            spellings = [[tuple(form.ids(text)) for text in texts] for texts in spelt]
            aims.append((KeywordAim(spellings), KEYWORD_COST))
        if trees:
            aims.append((SyntaxAim(word_order(trees), self._word_classes, form.end), SYNTAX_COST))
        return aims

    @cached_property
    def _word_classes(self) -> WordClasses:
        config = self.runtime.weights("controllable_model").checkpoint.config
        return WordClasses(self.engine.tokenizer, config.vocab_size)

    def _trees(self, controls: Controls) -> list[Node]:
        if not controls.exemplar:
            return parse_template(controls.template) if controls.template else []
        trees = self._parse(controls.exemplar)
        if size(trees) > MAX_TAGS:
            detail = f"has {size(trees)} words and signs, and the limit is {MAX_TAGS}"
            raise InvalidRequest(detail, field="controls.exemplar")
        return trees

    def _similarities(self, texts: Sequence[str], trees: list[Node]) -> dict[str, float]:
        if not (trees and syntax.has_english()):
            return {}
        return {text: tree_similarity(self._parse(text), trees) for text in texts}

    def _parse(self, text: str) -> list[Node]:
        needed_by = "An exemplar"
        syntax.english(needed_by, forgetful=True)  # Loaded here, so that the worker need not.
        return self.runtime.worker.run(lambda: syntax.read(text, needed_by, syntax.trees_of))


def _searches(rules: Rules, count: int, aims: list[tuple[Aim, float]]) -> list[Search]:
    if not count:
        return []
    width = max(count, MIN_BEAMS)
    if not aims:
        return [BeamSearch(rules, groups=1, group_size=width)]
    return [
        BoostedSearch(rules, width, [(aim, boost * cost) for aim, cost in aims]) for boost in BOOSTS
    ]


def _most_complete(texts: list[str], keywords: list[str]) -> list[str]:
    """Selection knows nothing of keywords, so it gets no candidate that lacks more than need be."""
    missing = [len(lacking(text, keywords)) for text in texts]
    return [text for text, count in zip(texts, missing, strict=True) if count == min(missing)]
