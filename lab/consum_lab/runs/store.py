"""Generated texts and their scores, kept so that no model does the same work twice.

A measurement belongs to one row of input and has a name. It is stored as soon as it is made.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from consum.batch.journal import Agreement, Conflict, Format, Journal, Line, read_lines
from consum.batch.records import Record, Shard, digest
from consum_core.wire.api import MetricResult
from consum_core.wire.signature import Signature

FORMAT = Format("consum-store", 1)
"""docs/evaluation.md describes it. Every later release must read it."""


class Texts(NamedTuple):
    texts: list[str]
    seconds: float
    coverage: float = 1.0


class Score(NamedTuple):
    score: float | None
    """None where the metric found nothing to score."""
    seconds: float
    """This text's share of its request."""
    verdict: str | None = None
    truncated: bool = False

    @classmethod
    def of(cls, result: MetricResult, seconds: float) -> "Score":
        return cls(result.score, round(seconds, 6), result.verdict, result.truncated)


@dataclass
class _Item:
    input: str
    texts: dict[tuple[str, str], Texts] = field(default_factory=dict)
    """By the measurement's name and its variant's digest."""
    values: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, dict[str, Score]] = field(default_factory=dict)
    """By the measurement's name, then the text's digest."""


class Store:
    """Reads every shard's file in the folder, and writes only that of `shard`, if there is one."""

    def __init__(self, folder: Path, shard: Shard | None) -> None:
        self._folder = folder
        self._items: dict[str, _Item] = {}
        self._agreement = Agreement(folder)
        self._adding = threading.Lock()
        self.signatures: dict[str, Signature] = {}
        self._journal = shard and Journal(
            folder / f"store-{shard.index}-of-{shard.count}.jsonl", FORMAT
        )
        try:
            for path in sorted(folder.glob("store-*.jsonl")):
                for _, line in read_lines(path, FORMAT):
                    self._take(line)
            if self._journal:
                self._journal.resume()
        except BaseException:
            self.close()
            raise

    def texts(self, record: Record, name: str, variant: Line | None = None) -> Texts | None:
        return self._item(record.key, record.digest).texts.get((name, digest(variant)))

    def value(self, record: Record, name: str) -> Any:
        """None if it is not stored."""
        return self._item(record.key, record.digest).values.get(name)

    def scores(self, record: Record, name: str, texts: list[str]) -> dict[str, Score]:
        """Those that are stored, by text."""
        stored = self._item(record.key, record.digest).scores.get(name, {})
        return {text: score for text in texts if (score := stored.get(digest(text)))}

    def add_texts(self, record: Record, name: str, texts: Texts, **about: Any) -> None:
        """`about` are the `signature`, the `options` that all requests of this name have, and any
        `variant`: the options that this one has beside them."""
        self._add(record, name, about | texts._asdict())

    def add_value(self, record: Record, name: str, value: object, **about: Any) -> None:
        self._add(record, name, about | {"value": value})

    def add_scores(
        self, record: Record, name: str, scores: Mapping[str, Score], **about: Any
    ) -> None:
        by_digest = {digest(text): score._asdict() for text, score in scores.items()}
        self._add(record, name, about | {"scores": by_digest})

    def expect(self, name: str, **about: object) -> None:
        """Refuses a `signature` or `options` other than those stored under this name."""
        if isinstance(signature := about.get("signature"), str):
            about["signature"] = Signature(signature).comparable()
        self._agreement.check({f"{kind} for {name}": value for kind, value in about.items()})

    def close(self) -> None:
        if self._journal:
            self._journal.close()

    def _add(self, record: Record, name: str, content: Line) -> None:
        assert self._journal, "This store was opened for reading."
        line = {"id": record.id, "input": record.digest, "name": name, **content}
        with self._adding:
            self._take(line)
            self._journal.append(line)

    def _take(self, line: Line) -> None:
        """Where runs with different shards both made a measurement, the first one read stands."""
        name, item = line["name"], self._item(str(line["id"]), line["input"])
        self.expect(name, options=line["options"], signature=line["signature"])
        self.signatures[name] = Signature(line["signature"])
        if "texts" in line:
            texts = Texts(*(line[key] for key in Texts._fields))
            item.texts.setdefault((name, digest(line.get("variant"))), texts)
        if "value" in line:
            item.values.setdefault(name, line["value"])
        for text, score in line.get("scores", {}).items():
            known = Score(*(score[key] for key in Score._fields))
            item.scores.setdefault(name, {}).setdefault(text, known)

    def _item(self, key: str, input: str) -> _Item:
        item = self._items.setdefault(key, _Item(input))
        if item.input != input:
            raise Conflict(self._folder, f"holds measurements of {key!r}, whose input changed")
        return item
