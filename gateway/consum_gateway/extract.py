"""POST /extract"""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fastapi import APIRouter, Depends, Request, Response

from consum_core import files
from consum_core.settings import Settings
from consum_core.wire import examples
from consum_core.wire.errors import InvalidRequest
from consum_gateway.delivery import Work
from consum_gateway.routes import work_router
from consum_gateway.ticket import RequestTicket, hold_a_place

_BODY = {
    "required": True,
    "content": {
        "text/html": {"schema": {"type": "string"}, "example": examples.FILE},
        "application/octet-stream": {"schema": {"format": "binary"}},
    },
}


def extract_router(settings: Settings) -> APIRouter:
    router = work_router()
    # A thread waits for each conversion, so this also bounds the converter's processes.
    readers = ThreadPoolExecutor(settings.max_extractions, thread_name_prefix="extract")

    @router.post(
        "/extract",
        response_model=files.Extracted,
        dependencies=[Depends(hold_a_place)],
        openapi_extra={"requestBody": _BODY},
    )
    async def extract(request: Request, ticket: RequestTicket) -> Response:
        """The text of the file that is the body: HTML, PDF, Word, slides, mail and more."""
        media_type = request.headers.get("Content-Type", "")
        if media_type.lower().startswith("multipart/form-data"):
            raise InvalidRequest("must be the file itself, not a form", field="body")
        content = await request.body()
        reading = asyncio.wrap_future(
            readers.submit(files.extract, content, "file", media_type, settings)
        )
        return await Work(request, ticket, lambda _session: reading).respond()

    return router
