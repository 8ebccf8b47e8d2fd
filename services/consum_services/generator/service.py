"""The app of a service whose plugins are generators."""

from collections.abc import Iterable

from fastapi import FastAPI
from fastapi.responses import StreamingResponse

from consum_core.settings import Settings
from consum_core.wire.internal import GenerateTask, Pool, Role
from consum_core.wire.signature import Signature
from consum_services.generator.fitting.length import keep_max_words
from consum_services.runtime.plugins import Generator, Registry
from consum_services.runtime.shell.app import Service
from consum_services.runtime.shell.language import check_language


def create_generating_app(
    role: Role, generators: Registry[Generator], settings: Settings, warm: Iterable[str]
) -> FastAPI:
    """`warm` names the generators to load at start, where this service has them."""

    def generate(task: GenerateTask) -> Pool:
        generator = generators[task.generator]
        for document in task.documents:
            check_language(document, settings.languages)
        pool = generator.generate(task)
        pool.signature = Signature(pool.signature or generator.signature())
        return keep_max_words(pool, task.max_words) if task.max_words and pool.candidates else pool

    service = Service(role, generators, settings.max_queue, warm)

    @service.app.post("/generate")
    async def _generate(task: GenerateTask) -> StreamingResponse:
        return service.run(lambda: generate(task), task.terms)

    return service.app
