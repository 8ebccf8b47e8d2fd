"""`flan-judge`, after G-Eval (Liu et al., 2023): a language model's expected rating, 1 to 5."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from consum_lab.metrics.parts.instructed import Instructed
from consum_lab.metrics.parts.llm_judge import LlmJudge
from consum_lab.metrics.parts.metric import (
    MAX_TOKENS,
    Finding,
    StudyMetric,
    each,
)
from consum_lab.metrics.parts.windows import windows_of
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Metric

WINDOW_TOKENS = 768
RATINGS = range(1, 6)
# Flan was tuned on listed options. Given a bare scale, it rates true and false summaries alike.
_PROMPT = (
    '{document}\n\nBased on that text, is this summary true? "{summary}"\n\nOPTIONS:\n- 1: no\n'
    "- 2: probably not\n- 3: impossible to say\n- 4: probably\n- 5: yes\nAnswer with the number."
)


class FlanJudge(StudyMetric):
    models: ClassVar[Mapping[str, str]] = {"judge": "flan_judge_model"}
    reads_whole_summary = True
    document_passes = 1.2

    @classmethod
    def create(cls, name: str, runtime: Runtime) -> Metric:
        return (LlmJudge if runtime.settings.llm_url else cls)(name, runtime)

    def assess(self, claims: list[str], document: str) -> list[Finding]:
        with self.borrow("judge", Instructed) as model:
            windows = windows_of(document, lambda text: len(model.ids(text)), WINDOW_TOKENS)
            options = [model.ids(str(rating))[-1] for rating in RATINGS]

            def rate(window: str, summary: str) -> float:
                prompt = _PROMPT.format(document=window, summary=summary)
                shares = self.runtime.worker.run(partial(model.choose, prompt, options))
                return sum(rating * share for rating, share in zip(RATINGS, shares, strict=True))

            def assess_one(summary: str) -> Finding:
                offsets = model.tokenizer.encode(summary, add_special_tokens=False).offsets
                is_cut = len(offsets) > MAX_TOKENS
                kept = summary[: offsets[MAX_TOKENS][0]] if is_cut else summary
                return Finding([max(rate(window, kept) for window in windows)], is_cut)

            return each(assess_one, claims)
