"""Stock transformers models, for the architectures that have no lean pass here."""

from typing import Any

from transformers.utils import logging

from consum_services.runtime.models.layers import Weights


def load_stock(auto_class: Any, weights: Weights, **config: object) -> Any:
    """Refuses a checkpoint that would leave weights random. No caller uses the pooler."""
    # Otherwise it draws a progress bar and a table of the tensors that were left out on purpose.
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    model, report = auto_class.from_pretrained(
        weights.checkpoint.folder,
        dtype=weights.dtype,
        trust_remote_code=False,
        output_loading_info=True,
        **config,
    )
    if missing := [name for name in report["missing_keys"] if not name.startswith("pooler.")]:
        raise ValueError(f"it lacks {len(missing)} tensors, such as {min(missing)}")
    return model.to(weights.device)
