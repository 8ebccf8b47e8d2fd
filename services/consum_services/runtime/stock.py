"""Stock transformers models, for the architectures that have no lean pass here."""

from typing import Any

from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.utils import logging

from consum_services.runtime.layers import Linear, Weights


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


def load_packed(auto_class: Any, weights: Weights) -> Any:
    """The stock model on the lean models' matrix products, and with GELU in one operation."""
    model = load_stock(auto_class, weights)
    tied = model.get_input_embeddings().weight  # Packing that would copy it.
    for parent in [module for module in model.modules() if any(module.children())]:
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear and child.weight is not tied:
                setattr(parent, name, _PackedLinear(child))
            elif isinstance(child, NewGELUActivation):
                setattr(parent, name, nn.GELU("tanh"))
    return model


class _PackedLinear(nn.Module):
    def __init__(self, stock: nn.Linear) -> None:
        super().__init__()
        weight = stock.weight.detach()
        bias = weight.new_zeros(len(weight)) if stock.bias is None else stock.bias.detach()
        self._linear = Linear(weight, bias)
        self.weight = weight.new_empty(0)  # T5 looks at its dtype.

    def forward(self, x: Tensor) -> Tensor:
        return self._linear(x.flatten(0, -2)).unflatten(0, x.shape[:-1])
