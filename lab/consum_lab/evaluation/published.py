"""The figures of Soetedjo et al. on CNN/DM, and where a run departs from their protocol."""

from collections.abc import Iterator, Mapping

from consum_core.settings.checkpoints import NLI_LARGE
from consum_core.wire.signature import Signature
from consum_lab.evaluation.plan import Plan
from consum_lab.evaluation.systems import Reranking

# Their Table 2, in the order of PAPER_COLUMNS. They hide a metric that the row optimises.
TABLES: dict[str, dict[str, tuple[float | None, ...]]] = {
    "BART": {
        "Baseline": (42.28, 20.13, 35.95, 66.53, 3.45, -4.10, 9.80, 98.95, 66.36),
        "FENICE-0.0": (42.29, 19.41, 35.81, 66.75, 4.99, -4.29, 4.61, None, 64.17),
        "FIZZ-0.0": (42.03, 19.54, 35.72, 66.49, 4.24, -4.40, 5.51, 99.19, None),
        "FENICE-0.75 =Y": (43.27, 20.44, 36.52, 67.12, 3.54, -3.77, 13.38, None, 61.38),
        "FENICE-0.75 eps": (43.09, 20.19, 36.33, 67.06, 4.01, -3.43, 13.64, None, 61.91),
        "FIZZ-0.75 =Y": (42.74, 20.18, 36.24, 66.83, 3.53, -3.92, 11.47, 99.15, None),
        "FIZZ-0.75 eps": (42.62, 20.05, 36.10, 66.79, 3.95, -3.76, 11.17, 99.18, None),
        "MBR-1.0 =Y": (43.34, 20.54, 36.51, 67.11, 2.97, -3.89, None, 98.50, 56.47),
        "MBR-1.0 eps": (43.36, 20.44, 36.44, 67.15, 3.38, -3.41, None, 98.64, 56.62),
        "Oracle": (52.91, 30.04, 46.50, 71.94, 18.40, -0.42, 37.09, 99.85, 89.75),
    },
    "Llama-3": {
        "Baseline": (34.83, 13.51, 28.34, 64.04, 4.80, -2.12, 21.70, 98.43, 24.98),
        "FENICE-0.0": (35.15, 13.77, 28.66, 64.20, 5.53, -2.05, 21.19, None, 31.12),
        "FIZZ-0.0": (35.26, 13.80, 28.74, 64.23, 5.13, -2.27, 20.92, 98.89, None),
        "FENICE-0.75 =Y": (34.62, 13.68, 28.11, 64.16, 4.48, -1.93, 29.17, None, 26.42),
        "FENICE-0.75 eps": (35.31, 14.11, 28.71, 64.38, 5.95, -1.60, 31.14, None, 28.50),
        "FIZZ-0.75 =Y": (35.06, 13.83, 28.52, 64.24, 4.69, -2.09, 24.88, 98.85, None),
        "FIZZ-0.75 eps": (35.36, 13.98, 28.80, 64.34, 5.34, -1.95, 25.08, 98.90, None),
        "MBR-1.0 =Y": (34.44, 13.60, 27.93, 64.13, 4.16, -1.95, None, 98.41, 23.33),
        "MBR-1.0 eps": (35.15, 14.07, 28.52, 64.36, 6.02, -1.51, None, 98.50, 24.73),
        "Oracle": (40.88, 18.83, 34.05, 67.03, 14.81, -0.45, 49.41, 99.81, 55.71),
    },
}
SWEEP = {
    "FENICE": (27.27, 56.60, 68.84, 77.71, 63.43),
    "FIZZ": (27.27, 43.97, 58.36, 71.15, 64.68),
}
TEST_ARTICLES = 11_490
_EXTRACTOR = "Babelscape/t5-base-summarization-claim-extractor"
_MENLI = "microsoft/deberta-large-mnli, cut at 512 tokens"
_MENLI_OF_GOLD = f"{_MENLI}, and does not say which text is the premise"
_THE_PAPER_HAS = {
    "bart": "facebook/bart-large-cnn in float32, with the decoding of the paper profile",
    "llm": "Meta-Llama-3-8B-Instruct, a prompt in other words, and epsilon pseudo-references",
    "fenice": f"{NLI_LARGE}, claims by {_EXTRACTOR}, and spaCy",
    "fizz": "tals/albert-xlarge-vitaminc-mnli, facts by Orca-2-7b, and NLTK",
    "bertscore": "layer 40 of microsoft/deberta-xlarge-mnli",
    "menli": _MENLI,
    "menli_sm": _MENLI,
    "menli_em": _MENLI_OF_GOLD,
    "menli_cm": _MENLI_OF_GOLD,
}


def departures(
    plan: Plan, signatures: Mapping[str, Signature], articles: int, with_own: int
) -> Iterator[str]:
    """`signatures` are by measurement; `with_own` articles bring candidates or references."""
    if articles != TEST_ARTICLES:
        yield f"Articles: {articles:,}. CNN/DM's test split has {TEST_ARTICLES:,}."
    if with_own:
        yield f"Articles with their own candidates or pseudo-references: {with_own:,}."
    if plan.needs_pool and (plan.num_candidates, plan.num_references) != (16, 64):
        sizes = f"{plan.num_candidates} candidates and {plan.num_references} pseudo-references"
        yield f"Pools: {sizes}. The paper has 16 and 64."
    of_the_paper = (whole for name, whole in signatures.items() if not name.startswith("row "))
    for part in dict.fromkeys(part for whole in of_the_paper for part in whole.parts):
        if part.name in _THE_PAPER_HAS and not part.is_published:
            fields = part.without("v").without("published").fields
            here = ", ".join(f"{key}:{value}" for key, value in fields.items())
            yield f"{part.name}: the paper has {_THE_PAPER_HAS[part.name]}. Here: {here}."
    if any(isinstance(system, Reranking) for system in plan.systems):
        yield (
            "Assumed, where the paper is silent: 16 beam groups, epsilon 0.1, the first candidate "
            "as Baseline, and a two-sided test."
        )
    of_the_default = (whole for name, whole in signatures.items() if "default" in name)
    if any(whole.fields.get("on_unsupported") == "ignore" for whole in of_the_default):
        yield "The default row comes from a server that skips ConSUM's check, as the paper does."
