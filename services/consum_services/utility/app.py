"""The utility service's metrics, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI

from consum_services.runtime.models import Runtime
from consum_services.runtime.plugins import Metric, Registry
from consum_services.runtime.scoring_app import create_scoring_app

METRICS = {
    "menli": "consum_services.utility.menli:Menli",
}


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    metrics = Registry[Metric]("consum.utility", METRICS, runtime)
    return create_scoring_app("utility", metrics, runtime.settings, warm)
