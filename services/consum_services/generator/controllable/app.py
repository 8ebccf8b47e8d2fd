"""The controllable service's generator, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI

from consum_services.generator.service import create_generating_app
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Generator, Registry

GENERATORS = {"controllable": "consum_services.generator.controllable.generator:Controllable"}


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    generators = Registry[Generator]("consum.controllable", GENERATORS, runtime)
    return create_generating_app("controllable", generators, runtime.settings, warm)
