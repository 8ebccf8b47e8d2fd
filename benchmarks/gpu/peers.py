"""The same work on stock transformers, with the same weights, texts and output lengths."""

import time

import torch
import transformers

from consum_core.text.sentences import split_sentences
from consum_services.consistency.fenice.metric import DOCUMENT_TOKENS, WINDOW_SENTENCES

_BATCH_TOKENS = 16384


def seconds(work, *arguments):
    """All work here ends with its results on the host, so the device has finished."""
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


class Stock:
    def __init__(self, settings, precision, classifier=None):
        def load(auto, folder):
            model = auto.from_pretrained(folder, dtype=getattr(torch, precision))
            return transformers.AutoTokenizer.from_pretrained(folder), model.to(self._device)

        self._device = settings["device"]
        classifier = classifier or transformers.AutoModelForSequenceClassification
        self._bart = load(transformers.AutoModelForSeq2SeqLM, settings["bart_model"])
        self._nli = load(classifier, settings["nli_model"])

    def generate(self, case):
        """Plain beams stand in for diverse ones, which transformers 5 lacks, and for the
        writer's several searches. They cost less."""
        if not case.generated:
            return
        tokenizer, model = self._bart
        options = {"truncation": True, "max_length": 1024, "return_tensors": "pt"}
        inputs = tokenizer(case.body["document"], **options).to(self._device)
        lengths = {"min_length": case.longest, "max_length": case.longest}
        beams, samples = case.task.num_candidates, case.task.num_references
        sampling = {"do_sample": True, "num_beams": 1, "top_k": 50, "epsilon_cutoff": 0.1}
        for count, search in ((beams, {"num_beams": beams}), (samples, sampling)):
            if count:
                output = model.generate(**inputs, **lengths, **search, num_return_sequences=count)
                tokenizer.batch_decode(output)

    @torch.inference_mode()
    def judge(self, pairs, batch_tokens=_BATCH_TOKENS):
        """In batches sorted by length."""
        tokenizer, model = self._nli
        encoded = tokenizer(list(pairs), truncation=True, max_length=DOCUMENT_TOKENS).input_ids
        left, outputs = sorted(encoded, key=len, reverse=True), []
        while left:
            size = max(1, batch_tokens // len(left[0]))
            batch, left = (
                tokenizer.pad({"input_ids": left[:size]}, return_tensors="pt"),
                left[size:],
            )
            outputs.append(model(**batch.to(self._device)).logits.softmax(dim=1))
        return torch.cat(outputs).tolist()

    def as_the_authors_do(self, case):
        self.generate(case)
        self.judge(fenice_pairs(case))
        for pair in menli_pairs(case):
            self.judge([pair])

    def published(self, case):
        self.generate(case)
        self.judge(fenice_pairs(case) + menli_pairs(case))

    def as_recorded(self, *cases):
        """Only the pairs that ConSUM chose to judge, all at once."""
        for case in cases:
            self.generate(case)
        self.judge([pair for case in cases for pair in case.pairs])


def menli_pairs(case):
    return [(text, other) for text in case.pool.candidates for other in case.pool.references]


def fenice_pairs(case):
    """With sentences for claims. As published, a claim of several candidates is judged for each."""
    document = case.body["document"]
    premises = sentences = [sentence.text for sentence in split_sentences(document)]
    if len(sentences) > WINDOW_SENTENCES:
        starts = range(len(sentences) - WINDOW_SENTENCES + 1)
        windows = [" ".join(sentences[start : start + WINDOW_SENTENCES]) for start in starts]
        premises = [*sentences, *windows, document]
    claims = [claim.text for text in case.pool.candidates for claim in split_sentences(text)]
    return [(premise, claim) for claim in claims for premise in premises]
