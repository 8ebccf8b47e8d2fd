"""The sync and async clients."""

import asyncio
from functools import cached_property
from typing import Any, Self, Unpack

import httpx
from httpx_sse import EventSource

from consum._call import Call, OnProgress, Reply, reaching_the_server, refusal
from consum._connection import Connection
from consum._options import ScoreOptions, SummarizeOptions
from consum_core.wire.api import ScoreRequest, ScoreResponse, SummarizeRequest, SummarizeResponse

_SUMMARIZE = (SummarizeRequest, SummarizeResponse)
_SCORE = (ScoreRequest, ScoreResponse)


class _BaseClient:
    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        no_store: bool = False,
        batch: bool = False,
        **settings: Any,
    ) -> None:
        """Talks to `url` or `CONSUM_URL`. With neither, it runs ConSUM in this process, where
        `settings` such as `profile="full"` override the environment. `api_key` defaults to
        `CONSUM_API_KEY`; `no_store` keeps requests out of the cache; `batch` lets a busy server
        refuse them before live ones."""
        self._connection = Connection(url, api_key, settings)
        self._headers = {"Consum-Priority": "batch" if batch else "live"}
        if no_store:
            self._headers["Cache-Control"] = "no-store"


class Client(_BaseClient):
    def summarize(
        self,
        document: str | None = None,
        *,
        on_progress: OnProgress | None = None,
        **options: Unpack[SummarizeOptions],
    ) -> SummarizeResponse:
        """`options` are the other fields of POST /summarize."""
        fields = {"document": document, **options}
        return self._send(Call("/summarize", _SUMMARIZE, fields, on_progress, self._headers))

    def score(
        self,
        summaries: list[str],
        *,
        on_progress: OnProgress | None = None,
        **options: Unpack[ScoreOptions],
    ) -> ScoreResponse:
        """`options` are the other fields of POST /score, such as `document` and `metrics`."""
        fields = {"summaries": summaries, **options}
        return self._send(Call("/score", _SCORE, fields, on_progress, self._headers))

    def close(self) -> None:
        if "_http" in vars(self):
            self._http.close()
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _http(self) -> httpx.Client:
        socket = self._connection.socket()
        transport = httpx.HTTPTransport(uds=socket) if socket else None
        return httpx.Client(transport=transport, **self._connection.http_options)

    def _send(self, call: Call[Reply]) -> Reply:
        with reaching_the_server(), self._http.stream(**call.request) as response:
            if not response.is_success:
                response.read()
                raise refusal(response)
            for event in EventSource(response).iter_sse():
                call.receive(event)
        return call.reply()


class AsyncClient(_BaseClient):
    """`Client`, for asyncio."""

    async def summarize(
        self,
        document: str | None = None,
        *,
        on_progress: OnProgress | None = None,
        **options: Unpack[SummarizeOptions],
    ) -> SummarizeResponse:
        fields = {"document": document, **options}
        return await self._send(Call("/summarize", _SUMMARIZE, fields, on_progress, self._headers))

    async def score(
        self,
        summaries: list[str],
        *,
        on_progress: OnProgress | None = None,
        **options: Unpack[ScoreOptions],
    ) -> ScoreResponse:
        fields = {"summaries": summaries, **options}
        return await self._send(Call("/score", _SCORE, fields, on_progress, self._headers))

    async def aclose(self) -> None:
        if "_http" in vars(self):
            await self._http.aclose()
        await asyncio.to_thread(self._connection.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        socket = self._connection.socket()
        transport = httpx.AsyncHTTPTransport(uds=socket) if socket else None
        return httpx.AsyncClient(transport=transport, **self._connection.http_options)

    async def _send(self, call: Call[Reply]) -> Reply:
        if "_http" not in vars(self):
            await asyncio.to_thread(self._connection.socket)  # Importing torch takes seconds.
        with reaching_the_server():
            async with self._http.stream(**call.request) as response:
                if not response.is_success:
                    await response.aread()
                    raise refusal(response)
                async for event in EventSource(response).aiter_sse():
                    call.receive(event)
        return call.reply()
