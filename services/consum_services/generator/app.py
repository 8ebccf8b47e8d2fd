"""The generator service's generators, and its app."""

from collections.abc import Iterable

from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from consum_core.internal import GenerateTask, Pool
from consum_services.generator.length import keep_max_words
from consum_services.runtime.app import Service
from consum_services.runtime.language import check_language
from consum_services.runtime.models import Runtime
from consum_services.runtime.plugins import Generator, Registry

GENERATORS = {
    "bart": "consum_services.generator.bart:Bart",
    "bart_beam": "consum_services.generator.bart_beam:BartBeam",
    "llm": "consum_services.generator.llm:LlmGenerator",
}


def create_app(runtime: Runtime, warm: Iterable[str]) -> FastAPI:
    generators = Registry[Generator]("consum.generators", GENERATORS, runtime)

    def generate(task: GenerateTask) -> Pool:
        generator = generators[task.generator]
        check_language(task.document, runtime.settings.languages)
        pool = generator.generate(task)
        pool.signature = pool.signature or generator.signature()
        return keep_max_words(pool, task.max_words) if task.max_words else pool

    def warm_up() -> None:
        for name in sorted(set(warm) & set(generators.names)):
            generators[name].warm_up()

    service = Service("generator", generators, runtime.settings.max_queue, warm_up)

    @service.app.post("/generate")
    async def _generate(task: GenerateTask) -> StreamingResponse:
        return service.run(lambda: generate(task), task.terms)

    return service.app
