"""The shipped adapter on the real bart-base."""

import json
import re

import pytest
from tests.samples import ARTICLE, NOTICE
from tests.servers import require_english, run_consum

import consum
from consum_core.settings import Settings
from consum_core.settings.checkpoints import name_of
from consum_core.wire.controls import Controls, lacking
from consum_core.wire.internal import GenerateTask
from consum_services.generator.controllable.adapter import SHIPPED
from consum_services.generator.controllable.generator import Controllable
from consum_services.generator.controllable.keywords import text_around
from consum_services.generator.controllable.settings import BART_BASE
from consum_services.generator.controllable.source import SourceFormat
from consum_services.generator.settings import BART
from consum_services.runtime.models import syntax
from consum_services.runtime.models.loader import Runtime

SHORT = "VERB ( NOUN ( DET ) AUX PUNCT )"
LONG = (
    "VERB ( NOUN ( DET ADJ ADP ( PROPN ) ) AUX NOUN ( ADJ ADP ( NOUN ( DET ) ) ) "
    "VERB ( SCONJ NOUN ( DET ) NOUN ( DET ADJ ADP ( NUM ) ) ) PUNCT )"
)


@pytest.fixture(scope="module")
def generator():
    return Controllable("controllable", Runtime(Settings()))


def generate(generator, document=ARTICLE, references=0, **controls):
    sizes = {"num_candidates": 4, "num_references": references}
    task = GenerateTask(generator="", document=document, controls=Controls(**controls), **sizes)
    return generator.generate(task)


def test_the_shipped_adapter_is_small_and_names_its_base():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 10_000_000
    config = json.loads((SHIPPED / "adapter_config.json").read_text())
    assert config["base_model_name_or_path"] == name_of(BART_BASE)


def test_keywords_are_used_checked_and_reported(real_client):
    keywords = ["Marrowby", "1,400", "homes", "giraffes"]
    response = real_client.summarize(ARTICLE, controls={"keywords": keywords})
    assert lacking(response.summary, keywords) == response.controls.missing_keywords == []
    assert response.controls.absent_keywords == ["giraffes"]
    assert response.status == "unsupported"
    assert [c.controls.keyword_inclusion for c in response.candidates] == [1] * len(
        response.candidates
    )


def test_with_no_controls_it_picks_keywords(real_client):
    response = real_client.summarize(ARTICLE, generator="controllable")
    assert "barrier" in response.controls.keywords
    assert "barrier" in response.summary
    assert (len(response.candidates), response.controls.template) == (4, None)


def test_an_exemplar_becomes_a_template_on_the_command_line(real_server):
    require_english()
    options = ["--exemplar", "Leeds has closed two small libraries.", "--keywords", "1,400, homes"]
    done = run_consum("summarize", "-", "--url", real_server.url, *options, stdin=ARTICLE)
    assert "Keywords: 1,400, homes\n" in done.stdout
    assert "Template: VERB ( PROPN AUX NOUN ( NUM ADJ ) PUNCT )\nSimilarity to it: " in done.stdout


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"controls": {"template": "VERB ( NOUN"}}, "controls.template"),
        ({"controls": {"template": SHORT, "exemplar": "It ran."}}, "controls"),
        ({"controls": {"keywords": ["ferry", " "]}}, "controls.keywords.1"),
        ({"controls": {"keyword": ["ferry"]}}, "controls.keyword"),
        ({"controls": {}, "generator": "bart"}, "controls"),
        ({"controls": {}, "candidates": ["A ferry."]}, "controls"),
    ],
)
def test_bad_controls_are_refused(tiny_server, fields, field):
    response = tiny_server.post("/summarize", document=NOTICE, **fields)
    assert (response.status_code, response.json()["field"]) == (422, field)


def test_a_template_steers_the_length(generator):
    short, long = (
        generate(generator, keywords=["barrier"], template=template).candidates[0]
        for template in (SHORT, LONG)
    )
    assert len(short.split()) + 5 < len(long.split())


def test_boosting_follows_a_template_more_closely(generator):
    require_english()

    def similarity(boost):
        pool = generate(generator, keywords=["barrier", "homes"], template=LONG, boost=boost)
        return pool.steering.similarities[pool.candidates[0]]

    assert similarity(boost=True) > similarity(boost=False) + 0.1


def test_boosting_gets_in_what_the_model_alone_leaves_out(generator):
    keywords = "Farrant quay gale kitchen Lenn gauge operators authority pounds Tuesday".split()
    alone, boosted = (
        generate(generator, keywords=keywords, template=SHORT, boost=boost).candidates[0]
        for boost in (False, True)
    )
    assert len(lacking(boosted, keywords)) < len(lacking(alone, keywords))


def test_without_spacy_only_an_exemplar_is_refused(generator, monkeypatch):
    monkeypatch.setattr(syntax, "find_spec", lambda _: None)
    pool = generate(generator, NOTICE, references=2, keywords=["ferry"], template=SHORT)
    assert "ferry" in pool.candidates[0]
    assert (len(pool.references), pool.steering.similarities) == (2, {})
    with pytest.raises(consum.Unavailable, match="spacy download en_core_web_sm"):
        generate(generator, NOTICE, exemplar="It ran.")


def test_a_keyword_can_not_end_its_field(generator):
    form = SourceFormat(generator.engine.tokenizer)
    ids = form.controls(["</s>", "<s>"], "")
    assert (ids.count(form.start), ids.count(form.end)) == (1, 2)


def test_a_keyword_deep_in_a_long_document_is_read(generator):
    filler = " ".join(f"Gate {n} of the barrier was tested against the tide." for n in range(300))
    document = f"{filler} I saw one otter? {filler.replace('Gate', 'Pump')}"
    tokenizer = generator.engine.tokenizer
    assert "otter" not in text_around([], tokenizer, document, 400)[0]
    text, kept = text_around(["otter"], tokenizer, document, 400)
    assert 0 < kept <= len(text) / len(document)
    assert "otter" in text
    assert len(tokenizer.encode(text)) <= 400


def test_no_keyword_is_lost_in_making_room_for_the_others(generator):
    keywords = sorted(set(re.findall(r"\b[A-Z][a-z]{4,}", ARTICLE)))
    text, _ = text_around(keywords, generator.engine.tokenizer, ARTICLE, 200)
    assert lacking(text, keywords) == []
    assert len(generator.engine.tokenizer.encode(text)) <= 200


def test_the_parser_keeps_no_word_of_a_request(generator):
    require_english()
    for word in ("Zqorvath", "Blimquist"):
        pool = generate(generator, NOTICE, exemplar=f"{word} has closed two small libraries.")
        assert pool.steering.template.startswith("VERB (")
        assert word not in syntax.english("A test", forgetful=True).vocab.strings


def test_an_adapter_for_another_model_is_refused():
    settings = Settings(controllable_model=BART)
    with pytest.raises(consum.Unavailable, match="is for facebook/bart-base"):
        Controllable("controllable", Runtime(settings)).signature()
