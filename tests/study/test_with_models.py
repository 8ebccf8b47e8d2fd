"""The shipped adapter on the real bart-base."""

from contextlib import closing

import pytest
from tests.batch.files import write_jsonl
from tests.study.samples import rows

import consum
from consum.batch import Source
from consum_lab.probes import has_numeral_phrase, numerals, spliced
from consum_lab.study import Plan, Study, probes
from consum_services.generator.controllable.settings import BART_BASE
from consum_services.runtime.models import syntax
from consum_services.runtime.models.checkpoint import Checkpoint


def test_only_numerals_become_the_special_token():
    tokenizer = Checkpoint(BART_BASE).tokenizer()
    parsed = syntax.parse("The <mask> cost two million pounds in 2019.", "")
    ids = spliced(parsed, numerals(parsed), tokenizer, "<mask>")
    assert ids.count(tokenizer.token_to_id("<mask>")) == 2
    assert tokenizer.decode(ids) == "The <mask> cost pounds in."


def test_a_numeral_phrase_needs_its_preposition():
    assert has_numeral_phrase(syntax.parse("The ferry sank after three storms.", ""))
    assert not has_numeral_phrase(syntax.parse("Three ferries sank after the storm.", ""))


def test_a_short_study(real_client, tmp_path):
    war = {"summary": "The Second World War ended in 1945.", "document": "It opened in 1987."}
    source = Source(write_jsonl(tmp_path / "input.jsonl", [war | {"id": "war"}, *rows()]))

    def run(metrics):
        plan = Plan(2, ["replace-3"], metrics, probe_documents=1, filter=None)
        with closing(Study(real_client, source, tmp_path / "run", plan)) as study:
            assert study.measure() == 0
            return study.results()

    with pytest.raises(consum.InvalidRequest, match="suport is not one of"):
        run(["suport"])
    assert (tmp_path / "run" / "store-0-of-1.jsonl").read_text() == ""
    results = run(["support", "rouge1"])
    upper, replaced = results.documents["Leeds"].values()
    assert replaced.case.swaps_in(replaced.text)
    assert replaced.scores["support"].verdict == "unsupported"
    assert replaced.scores["rouge1"].score < upper.scores["rouge1"].score
    assert results.probes[probes.REFILL]["war"]["restored"]
    hidden = results.probes[probes.HIDE]["war"]
    assert (hidden["hidden"], "1987" in hidden["after"]) == (1, False)
    assert probes.section(results).table[1][1] == "100.0% of 1"
