"""Times the GPU targets through the HTTP API, against transformers on the same device.

`prepare` records what the real weights do. `run` replays that over the real architectures with
random weights, uncached, with every row decoded to the longest real output. The peer stands one
plain beam search in for diverse ones and for the writer's, and reads a claim's passages anew for
each claim. In `published` it judges every pair; the authors' call pattern does so in float32, with
MENLI's pairs one at a time. Run it from the checkout, with pytest installed.

The targets, for one H100 and a CNN/DM article:

  published     16 candidates, 64 references, exact MENLI and FENICE: 1.0 s, which is
                60x the authors' call pattern and 7x batched transformers
  full          one request, with the writer and the checker: 0.35 s
  full_load     16 at a time: 8 articles a second
  score         one summary: 15 ms
  score_load    16 at a time: 300 summaries a second

`nli` times the NLI engine, and `flashdeberta` compares it with that package, once installed.
"""

import argparse
import gc
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import get_args

# Both are read when the libraries are imported.
os.environ["USE_HUB_KERNELS"] = "0"
os.environ["TRITON_INTERPRET"] = str(int(sys.argv[1:2] == ["tiny"]))

import torch
import transformers

from benchmarks import common
from benchmarks.gpu import checks, rows
from benchmarks.gpu.cases import MODELS, read_cases
from benchmarks.gpu.prepare import prepare
from benchmarks.gpu.random_models import save_random_models, with_adapters
from consum_core.settings.serving import Precision


def run(prepared, names, clients=16, rounds=3, **settings):
    device = settings["device"]
    name = torch.cuda.get_device_name() if device == "cuda" else "No GPU"
    print(f"{name}, {settings['precision']}, torch {torch.__version__}, ", end="")
    common.print_hardware()
    print("Random weights. Texts, lengths and decisions are replayed from the recorded ones.")
    cases = read_cases(prepared, "published")
    with tempfile.TemporaryDirectory() as folder:
        settings |= save_random_models(prepared, Path(folder), device)
        checks.check_samples_differ(cases[0], settings)
        if settings["gpu_fast_paths"]:
            checks.check_fast_paths(cases, settings)
        table = rows.Rows(prepared, settings, clients, rounds)
        for name in names:
            gc.collect()
            torch.cuda.empty_cache()
            getattr(table, name)()


def tiny(plain):
    from tests import samples, tiny_models

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = {
            "bart_model": tiny_models.save_bart(folder / "bart"),
            "nli_model": tiny_models.save_deberta(folder / "nli"),
        }
        prepare([samples.ARTICLE[:300]], folder, (2, 3), **with_adapters(models, folder))
        # Triton's interpreter takes milliseconds for each head of each layer, and has no bfloat16.
        for model in MODELS:
            file = folder / model / "config.json"
            sizes = r'("(decoder_layers|\w+_attention_heads)": )\d+'
            file.write_text(re.sub(sizes, r"\g<1>1", file.read_text()))
        precision = "float32" if plain else "float16"
        settings = {"device": "cpu", "precision": precision, "decoding_cache_bytes": 10**7}
        run(folder, rows.NAMES, clients=2, rounds=1, gpu_fast_paths=not plain, **settings)


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.gpu",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True)
    preparing = commands.add_parser(
        "prepare",
        parents=[common.argument_parser(None, count=3)],
        add_help=False,
        help="record what the real weights do",
    )
    preparing.add_argument("file", type=Path, help="to write, such as inputs.tar.xz")
    running = commands.add_parser("run", help="time rows on a GPU, with no model hub")
    running.add_argument("file", type=Path, help="as `prepare` wrote it")
    running.add_argument("rows", nargs="+", choices=[*rows.NAMES, "flashdeberta"])
    running.add_argument("--precision", default="bfloat16", choices=get_args(Precision))
    trying = commands.add_parser("tiny", help="prepare and run all rows on a CPU, to try this")
    for command in (running, trying):
        command.add_argument("--plain", action="store_true", help="without the fast paths")
    given = parser.parse_args()

    transformers.logging.disable_progress_bar()
    if given.command == "prepare":
        with tempfile.TemporaryDirectory() as folder:
            prepare(common.read_articles(given), Path(folder))
            shutil.move(shutil.make_archive(folder, "xztar", folder), given.file)
    elif given.command == "tiny":
        tiny(given.plain)
    elif not torch.cuda.is_available():
        parser.error("torch finds no GPU")
    else:
        settings = {"precision": given.precision, "gpu_fast_paths": not given.plain}
        with tempfile.TemporaryDirectory() as folder:
            shutil.unpack_archive(given.file, folder, "xztar", filter="data")
            run(Path(folder), given.rows, device="cuda", **settings)


if __name__ == "__main__":
    main()
