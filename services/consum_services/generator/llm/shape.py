"""Holds an LLM's summaries to the length, format and focus that it was asked for."""

import re

from consum_core.text.layout import LIST_MARKER
from consum_core.text.sentences import split_sentences
from consum_core.wire.api import NO_ANSWER
from consum_core.wire.internal import GenerateTask

_MOST = 1.25
"""Of the words that were asked for."""
# That sentence and whatever follows, or alone with its object: "... does not say who paid."
_NO_ANSWER = re.compile(rf"\W*{re.escape(NO_ANSWER[:-1])}(?:\..*|[^.,;]*\W*)", re.I | re.S)


def shaped(summaries: list[str], task: GenerateTask) -> list[str]:
    """With a focus, the majority decides whether the source has anything on it."""
    if task.focus:
        answers = [summary for summary in summaries if not _NO_ANSWER.fullmatch(summary)]
        if len(answers) < len(summaries) / 2:
            return [NO_ANSWER]
        summaries = answers
    if task.words:
        summaries = [_shortened(summary, round(_MOST * task.words)) for summary in summaries]
    return list(map(_as_bullets, summaries)) if task.format == "bullets" else summaries


def _shortened(summary: str, words: int) -> str:
    """By whole sentences, of which the first stays."""
    first, *others = (sentence.end for sentence in split_sentences(summary))
    fitting = (end for end in others if len(summary[:end].split()) <= words)
    return summary[: max(fitting, default=first)]


def _as_bullets(summary: str) -> str:
    """Its own items stay whole, and any other sentence becomes one."""
    items = []
    for line in filter(None, map(str.strip, summary.splitlines())):
        if marker := LIST_MARKER.match(line):
            items.append(line[marker.end() :])
        else:
            items += [sentence.text for sentence in split_sentences(line)]
    return "\n".join(f"- {item}" for item in items)
