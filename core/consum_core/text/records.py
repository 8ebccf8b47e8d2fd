"""The values of a JSON text, each with its key and its place."""

import json
import re
from collections.abc import Iterator

from consum_core.text.parts import Part
from consum_core.text.sentences import Sentence, split_sentences
from consum_core.text.words import plain

# The standard parser has checked the text by now, but it keeps no offsets.
_TOKEN = re.compile(r'(?P<value>"(?:[^"\\]|\\.)*+"|[^\s"{}\[\],:]+)(?P<key>\s*:)?|[{}\[\]]')
_LITERALS = {"true": "yes", "false": "no", "null": "unknown"}
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z][a-z]{2})")
_PATH_DEPTH = 2
_MAX_KEY_CHARS = 80


def is_json(text: str) -> bool:
    try:
        return text.lstrip()[:1] in ("{", "[") and bool(json.loads(text))
    except (ValueError, RecursionError):
        return False


def json_parts(text: str) -> Iterator[Part]:
    path: list[str] = []
    key, start, block = "", None, 0
    for token in _TOKEN.finditer(text):
        if token["key"]:
            key = _WORD_BREAK.sub(" ", plain(json.loads(token["value"])))[:_MAX_KEY_CHARS]
            start = token.start()
            continue
        if token["value"]:
            label = ", ".join([name for name in path[-2 * _PATH_DEPTH :] if name][-_PATH_DEPTH:])
            first = token.start() if start is None else start
            place = Sentence(text[first : token.end()], first, token.end())
            for index, said in enumerate(_sentences(token["value"])):
                words = f"{key}: {said}" if key and not index else said
                yield Part(place, words, "row", block, label)
        else:
            path[len(path) - (token[0] in "}]") :] = [key] * (token[0] in "{[")
            block = token.start()
        key, start = "", None


def _sentences(value: str) -> list[str]:
    if not value.startswith('"'):
        return [_LITERALS.get(value, value)]
    return [plain(sentence.text) for sentence in split_sentences(json.loads(value))]
