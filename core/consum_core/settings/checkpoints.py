"""The checkpoints that profiles name, and the revisions that they are pinned to."""

BART = "facebook/bart-large-cnn"
BART_BASE = "facebook/bart-base"
NLI_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
NLI_LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
MENLI_PUBLISHED = "microsoft/deberta-large-mnli"
FENICE_EXTRACTOR = "Babelscape/t5-base-summarization-claim-extractor"
FIZZ_PUBLISHED = "tals/albert-xlarge-vitaminc-mnli"
BERTSCORE_BASE = "FacebookAI/roberta-base"
BERTSCORE_PUBLISHED = "microsoft/deberta-xlarge-mnli"

PINNED_REVISIONS = {
    BART: "37f520fa929c961707657b28798b30c003dd100b",
    BART_BASE: "aadd2ab0ae0c8268c7c9693540e9904811f36177",
    NLI_BASE: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    NLI_LARGE: "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    BERTSCORE_BASE: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
}


def is_checkpoint(identity: str, name: str) -> bool:
    """Whether a signature's `name@revision` is that checkpoint, at its pinned revision if any."""
    return identity.startswith(f"{name}@{PINNED_REVISIONS.get(name, '')[:8]}")
