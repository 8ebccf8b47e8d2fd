"""Identical calls that overlap in time are made once."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

News = TypeVar("News")
T = TypeVar("T")
Listener = Callable[[News], None]


class _Flight(Generic[News]):
    def __init__(self, call: Callable[[Listener[News]], Coroutine[Any, Any, Any]]) -> None:
        self.listeners: list[Listener[News]] = []
        self.latest: list[News] = []
        self.task = asyncio.create_task(call(self._tell))

    def _tell(self, news: News) -> None:
        self.latest = [news]
        for listener in self.listeners:
            listener(news)


class SingleFlight(Generic[News]):
    """A call goes on while anyone waits for it, and is cancelled when the last one leaves."""

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight[News]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._flights and not self._flights[key].task.done()

    async def run(
        self,
        key: Hashable,
        call: Callable[[Listener[News]], Coroutine[Any, Any, T]],
        listener: Listener[News] = lambda _: None,
    ) -> T:
        """`call` is given a function that passes news of its progress to every listener."""
        if key not in self:
            self._flights[key] = _Flight(call)
        flight = self._flights[key]
        flight.listeners.append(listener)
        try:
            for news in flight.latest:
                listener(news)
            await asyncio.wait([flight.task])  # Unlike `await task`, leaving does not cancel it.
            result: T = flight.task.result()
            return result
        finally:
            flight.listeners.remove(listener)
            if not flight.listeners:
                flight.task.cancel()
                if self._flights.get(key) is flight:
                    del self._flights[key]
