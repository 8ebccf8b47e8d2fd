"""The gateway's app."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from fastapi import FastAPI

from consum_core.serving.admission import Admission
from consum_core.serving.http import new_app
from consum_core.settings import Settings
from consum_core.wire.internal import Role
from consum_gateway.api_docs import add_api_docs
from consum_gateway.body_limit import BodyLimit
from consum_gateway.cache import Cache, MemoryCache
from consum_gateway.catalog import Catalog
from consum_gateway.extract import extract_router
from consum_gateway.rate_limit import RateLimit
from consum_gateway.redis_cache import RedisCache
from consum_gateway.routes import router
from consum_gateway.session import Flights
from consum_gateway.web import add_page


def create_app(settings: Settings, local_roles: Sequence[Role] = ()) -> FastAPI:
    """`local_roles` are the services in this process. Only they decide whether it is ready."""
    catalog = Catalog(settings)
    cache = _cache(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await catalog.close()
        await cache.close()

    # Relative to openapi.json, so that /docs also works under a proxy's path prefix.
    app = new_app("ConSUM", lifespan, docs_url=None, redoc_url=None, servers=[{"url": "."}])
    app.state.settings = settings
    app.state.catalog = catalog
    app.state.cache = cache
    app.state.flights = Flights()
    app.state.admission = Admission("gateway", settings.max_queue, settings.max_wait_s)
    app.add_middleware(BodyLimit, max_bytes=settings.max_body_bytes)
    if settings.rate_limit:
        app.add_middleware(RateLimit, rate=settings.rate_limit)
    app.include_router(router)
    app.include_router(extract_router(settings))
    add_page(app)
    add_api_docs(app)

    @app.get("/readyz", summary="Whether this process's models are loaded and warm")
    async def ready() -> dict[str, str]:
        for role in local_roles:
            await catalog.services[role].check_ready()
        return {"status": "ready"}

    return app


def _cache(settings: Settings) -> Cache:
    if settings.redis_url:
        return RedisCache(settings.redis_url.get_secret_value(), settings.cache_ttl_s)
    return MemoryCache(settings.cache_bytes, settings.cache_ttl_s)
