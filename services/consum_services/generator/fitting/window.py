"""A document as the tokens that a BART model has room for."""

from tokenizers import Tokenizer

from consum_services.generator.fitting.condense import condense
from consum_services.generator.fitting.prose import as_prose

_SPARE_TOKENS = 8


def running_text(tokenizer: Tokenizer, document: str, max_tokens: int) -> str:
    """All of the document, condensed if need be. BART was trained on text with no line breaks."""

    def sizes(texts: list[str]) -> list[int]:
        spaced = [f" {text}" for text in texts]
        return list(map(len, tokenizer.encode_batch_fast(spaced, add_special_tokens=False)))

    budget = max_tokens - _SPARE_TOKENS
    return " ".join(condense(as_prose(document), budget, sizes, best_first=True).split())


def read_window(tokenizer: Tokenizer, text: str, max_tokens: int) -> tuple[list[int], float]:
    """-> the tokens that fit, special ones included, and the share of the text that they are"""
    encoding = tokenizer.encode(text)
    ids = encoding.ids
    if len(ids) <= max_tokens:
        return ids, 1.0
    return [*ids[: max_tokens - 1], ids[-1]], encoding.offsets[max_tokens - 2][1] / len(text)
