"""Checkpoints in the formats of some years ago."""

import shutil

import sentencepiece
import torch
import transformers
from safetensors.torch import load_file
from tests.samples import ARTICLE

from consum_core.settings import Settings
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.loader import Runtime


def test_weights_from_before_torch_could_map_them(tiny_settings, tmp_path):
    folder = shutil.copytree(tiny_settings["nli_model"], tmp_path / "old")
    tensors = load_file(folder / "model.safetensors")
    torch.save(tensors, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    (folder / "model.safetensors").unlink()

    def judged(model):
        engine = Runtime(Settings(nli_model=str(model))).nli("nli_model")
        return engine.judge([("It rained.", "It was wet.")], 512)

    assert judged(folder) == judged(tiny_settings["nli_model"])
    assert Checkpoint(str(folder)).weight_count == sum(t.numel() for t in tensors.values())


def test_a_tokenizer_that_is_only_a_sentencepiece_model(tmp_path):
    transformers.AlbertConfig().save_pretrained(tmp_path)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(ARTICLE.lower().split(". ")),
        model_prefix=tmp_path / "spiece",
        vocab_size=200,
        control_symbols=["[CLS]", "[SEP]", "[MASK]", "<pad>"],
        minloglevel=2,
        num_threads=1,
    )
    tokenizer = Checkpoint(str(tmp_path)).tokenizer()
    assert tokenizer.decode(tokenizer.encode("The harbour is shut.").ids) == "the harbour is shut."
