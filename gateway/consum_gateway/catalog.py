"""Which service has a metric or generator, and under what signature."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from cachetools import TTLCache

from consum_core.errors import InvalidRequest, Unavailable
from consum_core.internal import ROLES, Description, Role
from consum_core.settings import Settings
from consum_gateway.services import ServiceClient

_METRIC_ROLES: tuple[Role, ...] = ("consistency", "utility")
_FRESH_S = 5
"""After an upgrade, cached results of the old signature are served for at most this long."""


class Served(NamedTuple):
    name: str
    role: Role
    service: ServiceClient
    description: Description


class Catalog:
    def __init__(self, settings: Settings) -> None:
        urls = {role: getattr(settings, f"{role}_url") for role in ROLES}
        self.services = {role: ServiceClient(role, url) for role, url in urls.items() if url}
        self._found: TTLCache[tuple[str, Sequence[Role]], Served] = TTLCache(256, _FRESH_S)

    async def close(self) -> None:
        for service in self.services.values():
            await service.close()

    async def find(self, name: str, roles: tuple[Role, ...], field: str) -> Served:
        """Asks the roles' services at once: one that is down fails only the names that it has."""
        if served := self._found.get((name, roles)):
            return served
        asking = [asyncio.create_task(self._names(role)) for role in roles]
        known: list[str] = []
        down: Unavailable | None = None
        try:
            for answer in asyncio.as_completed(asking):
                role, names = await answer
                if isinstance(names, Unavailable):
                    down = names
                elif name in names:
                    service = self.services[role]
                    served = Served(name, role, service, await service.describe(name))
                    self._found[name, roles] = served
                    return served
                else:
                    known += names
        finally:
            for task in asking:
                task.cancel()
        raise down or InvalidRequest(
            f"{name} is not one of {', '.join(sorted(known))}", field=field
        )

    async def find_metrics(self, names: Sequence[str]) -> list[Served]:
        return [await self.find(name, _METRIC_ROLES, "metrics") for name in dict.fromkeys(names)]

    def forget(self) -> None:
        self._found.clear()

    async def _names(self, role: Role) -> tuple[Role, list[str] | Unavailable]:
        if role not in self.services:
            detail = f"No {role} service is configured. Set CONSUM_{role.upper()}_URL."
            return role, Unavailable(detail, service=role)
        try:
            return role, await self.services[role].names()
        except Unavailable as error:
            return role, error
