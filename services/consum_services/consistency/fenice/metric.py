"""FENICE (Scirè et al., 2024) as ConSUM runs it, without coreference. Scores run from -1 to 1.

A claim takes its best e - n over every sentence, every window of five, and the whole document.
A summary takes the mean over its claims. The cost is distinct claims * document length.
"""

from functools import cached_property
from statistics import fmean

from consum_core.settings.checkpoints import NLI_LARGE, is_checkpoint
from consum_core.wire.api import MetricResult
from consum_core.wire.internal import ScoreTask
from consum_core.wire.signature import Signature, signature
from consum_services.consistency.alignment import (
    Aligner,
    Alignment,
    Premise,
    Statement,
    distinct_texts,
    own_statements,
    summary_result,
    without_repeats,
)
from consum_services.consistency.fenice.claim_extractor import ClaimExtractor
from consum_services.consistency.fenice.settings import FENICE_EXTRACTOR, FeniceSettings
from consum_services.consistency.splitters import Splitter
from consum_services.runtime.job import current_job
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.plugins import Metric

WINDOW_SENTENCES = 5
PASSAGE_TOKENS = 1024
DOCUMENT_TOKENS = 4096


class Fenice(Metric):
    config: FeniceSettings
    # Sentences once, windows five times, the document once, and the claim beside each premise.
    document_passes = 8

    def signature(self, own_claims: bool = False) -> Signature:
        model, precision = (
            self.runtime.identity("fenice_model"),
            self.runtime.precision("fenice_model"),
        )
        extracts = self.config.fenice_claims_model and not own_claims
        extractor = self.runtime.identity("fenice_claims_model") if extracts else "none"
        published = (
            is_checkpoint(model, NLI_LARGE)
            and is_checkpoint(extractor, FENICE_EXTRACTOR)
            and (self._splitter.name, precision) == ("spacy", "float32")
        )
        return signature(
            self.name,
            version=1,
            published=published,
            nli=model,
            precision=precision,
            **self.runtime.on_gpu("fenice_model"),
            extractor=extractor,
            splitter=self._splitter.name,
        )

    def score(self, task: ScoreTask) -> list[MetricResult]:
        if task.claims:
            statements, cut = own_statements(task.summaries, task.claims), set[str]()
        else:
            statements, cut = self._claims(task.summaries)
        aligned = self._align(task.document, distinct_texts(statements))
        results = [summary_result(claims, aligned, task.document, _mean) for claims in statements]
        for summary, result in zip(task.summaries, results, strict=True):
            result.truncated |= summary in cut
            result.signature = self.signature(own_claims=bool(task.claims))
        return results

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter("fenice_splitter", self.runtime)

    def _load_extractor(self, weights: Weights) -> ClaimExtractor:
        return ClaimExtractor(weights, self.runtime.worker)

    def _claims(self, summaries: list[str]) -> tuple[list[list[Statement]], set[str]]:
        """-> each summary's claims, and the summaries whose extraction ran into its token limit"""
        statements: list[list[Statement]] = []
        cut = set()
        for summary in summaries:
            if self.config.fenice_claims_model:
                extractor = self.runtime.model("fenice_claims_model", self._load_extractor)
                current_job().report("extract claims", len(statements), len(summaries))
                written, was_cut = extractor.extract(summary)
                if was_cut:
                    cut.add(summary)
                sentences = self._splitter.sentences(written)
                found = [Statement.found_in(summary, sentence.text) for sentence in sentences]
            else:
                found = [Statement(s.text, s.span) for s in self._splitter.statements(summary)]
            statements.append(without_repeats(found))
        return statements, cut

    def _align(self, document: str, claims: list[str]) -> dict[str, Alignment]:
        aligner = Aligner(self.runtime, "fenice_model", lambda pair: pair.entailment - pair.neutral)
        sentences = self._splitter.sentences(document)
        passages = [Premise.of([sentence]) for sentence in sentences]
        if len(sentences) <= WINDOW_SENTENCES:
            return aligner.align(dict.fromkeys(claims, passages), PASSAGE_TOKENS)
        starts = range(len(sentences) - WINDOW_SENTENCES + 1)
        passages += [Premise.of(sentences[start : start + WINDOW_SENTENCES]) for start in starts]
        near = aligner.align(dict.fromkeys(claims, passages), PASSAGE_TOKENS)
        whole = aligner.align(dict.fromkeys(claims, (Premise(document, None),)), DOCUMENT_TOKENS)
        return {claim: near[claim].or_better(whole[claim]) for claim in claims}


def _mean(scores: list[float]) -> float:
    """With no claims the published score is NaN. Here it is the lowest there is."""
    return fmean(scores) if scores else -1.0
