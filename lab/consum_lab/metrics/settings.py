"""Settings of the eight metrics of the study."""

from typing import ClassVar

from pydantic import PositiveFloat, PositiveInt

from consum_services.runtime.settings import PluginSettings
from consum_services.utility.bertscore import ROBERTA_BASE

BART_MNLI = "facebook/bart-large-mnli@d7645e127eaf1aefc7862fd59a17a5aa8558b8ce"
MINILM = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
FLAN = "google/flan-t5-base@7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
SQUAD_READER = (
    "distilbert/distilbert-base-cased-distilled-squad@564e9b582944a57a3e586bbb98fd6f0a4118db7f"
)


class StudyMetricSettings(PluginSettings):
    study_memory_gb: PositiveFloat = 1.8
    """The weights that these metrics may hold at a time, beyond `CONSUM_NLI_MODEL` and the models
    of default metrics. All eight stay loaded with 1.8 in `bfloat16`, and 3.5 in `float32`."""
    mnli_doc_model: str = BART_MNLI
    """The NLI model of `mnli-doc`."""
    arc_nli_model: str | None = None
    """The NLI model of `arc-nli`."""
    arc_nli_retrieval_model: str = MINILM
    """The mean-pooled sentence encoder that finds the premises of `arc-nli`."""
    summac_zs_model: str | None = None
    """The NLI model of `summac-zs`."""
    anli_deberta_model: str | None = None
    """The NLI model of `anli-deberta`."""
    cloze_mlm_model: str = ROBERTA_BASE
    """The masked language model of `cloze-mlm`."""
    qa_question_model: str = FLAN
    """The instruction-tuned encoder-decoder that writes the questions of `qa-f1` and `qa-nli`."""
    qa_reader_model: str = SQUAD_READER
    """The extractive reader that answers them."""
    qa_nli_model: str | None = None
    """The NLI model of `qa-nli`."""
    flan_judge_model: str = FLAN
    """The instruction-tuned encoder-decoder of `flan-judge`, when no LLM is configured."""
    llm_judge_samples: PositiveInt = 20
    """The ratings that `flan-judge` averages when the configured LLM judges."""

    is_pulled_by_default: ClassVar[bool] = False  # They come to 3 GB.
