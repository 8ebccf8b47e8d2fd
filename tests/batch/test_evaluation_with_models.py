from contextlib import closing

import pytest
import transformers
from tests.batch.files import write_jsonl
from tests.llm_servers import scripted_llm
from tests.samples import ARTICLE, NOTICE, TRUE_SUMMARY

import consum
from consum.batch import Source
from consum_lab.evaluation import Clients, Evaluation, Plan


def evaluate(client, folder, **plan):
    source = write_jsonl(folder / "input.jsonl", [{"article": NOTICE, "highlights": TRUE_SUMMARY}])
    parts = Clients(client), Source(source), folder / "run", Plan(**plan)
    with closing(Evaluation(*parts)) as evaluation:
        departures = evaluation.departures()
        assert evaluation.measure().done == 1
        return departures, evaluation.results().articles[1].summaries


@pytest.fixture(scope="module")
def as_in_paper(tiny_settings):
    with consum.Client(**tiny_settings, published_decoding=True, sd_floor=0) as client:
        yield client


def test_rows_derived_from_the_store_are_what_the_server_selects(as_in_paper, tmp_path):
    rows = ["fenice-0.75", "fizz-0.25", "default", "mine:num_candidates=3,weight=0.1"]
    sizes = {"num_candidates": 6, "num_references": 4}
    departures, picks = evaluate(as_in_paper, tmp_path, rows=rows, columns=["R1"], **sizes)
    assert {"Pools", "bart", "fenice", "fizz", "menli"} <= {d.split(":")[0] for d in departures}
    for metric, weight in [("fenice", 0.75), ("fizz", 0.25), ("fizz", 1.0)]:
        for label, count in [("=Y", 0), ("eps", 4)]:
            request = {"consistency": metric, "weight": weight, "on_unsupported": "ignore"}
            served = as_in_paper.summarize(NOTICE, **request, **sizes | {"num_references": count})
            name = metric.upper() if weight < 1 else "MBR"
            assert picks[f"{name}-{weight} {label}"] == served.summary
    assert picks["default"] == as_in_paper.summarize(NOTICE).summary
    assert picks["mine"] == as_in_paper.summarize(NOTICE, num_candidates=3, weight=0.1).summary


@pytest.mark.parametrize("document", [NOTICE, ARTICLE * 3], ids=["short", "past the window"])
def test_bart_beam_is_what_transformers_generates(tiny_server, tiny_settings, document):
    model = transformers.BartForConditionalGeneration.from_pretrained(tiny_settings["bart_model"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_settings["bart_model"])
    inputs = tokenizer(document, truncation=True, max_length=1024, return_tensors="pt")
    [expected] = tokenizer.batch_decode(model.generate(inputs.input_ids), skip_special_tokens=True)
    with consum.Client(tiny_server.url) as client:
        reply = client.summarize(document, generator="bart_beam", num_candidates=1)
    assert [c.text.replace(" ", "") for c in reply.candidates] == [
        expected.strip().replace(" ", "")
    ]


def test_an_llm_writes_each_pool_once(tiny_settings, tmp_path):
    settings = {name: value for name, value in tiny_settings.items() if name != "generator"}
    with scripted_llm() as llm, consum.Client(**settings, llm_url=llm.url) as client:
        departures, picks = evaluate(client, tmp_path, rows=["paper"], columns=["R1"])
    completions = sum(body["n"] for body in llm.requests if "Quillby" in str(body))
    assert completions == 16 + 64
    assert picks["MBR-1.0 eps"].startswith("Ferry")
    assert any(line.startswith("llm: the paper has Meta-Llama") for line in departures)
