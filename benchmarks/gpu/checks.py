"""Each fast path against the plain one in float32, on the device that is about to be timed."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import torch

from consum_core.settings import Settings
from consum_services.generator.bart.settings import BartSettings
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.decoding.sampling import SamplingSearch, Truncation
from consum_services.runtime.decoding.search import ShortlistSearch
from consum_services.runtime.models.loader import Runtime


class Scripted(ShortlistSearch):
    """Takes the same tokens whatever the scores, forking as it goes, and keeps the top scores."""

    depth = 8

    def __init__(self, rules, width):
        self.width, self.seen = width, []
        self.running = [(rules.decoder_start_token_id,)]

    def advance(self, log_probs):
        self.choose(*log_probs.topk(self.depth))

    def choose(self, scores, tokens):
        self.seen.append(scores[scores.isfinite() | scores.isnan()].cpu())
        rows = range(min(2 * len(self.running), self.width))
        self.running = [(*self.running[row // 2], 10 + row * len(self.seen) % 97) for row in rows]


def decoder_scores(runtime, cases, width):
    """Of requests of several widths and lengths, decoded at the same time."""
    engine = runtime.configured(BartSettings).model("bart_model", DecodingEngine)
    engine.tokenizer.enable_truncation(engine.max_source_tokens)

    def decode(share):
        case = cases[share % len(cases)]
        rules = replace(engine.rules, max_length=max(4, case.longest // share))
        search = Scripted(rules, max(1, width // share))
        source = engine.tokenizer.encode(case.body["document"]).ids
        engine.decode(source, [search], rules, runtime.worker)
        return torch.cat(search.seen)

    with ThreadPoolExecutor() as threads:
        return torch.cat(list(threads.map(decode, (1, 2, 5))))


def nli_scores(runtime, cases, count):
    pairs = [pair for case in cases for pair in case.pairs][:count]
    pairs += [(cases[0].body["document"], pairs[0][1]), ("It rained.", "It was wet.")]
    judgements = runtime.nli("nli_model").judge(pairs, 4096)
    return torch.tensor([judgement.entailment for judgement in judgements])


def check_fast_paths(cases, settings):
    """Ends the program unless each is nearly as close to float32 as the plain path is."""
    size = cases[0].task.num_candidates + cases[0].task.num_references

    def outputs(**changes):
        runtime = Runtime(Settings(**settings | changes))
        return {
            "decoder": decoder_scores(runtime, cases, size),
            "NLI": nli_scores(runtime, cases, size),
        }

    exact = outputs(precision="float32", gpu_fast_paths=False)
    for precision in dict.fromkeys(["float32", settings["precision"]]):
        plain = exact if precision == "float32" else outputs(gpu_fast_paths=False)
        for name, fast in outputs(precision=precision, gpu_fast_paths=True).items():
            error, plain_error = ((x - exact[name]).abs().max() for x in (fast, plain[name]))
            spread = exact[name].max() - exact[name].min()
            print(
                f"{name}, {precision}: the fast path is off by {error:.2g} and the plain one by "
                f"{plain_error:.2g}, where outputs span {spread:.2g}"
            )
            if not error <= max(3 * plain_error, spread / 1000) < spread / 2:
                sys.exit("The fast path is wrong, or the outputs vary too little to tell.")


def check_samples_differ(case, settings):
    runtime = Runtime(Settings(**settings | {"gpu_fast_paths": False}))
    engine = runtime.configured(BartSettings).model("bart_model", DecodingEngine)
    rules = replace(engine.rules, min_length=20, max_length=20)
    search = SamplingSearch(rules, Truncation(top_k=50, epsilon=0.1), 0, range(16))
    source = engine.tokenizer.encode(case.body["document"][:300]).ids
    engine.decode(source, [search], rules, runtime.worker)
    print(f"{len(set(search.results))} of {search.width} samples differ")
    if len(set(search.results)) < search.width / 2:
        sys.exit("Equal samples are computed once, so the timings would flatter us.")
