"""The utility service's metrics, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI

from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Metric, Registry
from consum_services.runtime.shell.scoring_app import create_scoring_app

METRICS = {
    "menli": "consum_services.utility.menli.metric:Menli",
    "menli_em": "consum_services.utility.menli.metric:Menli",
    "menli_cm": "consum_services.utility.menli.metric:Menli",
    "menli_sm": "consum_services.utility.menli.metric:Menli",
    "rouge1": "consum_services.utility.rouge:RougeN",
    "rouge2": "consum_services.utility.rouge:RougeN",
    "rougeL": "consum_services.utility.rouge:RougeL",
    "rougeLsum": "consum_services.utility.rouge:RougeL",
    "bertscore": "consum_services.utility.bertscore:BertScore",
}


def plugins(runtime: Runtime) -> Registry[Metric]:
    return Registry("consum.utility", METRICS, runtime)


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    return create_scoring_app("utility", plugins(runtime), runtime.settings, warm)
