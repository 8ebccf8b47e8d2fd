"""The consistency service's metrics, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI

from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Metric, Registry
from consum_services.runtime.shell.scoring_app import create_scoring_app

METRICS = {
    "support": "consum_services.consistency.support.metric:Support",
    "completeness": "consum_services.consistency.completeness.metric:Completeness",
    "fenice": "consum_services.consistency.fenice.metric:Fenice",
    "fizz": "consum_services.consistency.fizz.metric:Fizz",
}


def plugins(runtime: Runtime) -> Registry[Metric]:
    return Registry("consum.consistency", METRICS, runtime)


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    return create_scoring_app("consistency", plugins(runtime), runtime.settings, warm)
