"""One request's standing: its terms, its deadline and its place in the gateway's queue."""

import asyncio
import math
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Literal

from fastapi import Depends, Header, Request

from consum_core.serving.admission import Admission
from consum_core.wire.errors import DeadlineExceeded
from consum_core.wire.internal import Terms


class Ticket:
    """A request takes a place at its first cache miss, so a cached one never needs one. Only its
    first call to a service can be refused: from then on, work has been paid for."""

    def __init__(self, admission: Admission, terms: Terms, cache_owner: str) -> None:
        self.terms = terms
        self.cache_owner = cache_owner
        """Only one owner's requests share results and calls: a hit tells what was sent before."""
        self.accepted = asyncio.Event()
        """Set once a service has taken work of this request."""
        self._admission = admission
        self._clock = asyncio.get_running_loop().time
        self._arrived = self._clock()
        self._leave: Callable[[], None] | None = None
        self._first_call_answered = asyncio.Event()

    @asynccontextmanager
    async def within_deadline(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._seconds_left()):
                yield
        except TimeoutError:
            raise DeadlineExceeded.of_request() from None

    def take_place(self) -> None:
        self._leave = self._admission.enter(self.terms)

    def leave(self) -> None:
        if self._leave:
            self._leave()
            self._leave = None

    @asynccontextmanager
    async def calling(self) -> AsyncIterator[None]:
        """Around each call to a service. Later calls wait to hear that the first was taken."""
        if self._leave:
            await self._first_call_answered.wait()
        else:
            self.take_place()
        try:
            yield
        finally:
            self._first_call_answered.set()

    def accept(self) -> None:
        self.accepted.set()
        self._first_call_answered.set()

    def terms_now(self) -> Terms:
        left_s = self._seconds_left()
        deadline_ms = None if left_s is None else max(1, math.ceil(1000 * left_s))
        now = {"deadline_ms": deadline_ms, "admitted": self.accepted.is_set()}
        return self.terms.model_copy(update=now)

    def _seconds_left(self) -> float | None:
        if self.terms.deadline_ms is None:
            return None
        return self._arrived + self.terms.deadline_ms / 1000 - self._clock()


async def _issue(
    request: Request,
    consum_priority: Annotated[
        Literal["live", "batch"], Header(description="Under load, `batch` is refused first.")
    ] = "live",
) -> AsyncIterator[Ticket]:
    no_store = "no-store" in ",".join(request.headers.getlist("Cache-Control")).lower()
    terms = Terms(batch=consum_priority == "batch", no_store=no_store, scope=secrets.token_hex(8))
    owner = "" if request.app.state.settings.share_cache else request.scope.get("auth", "")
    ticket = Ticket(request.app.state.admission, terms, owner)
    try:
        yield ticket
    finally:
        ticket.leave()


RequestTicket = Annotated[Ticket, Depends(_issue)]


async def hold_a_place(ticket: RequestTicket) -> None:
    """A dependency for a route that does its work in the gateway itself."""
    ticket.take_place()
