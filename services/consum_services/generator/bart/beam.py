"""BART as its checkpoint decodes by default: the baseline that ConSUM is measured against."""

from consum_core.wire.internal import GenerateTask, Pool
from consum_core.wire.signature import Signature, signature
from consum_services.generator.bart.generator import Bart
from consum_services.generator.fitting.samples import SAMPLING_SETTINGS
from consum_services.runtime.models.loader import Runtime

BEAMS = 4


class BartBeam(Bart):
    """Plain beam search on the first window, best first, with `bart`'s weights."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        super().__init__(name, runtime)
        plain = {"published_decoding": True, "candidate_decoding": "beam"}
        self.config = self.config.model_copy(update=plain)

    def signature(self) -> Signature:
        model, precision = self.runtime.identity("bart_model"), self.runtime.precision("bart_model")
        # The sampling options stay in, for the pseudo-references that it may be asked for.
        sampling = self.config.pick(SAMPLING_SETTINGS)
        return signature(
            self.name,
            version=1,
            published=False,
            model=model,
            precision=precision,
            **self.runtime.on_gpu("bart_model"),
            beams=BEAMS,
            **sampling,
        )

    def generate(self, task: GenerateTask) -> Pool:
        pool = super().generate(task.model_copy(update={"num_candidates": BEAMS}))
        return pool.model_copy(update={"candidates": pool.candidates[: task.num_candidates]})
