"""The peers' side of each benchmark. Reads one job as JSON on stdin and prints its result.

It imports nothing of ConSUM, so it also runs in the peers' own environment (`make peers`).
"""

import json
import resource
import sys
import time
from pathlib import Path

import torch
import transformers

BART = "facebook/bart-large-cnn"
EPSILON = 0.1


def timed(work):
    start = time.perf_counter()
    output = work()
    return {"seconds": time.perf_counter() - start, "output": output}


def transformers_bart(articles, beams=0, groups=1, samples=0):
    tokenizer = transformers.AutoTokenizer.from_pretrained(BART)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(BART, dtype=torch.float32)
    diverse = {"num_beam_groups": groups, "diversity_penalty": 1.0} if groups > 1 else {}
    searches = []
    if beams:
        searches.append({"num_beams": beams, "num_return_sequences": groups, **diverse})
    if samples:
        sampling = {"do_sample": True, "top_k": 50, "epsilon_cutoff": EPSILON}
        searches.append({"num_beams": 1, "num_return_sequences": samples, **sampling})

    def generate(article):
        inputs = tokenizer(article, truncation=True, max_length=1024, return_tensors="pt")
        return [row for search in searches for row in model.generate(**inputs, **search).tolist()]

    torch.manual_seed(0)
    model.generate(**tokenizer("Warm up.", return_tensors="pt"), min_length=0, max_length=8)
    return [timed(lambda article=article: generate(article)) for article in articles]


def ctranslate2_bart(articles, folder, samples=0, precision="float32"):
    """With no samples, the checkpoint's own beam search."""
    import ctranslate2

    if not Path(folder).exists():
        ctranslate2.converters.TransformersConverter(BART).convert(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(BART)
    translator = ctranslate2.Translator(
        folder, compute_type=precision, intra_threads=torch.get_num_threads()
    )

    # CTranslate2 has no epsilon sampling; top-k is its nearest.
    sampling = {"beam_size": 1, "num_hypotheses": samples, "sampling_topk": 50}
    search = sampling if samples else {"beam_size": 4, "length_penalty": 2.0}

    def generate(article, max_length=141):
        ids = tokenizer(article, truncation=True, max_length=1024).input_ids
        [result] = translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(ids)],
            **search,
            no_repeat_ngram_size=3,
            min_decoding_length=min(55, max_length),
            max_decoding_length=max_length,
        )
        return [tokenizer.convert_tokens_to_ids(row) for row in result.hypotheses]

    ctranslate2.set_random_seed(0)
    generate("Warm up.", max_length=8)
    return [timed(lambda article=article: generate(article)) for article in articles]


def nli(model_name, pairs, batch_sizes, onnx_file=None, int8=False):
    """Times each batch size on pairs sorted by length, through ONNX Runtime if given a file."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(model_name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        model_name, dtype=torch.float32
    )

    def encode(batch):
        encoded = tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")
        return {name: encoded[name] for name in ("input_ids", "attention_mask")}

    def stock(inputs):
        return model(**inputs).logits

    forward = onnx_forward(model, encode(pairs[:2]), onnx_file, int8) if onnx_file else stock
    pairs = sorted(pairs, key=lambda pair: len(tokenizer(*pair).input_ids))

    def judge(size):
        for start in range(0, len(pairs), size):
            forward(encode(pairs[start : start + size]))

    with torch.inference_mode():
        forward(encode(pairs[:2]))
        return [timed(lambda size=size: judge(size)) for size in batch_sizes]


def onnx_forward(model, example, file, int8):
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    if not Path(file).exists():
        axes = {name: {0: "batch", 1: "tokens"} for name in example}
        torch.onnx.export(
            model, (example,), file, input_names=list(example), dynamic_axes=axes, dynamo=False
        )
    if int8:
        wide, file = file, f"{file}.int8"
        if not Path(file).exists():
            quantize_dynamic(wide, file, op_types_to_quantize=["MatMul"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file, options)
    return lambda inputs: session.run(None, {name: ids.numpy() for name, ids in inputs.items()})


if __name__ == "__main__":
    job = json.load(sys.stdin)
    jobs = {work.__name__: work for work in (transformers_bart, ctranslate2_bart, nli)}
    runs = jobs[job.pop("name")](**job)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(json.dumps({"runs": runs, "peak_gb": peak_gb, "transformers": transformers.__version__}))
