"""The gateway's app."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from fastapi import FastAPI

from consum_core.http import new_app
from consum_core.internal import Role
from consum_core.settings import Settings
from consum_gateway.api_docs import add_api_docs
from consum_gateway.body_limit import BodyLimit
from consum_gateway.cache import MemoryCache
from consum_gateway.catalog import Catalog
from consum_gateway.routes import router


def create_app(settings: Settings, local_roles: Sequence[Role] = ()) -> FastAPI:
    """`local_roles` are the services in this process. Only they decide whether it is ready."""
    catalog = Catalog(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await catalog.close()

    app = new_app("ConSUM", lifespan, docs_url=None, redoc_url=None)
    app.state.settings = settings
    app.state.catalog = catalog
    app.state.cache = MemoryCache(settings.cache_bytes)
    app.add_middleware(BodyLimit, max_bytes=settings.max_body_bytes)
    app.include_router(router)
    add_api_docs(app)

    @app.get("/readyz", summary="Whether this process's models are loaded and warm")
    async def ready() -> dict[str, str]:
        for role in local_roles:
            await catalog.services[role].check_ready()
        return {"status": "ready"}

    return app
