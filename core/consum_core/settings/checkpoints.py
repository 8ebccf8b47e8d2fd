"""The NLI checkpoints that metrics share, and the revisions that they are pinned to."""

NLI_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
NLI_LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"

PINNED_REVISIONS = {
    NLI_BASE: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    NLI_LARGE: "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
}


def name_of(source: str) -> str:
    """Without its `@revision`."""
    return source.partition("@")[0]


def is_checkpoint(identity: str, source: str) -> bool:
    """Whether a signature's `name@revision` is that checkpoint, at its pinned revision if any."""
    name, _, revision = source.partition("@")
    return identity.startswith(f"{name}@{(revision or PINNED_REVISIONS.get(name, ''))[:8]}")
