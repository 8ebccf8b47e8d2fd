"""One fixed piece of work for each signature. Models are tiny and seeded, where they can be."""

import json
import zlib
from contextlib import ExitStack
from functools import cached_property, partial

import torch
from safetensors.torch import save_file
from tests import tiny_models
from tests.llm_servers import completion, scripted_llm
from tests.servers import require_english
from tokenizers import Tokenizer
from transformers import BartForConditionalGeneration, BertForMaskedLM

import consum
from consum._wiring import new_runtime
from consum_lab.probes import Probes
from consum_lab.study.references import parser_signature, read_reference

DOCUMENT = (
    "The Quillby ferry will stop running on 3 March. Engineers found cracks in its hull last week. "
    "Odile Farrant, who runs the harbour, said that repairs would cost £40,000.\n\n"
    "A bus will replace the ferry until June. It takes 25 minutes longer. She said that tickets "
    "stay valid on the bus. The council has not decided whether to buy a new boat."
)
SUMMARIES = [
    "Engineers found cracks in the Quillby ferry's hull. A bus will replace the ferry.",
    "The ferry will stop on 9 March, and Farrant said that repairs would cost £90,000.",
    "- A helicopter will replace the ferry.\n- Tickets stay valid.",
]
REFERENCES = ["The ferry stops in March, as its hull is cracked.", "A bus runs until June."]


class Bench(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._clients = {}

    def client(self, **settings):
        key = json.dumps(settings)
        if key not in self._clients:
            self._clients[key] = self.enter_context(consum.Client("", **self.settings | settings))
        return self._clients[key]

    @cached_property
    def llm_url(self):
        llm = self.enter_context(scripted_llm())
        llm.answer = _answer_that_follows_the_request
        return llm.url

    @cached_property
    def probes(self):
        """On bart-base, since the tiny tokenizer has no mask token."""
        return Probes(new_runtime({"device": "cpu", "precision": "float32"}))

    @cached_property
    def settings(self):
        bart = _save_bart(self._folder / "bart")
        nli = tiny_models.save_deberta(self._folder / "nli")
        study = tiny_models.save_study_models(self._folder)
        _favour_the_ferry(study["cloze_mlm_model"])
        return study | {
            "profile": "quick",
            "generator": "bart",
            "device": "cpu",
            "precision": "float32",
            "bart_model": bart,
            "nli_model": nli,
            "support_model": nli,
            "bertscore_model": study["arc_nli_retrieval_model"],
            "support_adapter": tiny_models.save_lora(self._folder / "checker", "checker", nli),
            "writer_model": bart,
            "writer_adapter": tiny_models.save_lora(self._folder / "writer", "writer", bart),
            "controllable_model": bart,
            "controllable_adapter": _save_adapter(self._folder / "adapter"),
        }


def _save_bart(folder):
    """It ends some sentences, or the generators would discard all that it writes."""
    tiny_models.save_bart(folder)
    model = BartForConditionalGeneration.from_pretrained(folder)
    stop = Tokenizer.from_file(str(folder / "tokenizer.json")).token_to_id(".")
    model.final_logits_bias[0, stop] = 5
    model.save_pretrained(folder)
    return str(folder)


def _favour_the_ferry(folder):
    """So that the masked model restores some facts in part, and not all scores are 0."""
    model = BertForMaskedLM.from_pretrained(folder)
    ids = (
        Tokenizer.from_file(f"{folder}/tokenizer.json")
        .encode(" ferry", add_special_tokens=False)
        .ids
    )
    model.cls.predictions.bias.data[ids] = 20
    model.save_pretrained(folder)


def _save_adapter(folder):
    folder.mkdir()
    torch.manual_seed(0)
    layer = "base_model.model.model.decoder.layers.0.encoder_attn.v_proj"
    shapes = {f"{layer}.lora_A.weight": (2, 32), f"{layer}.lora_B.weight": (32, 2)}
    tensors = {name: torch.randn(shape) / 4 for name, shape in shapes.items()}
    save_file(tensors, folder / "adapter_model.safetensors")
    (folder / "adapter_config.json").write_text(json.dumps({"r": 2, "lora_alpha": 4}))
    card = {"base_model": "any/bart", "recipe": {}, "precision": "float32", "data": "", "pairs": 0}
    (folder / "consum.json").write_text(json.dumps(card))
    return folder


def _answer_that_follows_the_request(body):
    """So that another prompt or another way to sample gives another result."""
    number = zlib.crc32(json.dumps(body, sort_keys=True).encode())
    rows = range(number, number + body.get("n", 1))
    if body["max_tokens"] <= 16:
        return completion(*(str(1 + row * 7919 % 104729 % 5) for row in rows))
    return completion(*(f"The ferry {row % 10**6} will stop." for row in rows))


def metric(name, bench, llm=False, parses=False):
    if parses:
        require_english()
    client = bench.client(llm_url=bench.llm_url) if llm else bench.client()
    reply = client.score(SUMMARIES, document=DOCUMENT, references=REFERENCES, metrics=[name])
    results = [row[name] for row in reply.results]
    return results[0].signature, [
        [result.score, result.verdict, [[c.span, c.score, c.verdict] for c in result.claims or []]]
        for result in results
    ]


def generator(name, bench, settings=None, **options):
    """The candidates, and through their ROUGE the pseudo-references."""
    if name == "controllable":
        require_english()
    settings = {"llm_url": bench.llm_url} if name == "llm" else settings or {}
    request = {"num_references": 4, "utility": "rouge1", "on_unsupported": "ignore"} | options
    reply = bench.client(**settings).summarize(DOCUMENT, generator=name, **request)
    return reply.signature.split(" + ")[1], [[c.text, c.consensus] for c in reply.candidates]


def selection(bench, references=REFERENCES):
    request = {"candidates": SUMMARIES, "references": references, "on_unsupported": "ignore"}
    reply = bench.client().summarize(DOCUMENT, consistency="fenice", **request)
    scores = [[c.consistency, c.consensus, c.final, c.estimated] for c in reply.candidates]
    return reply.signature, [reply.selected, scores]


def completeness(bench):
    """At this threshold every key point counts, as the tiny writer's would all fail."""
    client = bench.client(support_threshold=1e-9)

    def scored(summaries):
        reply = client.score(summaries, document=DOCUMENT, metrics=["completeness"])
        return [row["completeness"] for row in reply.results]

    points = [point.text for point in scored([DOCUMENT])[0].points]
    results = scored([DOCUMENT, *points, *(point.replace(".", " ") for point in points)])
    return results[0].signature, [[r.score, [p.text for p in r.points]] for r in results]


def untrained_support(bench):
    reply = bench.client(support_adapter=None).score(SUMMARIES, document=DOCUMENT)
    return reply.results[0]["support"].signature, [row["support"].score for row in reply.results]


def probe(name, text, bench):
    require_english()
    found, signature = getattr(bench.probes, name)(text)
    return signature, found


def study_reference(_):
    require_english()
    return parser_signature(), read_reference(SUMMARIES[1]).model_dump()


_METRICS = """support fenice fizz menli menli_em menli_cm menli_sm rouge1 rouge2 rougeL rougeLsum
bertscore mnli-doc summac-zs anli-deberta flan-judge""".split()
_PARSING_METRICS = "arc-nli cloze-mlm qa-f1 qa-nli".split()
_AS_IN_PAPER = {"published_decoding": True, "candidate_decoding": "diverse_beam"}
_CONTROLS = {"keywords": ["ferry", "hull"], "template": "VERB ( NOUN PUNCT )"}
_MANY_REFERENCES = [f"The ferry stops for {days} days." for days in range(2, 42)]

CASES = {
    **{name: partial(metric, name) for name in _METRICS},
    **{name: partial(metric, name, parses=True) for name in _PARSING_METRICS},
    "fizz-with-llm": partial(metric, "fizz", llm=True),
    "llm-judge": partial(metric, "flan-judge", llm=True),
    **{name: partial(generator, name) for name in ("writer", "bart", "bart_beam", "llm")},
    "completeness": completeness,
    "support-untrained": untrained_support,
    "bart-as-in-paper": partial(generator, "bart", settings=_AS_IN_PAPER),
    "controllable": partial(generator, "controllable", controls=_CONTROLS),
    "consum": selection,
    "adaptive": partial(selection, references=_MANY_REFERENCES),
    "refill": partial(probe, "refill", SUMMARIES[1]),
    "hide": partial(probe, "hide", DOCUMENT),
    "study": study_reference,
}
"""By name. Each takes a `Bench`, and gives a signature and the values that it stands for."""
