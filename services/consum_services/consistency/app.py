"""The consistency service's metrics, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI

from consum_services.runtime.models import Runtime
from consum_services.runtime.plugins import Metric, Registry
from consum_services.runtime.scoring_app import create_scoring_app

_STUDY = "consum_services.consistency.study_metrics"
METRICS = {
    "support": "consum_services.consistency.support.metric:Support",
    "fenice": "consum_services.consistency.fenice:Fenice",
    "fizz": "consum_services.consistency.fizz:Fizz",
    "mnli-doc": f"{_STUDY}.mnli_doc:MnliDoc",
    "arc-nli": f"{_STUDY}.arc_nli:ArcNli",
    "summac-zs": f"{_STUDY}.summac_zs:SummacZs",
    "anli-deberta": f"{_STUDY}.anli_deberta:AnliDeberta",
    "cloze-mlm": f"{_STUDY}.cloze_mlm:ClozeMlm",
    "qa-f1": f"{_STUDY}.qa_f1:QaF1",
    "qa-nli": f"{_STUDY}.qa_nli:QaNli",
    "flan-judge": f"{_STUDY}.flan_judge:judge",
}


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    metrics = Registry[Metric]("consum.consistency", METRICS, runtime)
    return create_scoring_app("consistency", metrics, runtime.settings, warm)
