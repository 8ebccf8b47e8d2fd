"""The checkpoints that profiles name, and the revisions that they are pinned to."""

BART = "facebook/bart-large-cnn"
BART_BASE = "facebook/bart-base"
NLI_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
NLI_LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
MENLI_PUBLISHED = "microsoft/deberta-large-mnli"
FENICE_EXTRACTOR = "Babelscape/t5-base-summarization-claim-extractor"
FIZZ_PUBLISHED = "tals/albert-xlarge-vitaminc-mnli"
ROBERTA_BASE = BERTSCORE_BASE = "FacebookAI/roberta-base"
BERTSCORE_PUBLISHED = "microsoft/deberta-xlarge-mnli"
BART_MNLI = "facebook/bart-large-mnli"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FLAN = "google/flan-t5-base"
SQUAD_READER = "distilbert/distilbert-base-cased-distilled-squad"

PINNED_REVISIONS = {
    BART: "37f520fa929c961707657b28798b30c003dd100b",
    BART_BASE: "aadd2ab0ae0c8268c7c9693540e9904811f36177",
    NLI_BASE: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    NLI_LARGE: "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    ROBERTA_BASE: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    BART_MNLI: "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    FLAN: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    SQUAD_READER: "564e9b582944a57a3e586bbb98fd6f0a4118db7f",
}


def is_checkpoint(identity: str, name: str) -> bool:
    """Whether a signature's `name@revision` is that checkpoint, at its pinned revision if any."""
    return identity.startswith(f"{name}@{PINNED_REVISIONS.get(name, '')[:8]}")
