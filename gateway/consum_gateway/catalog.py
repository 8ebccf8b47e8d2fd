"""Which service has a metric or generator, and under what signature."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from contextvars import Context
from typing import NamedTuple

from consum_core.settings import Settings
from consum_core.wire.errors import ConsumError, InvalidRequest, Unavailable
from consum_core.wire.internal import ROLES, Description, Listing, Role
from consum_gateway.services import ServiceClient
from consum_gateway.single_flight import SingleFlight

_METRIC_ROLES: tuple[Role, ...] = ("consistency", "utility")
_REFRESH_S = 3
"""After an upgrade, cached results of the old signature are served for about this long."""
_Query = tuple[str, tuple[Role, ...]]


class Served(NamedTuple):
    name: str
    role: Role
    service: ServiceClient
    description: Description


class Catalog:
    """What it has found it keeps fresh in the background, so a cached request calls no service."""

    def __init__(self, settings: Settings) -> None:
        key = settings.service_key
        urls = {role: getattr(settings, f"{role}_url") for role in ROLES}
        self.services = {role: ServiceClient(role, url, key) for role, url in urls.items() if url}
        self._own_services = {
            metric: ServiceClient(metric, url, key) for metric, url in settings.metric_urls.items()
        }
        self._found: dict[_Query, Served] = {}
        self._searches = SingleFlight[None]()
        self._refreshers: dict[_Query, asyncio.Task[None]] = {}

    async def close(self) -> None:
        self.forget()
        for service in (*self.services.values(), *self._own_services.values()):
            await service.close()

    async def find(self, name: str, roles: tuple[Role, ...], field: str) -> Served:
        return self._found.get((name, roles)) or await self._searches.run(
            (name, roles, field), lambda _: self._search(name, roles, field)
        )

    async def find_metrics(self, names: Sequence[str]) -> list[Served]:
        return [await self.find(name, _METRIC_ROLES, "metrics") for name in dict.fromkeys(names)]

    def forget(self) -> None:
        self._found.clear()
        for refresher in self._refreshers.values():
            refresher.cancel()

    async def _search(self, name: str, roles: tuple[Role, ...], field: str) -> Served:
        if service := self._own_services.get(name):
            listing = await service.listing()
            if name not in listing.names:
                detail = f"The service that CONSUM_METRIC_URLS gives for {name} does not have it."
                raise Unavailable(detail, service=name)
            if listing.role not in roles:
                raise InvalidRequest(f"{name} is a {listing.role} metric", field=field)
        else:
            service, listing = await self._ask_all(name, roles, field)
        served = Served(name, listing.role, service, await service.describe(name))
        self._keep((name, roles), served)
        return served

    async def _ask_all(
        self, name: str, roles: tuple[Role, ...], field: str
    ) -> tuple[ServiceClient, Listing]:
        """Asks the roles' services at once: one that is down fails only the names that it has."""
        asking = [asyncio.create_task(self._ask(role)) for role in roles]
        known: list[str] = []
        down: Unavailable | None = None
        try:
            for answer in asyncio.as_completed(asking):
                listing = await answer
                if isinstance(listing, Unavailable):
                    down = listing
                elif name in listing.names:
                    return self.services[listing.role], listing
                else:
                    known += listing.names
        finally:
            for task in asking:
                task.cancel()
        raise down or InvalidRequest(
            f"{name} is not one of {', '.join(sorted(known))}", field=field
        )

    async def _ask(self, role: Role) -> Listing | Unavailable:
        setting = f"CONSUM_{role.upper()}_URL"
        if role not in self.services:
            return Unavailable(f"No {role} service is configured. Set {setting}.", service=role)
        try:
            listing = await self.services[role].listing()
        except Unavailable as error:
            return error
        if listing.role != role:
            return Unavailable(f"{setting} leads to a {listing.role} service.", service=role)
        return listing

    def _keep(self, query: _Query, served: Served) -> None:
        async def refresh() -> None:
            with suppress(ConsumError):
                while True:
                    await asyncio.sleep(_REFRESH_S)
                    description = await served.service.describe(served.name)
                    self._found[query] = served._replace(description=description)
            del self._found[query]

        self._found[query] = served
        if earlier := self._refreshers.get(query):
            earlier.cancel()
        # An empty context, since the task outlives the request that starts it.
        self._refreshers[query] = asyncio.create_task(refresh(), context=Context())
