"""The writer's own logic, round a model that says the first sentences of what it reads."""

import pytest
from tokenizers import Tokenizer

from consum_core.settings import Settings
from consum_core.text.sentences import split_sentences
from consum_core.wire.internal import GenerateTask
from consum_services.generator.fitting.length import default_words
from consum_services.generator.writer.composing import fitted
from consum_services.generator.writer.generator import Writer
from consum_services.generator.writer.reading import windows
from consum_services.runtime.models.loader import Runtime


def minutes(count, first=0):
    return [
        f"Clerk {n} filed form {n + 1000} in room {n + 2000}." for n in range(first, first + count)
    ]


class Echo:
    window = 200

    def __init__(self, tokenizer):
        self.tokenizer, self.read = tokenizer, []

    def write(self, source, orders, max_tokens, seed=0, is_shown=False):
        self.read.append(text := self.tokenizer.decode(source))
        return [[[s.text for s in split_sentences(text)][:2]] for _ in orders]


@pytest.fixture
def tokenizer(tiny_settings):
    return Tokenizer.from_file(f"{tiny_settings['bart_model']}/tokenizer.json")


@pytest.fixture
def generate(tokenizer, monkeypatch):
    monkeypatch.setattr(Writer, "_model", model := Echo(tokenizer))
    monkeypatch.setenv("CONSUM_WRITER_MAX_SOURCE_WORDS", "1000")

    def run(*documents, **asked):
        task = GenerateTask(generator="writer", num_candidates=2, num_references=0, **asked)
        return Writer("writer", Runtime(Settings())).generate(task.about(documents, True))

    run.read = model.read
    return run


def test_windows_hold_every_token_once_however_long_a_line(tokenizer):
    lines = [" ".join(minutes(40)), "x" * 900, *minutes(9)]
    filled = windows(tokenizer, lines, 100)
    assert max(map(len, filled)) <= 100
    assert "".join(map(tokenizer.decode, filled)).replace("\n", "") == "".join(lines)


def test_a_long_source_is_read_whole_and_then_summarized_from_the_notes_that_passed(generate):
    document = "\n\n".join(minutes(100))
    first = generate(document)
    assert (first.candidates, first.coverage) == ([], 1)
    assert all(any(line in read for read in generate.read) for line in minutes(100))
    second = generate(document, notes=first.notes[1:], words=16)
    assert first.notes[0] not in second.candidates[0]
    assert second.candidates[0].startswith(first.notes[1])


def test_past_the_budget_coverage_is_the_share_that_was_read(generate):
    pool = generate("\n\n".join(minutes(400)))
    read = sum(line in "".join(generate.read) for line in minutes(400))
    assert pool.coverage == pytest.approx(read / 400) and read < 130


def test_every_document_is_represented(generate):
    documents = [" ".join(minutes(3, first)) for first in (0, 10, 20)]
    [summary, *_] = generate(*documents, words=24, format="bullets").candidates
    assert summary.splitlines() == [f"- {minutes(1, first)[0]}" for first in (0, 10, 20)]


@pytest.mark.parametrize(("words", "cap", "kept"), [(16, None, 2), (40, None, 5), (40, 20, 2)])
def test_a_summary_is_cut_or_filled_to_its_length(words, cap, kept):
    own = minutes(3)
    assert fitted(own, [own[0], *minutes(9, 3)], words, cap) == minutes(kept)


def test_the_default_length_follows_the_source():
    assert [default_words(words, 1) for words in (90, 700, 40_000)] == [30, 72, 220]
