"""The figures of "How Facility is the Small-Scale Abstractive Summarization Model", on XSum."""

from consum_lab.study.results import ALL_MASK, ALL_REPLACE

STANDS_IN_FOR = {
    "cloze-mlm": "ClozE",
    "mnli-doc": "FactCC",
    "arc-nli": "DAE",
    "summac-zs": "SummaC",
    "anli-deberta": "ANLI",
    "flan-judge": "G-Eval",
    "qa-f1": "FEQA",
    "qa-nli": "Q2",
}
_COLUMNS = (*STANDS_IN_FOR, "rouge1", "rouge2")
# None is a figure that we could not read.
_TABLE: dict[str, tuple[float | None, ...]] = {
    "reference": (0.668, 0.200, 0.541, 0.242, 0.928, 4.929, 0.062, 0.183, 1, 1),
    "upper-bound": (0.644, 0.160, 0.483, 0.241, 0.861, 3.866, 0.057, 0.164, 0.844, 0.700),
    "mask-1": (0.631, 0.183, 0.482, 0.240, 0.795, 3.620, 0.068, 0.174, 0.824, 0.674),
    "mask-2": (0.617, 0.188, 0.470, 0.239, 0.775, 3.401, 0.073, 0.191, 0.797, 0.638),
    "mask-3": (0.604, 0.173, 0.449, 0.238, 0.718, 3.183, 0.071, 0.188, 0.768, 0.598),
    "replace-1": (0.270, 0.110, 0.113, 0.236, 0.342, 1.143, 0.077, 0.192, 0.354, 0.194),
    "replace-2": (0.270, 0.110, 0.113, 0.236, 0.342, 1.140, 0.067, 0.180, 0.354, 0.194),
    "replace-3": (0.270, 0.110, 0.113, 0.236, 0.342, 1.147, 0.071, 0.172, 0.354, 0.194),
    "depth-4": (0.369, 0.066, 0.145, 0.233, 0.343, 1.267, 0.059, None, 0.344, 0.098),
    "depth-9": (0.389, 0.133, 0.189, 0.234, 0.511, 1.478, 0.060, None, None, None),
}
_G_EVAL_ONLY = {
    ALL_REPLACE: 1.143,
    ALL_MASK: 3.401,
    "fixed": 1.388,
    "from-document": 1.539,
    "clause-svo": 1.404,
    "clause-ps": 1.484,
    "modifiers-2": 1.43,
    "modifiers-9": 1.244,
}
MEANS = {
    (metric, row): mean
    for row, means in _TABLE.items()
    for metric, mean in zip(_COLUMNS, means, strict=True)
    if mean is not None
} | {("flan-judge", row): mean for row, mean in _G_EVAL_ONLY.items()}

# Each probe's figures for BART-large and GPT-4.
RESTORED = "16.5% of 399", "48.9% of 399"
PHRASES_BEFORE = "12.7%", "14.5%"
PHRASES_AFTER = "10.3%", "5.1%"
PHRASES_FALL = "18.6%", "64.6%"
