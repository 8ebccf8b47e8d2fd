"""WebVTT and SubRip captions, as a transcript: cues joined, and a line for each turn."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from consum_core.files.formats import CUE_TIMING
from consum_core.files.prose import Block, Omissions
from consum_core.text.layout import speaker_label

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
_MARKUP = re.compile(
    r"</?(?:(?:[biuc]|ruby|rt)(?:\.[^\s<>]*)? *|(?:v|font|lang)\b[^<>]*)>|<[\d:.]+>|\{\\[^{}]*\}",
    re.I,
)
_CUT_RANGE = re.compile(r"(?<=\d[-–]) (?=[$£€]?\d)")
_LABEL = re.compile(r"\w[^:.!?]{0,50}: |\[[A-Z]\w+[ _][A-Z\d]\w*\]:? ")
_NEW_VOICE = re.compile(r"(?:>>+ *|[-–] +|-(?=[A-Z]))")
_WORD_TIMING = re.compile(r"<\d[\d:.]+>")
_NO_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)\b")


@dataclass
class _Turn:
    speaker: str
    lines: list[str]


def read_captions(content: bytes, _: Omissions) -> list[Block]:
    turns: list[_Turn] = []
    for speaker, line in _spoken(content.decode()):
        if turns and (speaker is None or (speaker and speaker == turns[-1].speaker)):
            turns[-1].lines.append(line)
        elif speaker and _is_resumed(turns, speaker, line):
            turns[-2].lines.append(line)
        else:
            turns.append(_Turn(speaker or "", [line]))
    return [
        Block(f"{turn.speaker}: {said}", "item") if turn.speaker else Block(said)
        for turn in turns
        if (said := _CUT_RANGE.sub("", " ".join(turn.lines)))
    ]


def _is_resumed(turns: list[_Turn], speaker: str, line: str) -> bool:
    """Whether the line finishes a sentence that someone else spoke over."""
    is_same = len(turns) > 1 and turns[-2].speaker == speaker
    return is_same and line[0].islower() and turns[-2].lines[-1][-1] not in ".?!…"


def _spoken(captions: str) -> Iterator[tuple[str | None, str]]:
    """Each line with its speaker: None if that is unchanged, and "" for a new one with no name."""
    lines = [*_shown(captions)]
    labels = Counter(
        found[0] for voice, line in lines if not voice and (found := _LABEL.match(line))
    )
    speaker = None
    for voice, line in lines:
        named, said = (voice, line) if voice else _labelled(line, labels)
        speaker = speaker if named is None else named
        if said:  # A name may have a line to itself.
            yield speaker, said
            speaker = None


def _shown(captions: str) -> Iterator[tuple[str, str]]:
    """Each line once, with the voice that its cue names."""
    is_rolling, earlier = _WORD_TIMING.search(captions) is not None, ""
    for cue in _cues(captions):
        parts = _VOICE.split(cue)
        lines = [
            (_plain(voice), line)
            for voice, said in zip(["", *parts[1::2]], parts[::2], strict=True)
            for line in filter(None, map(_plain, said.split("\n")))
        ]
        if lines:
            # Rolling captions show the last line again, above the next.
            repeats = lines[0][1] == earlier and (is_rolling or len(lines) > 1)
            earlier = lines[-1][1]
            yield from lines[repeats:]


def _labelled(line: str, labels: Counter[str]) -> tuple[str | None, str]:
    """A name of an unusual form is known by its coming back."""
    if (label := _LABEL.match(line)) and labels[label[0]] > 1:
        return label[0].strip("[]: "), line[label.end() :]
    mark = _NEW_VOICE.match(line)
    line = line[mark.end() :] if mark else line
    if (label := speaker_label(line)) and line[0].isupper():
        return label[0].rstrip(": "), line[label.end() :]
    return "" if mark else None, line


def _cues(captions: str) -> Iterator[str]:
    """Each cue's text."""
    bodies = CUE_TIMING.split(captions.replace("\r\n", "\n").replace("\r", "\n"))[1:]
    for index, body in enumerate(bodies, start=1):
        *paragraphs, last = re.split(r"\n[ \t]*\n", body[1:] if body.startswith("\n \n") else body)
        if index == len(bodies):
            paragraphs.append(last)
        elif not paragraphs:  # With no empty line, only a bare number is the next cue's.
            paragraphs.append(re.sub(r"\n\d+\s*$", "", last))
        said = (
            text for n, text in enumerate(paragraphs) if not (n and _NO_CUE.match(text.strip()))
        )
        yield "\n".join(said)


def _plain(line: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", line)).replace("\\N", " ").split())
