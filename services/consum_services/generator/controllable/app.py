"""The controllable service's generator, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI

from consum_services.generator.service import create_generating_app
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Generator, Registry

GENERATORS = {"controllable": "consum_services.generator.controllable.generator:Controllable"}


def plugins(runtime: Runtime) -> Registry[Generator]:
    return Registry("consum.controllable", GENERATORS, runtime)


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    return create_generating_app("controllable", plugins(runtime), runtime.settings, warm)
