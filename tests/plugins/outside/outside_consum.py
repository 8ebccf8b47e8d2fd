"""A generator with its own checkpoint, settings and default pool, as a user would write one."""

import torch
from transformers import AutoModelForSeq2SeqLM

from consum_core.internal import Pool
from consum_core.signature import signature
from consum_services.runtime.plugins import Generator
from consum_services.runtime.settings import GeneratorSettings


class BeamsSettings(GeneratorSettings):
    beams_model: str = "nobody/nothing"
    beams_tokens: int = 5

    def default_pool(self):
        return 3, 0


def load(weights):
    model = AutoModelForSeq2SeqLM.from_pretrained(weights.checkpoint.folder)
    return model.to(weights.device), weights.checkpoint.tokenizer()


class Beams(Generator):
    config: BeamsSettings

    def signature(self):
        model = self.runtime.identity("beams_model")
        return signature(self.name, version=1, model=model, tokens=self.config.beams_tokens)

    def generate(self, task):
        model, tokenizer = self.runtime.model("beams_model", load)
        source = torch.tensor([tokenizer.encode(task.document).ids], device=model.device)
        options = {"max_length": self.config.beams_tokens + 2, "min_length": 0, "num_beams": 4}
        outputs = self.runtime.worker.run(
            lambda: model.generate(source, num_return_sequences=task.num_candidates, **options)
        )
        texts = [f"It says {tokenizer.decode(ids)}" for ids in outputs.tolist()]
        return Pool(candidates=texts, references=[])
