"""The generator service's generators, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI

from consum_services.generator.service import create_generating_app
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.plugins import Generator, Registry

GENERATORS = {
    "writer": "consum_services.generator.writer.generator:Writer",
    "bart": "consum_services.generator.bart.generator:Bart",
    "bart_beam": "consum_services.generator.bart.beam:BartBeam",
    "llm": "consum_services.generator.llm.generator:LlmGenerator",
}


def plugins(runtime: Runtime) -> Registry[Generator]:
    return Registry("consum.generators", GENERATORS, runtime)


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    return create_generating_app("generator", plugins(runtime), runtime.settings, warm)
