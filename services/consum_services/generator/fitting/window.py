"""A document as the tokens that a BART model has room for."""

from tokenizers import Tokenizer

from consum_services.generator.fitting.condense import condense, share_kept
from consum_services.generator.fitting.prose import as_prose

_SPARE_TOKENS = 8


def running_text(tokenizer: Tokenizer, document: str, max_tokens: int) -> tuple[str, float]:
    """The document, condensed if need be. BART was trained on text with no line breaks.
    -> the text, and the share of the document that it is"""

    def sizes(texts: list[str]) -> list[int]:
        spaced = [f" {text}" for text in texts]
        return list(map(len, tokenizer.encode_batch_fast(spaced, add_special_tokens=False)))

    prose = as_prose(document)
    kept = condense(prose, max_tokens - _SPARE_TOKENS, sizes, best_first=True)
    return " ".join(kept.split()), share_kept(prose, kept)


def read_window(tokenizer: Tokenizer, text: str, max_tokens: int) -> tuple[list[int], float]:
    """-> the tokens that fit, special ones included, and the share of the text that they are"""
    encoding = tokenizer.encode(text)
    ids = encoding.ids
    if len(ids) <= max_tokens:
        return ids, 1.0
    return [*ids[: max_tokens - 1], ids[-1]], encoding.offsets[max_tokens - 2][1] / len(text)
