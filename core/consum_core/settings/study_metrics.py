"""Settings of the eight metrics of the study."""

from pydantic import PositiveFloat, PositiveInt

from consum_core.settings import checkpoints
from consum_core.settings.base import SettingsGroup


class StudyMetricSettings(SettingsGroup):
    study_memory_gb: PositiveFloat = 1.8
    """The weights that these metrics may hold at a time, beyond `CONSUM_NLI_MODEL` and the models
    of default metrics. All eight stay loaded with 1.8 in `bfloat16`, and 3.5 in `float32`."""
    mnli_doc_model: str = checkpoints.BART_MNLI
    """The NLI model of `mnli-doc`."""
    arc_nli_model: str | None = None
    """The NLI model of `arc-nli`."""
    arc_nli_retrieval_model: str = checkpoints.MINILM
    """The mean-pooled sentence encoder that finds the premises of `arc-nli`."""
    summac_zs_model: str | None = None
    """The NLI model of `summac-zs`."""
    anli_deberta_model: str | None = None
    """The NLI model of `anli-deberta`."""
    cloze_mlm_model: str = checkpoints.ROBERTA_BASE
    """The masked language model of `cloze-mlm`."""
    qa_question_model: str = checkpoints.FLAN
    """The instruction-tuned encoder-decoder that writes the questions of `qa-f1` and `qa-nli`."""
    qa_reader_model: str = checkpoints.SQUAD_READER
    """The extractive reader that answers them."""
    qa_nli_model: str | None = None
    """The NLI model of `qa-nli`."""
    flan_judge_model: str = checkpoints.FLAN
    """The instruction-tuned encoder-decoder of `flan-judge`, when no LLM is configured."""
    llm_judge_samples: PositiveInt = 20
    """The ratings that `flan-judge` averages when the configured LLM judges."""
