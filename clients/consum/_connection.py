"""Where a client's requests go: to a server, or to one embedded in this process."""

import os
import threading
import weakref
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import httpx

from consum._missing import needing_the_models
from consum._settings_errors import readable_settings_errors
from consum_core.wire.errors import InvalidRequest

# A server pings every 15 s while it works, so this limits silence, not the length of a job.
TIMEOUT = httpx.Timeout(60, connect=10)


class Connection:
    def __init__(self, url: str | None, api_key: str | None, settings: Mapping[str, Any]) -> None:
        """An empty `url` or `api_key` means none, whatever the environment says."""
        self.url = (os.environ.get("CONSUM_URL") if url is None else url) or None
        self._api_key = os.environ.get("CONSUM_API_KEY") if api_key is None else api_key
        if self._api_key and not (self._api_key.isascii() and self._api_key.isprintable()):
            raise InvalidRequest("must be printable ASCII", field="api_key")
        if self.url and settings:
            detail = "applies in this process only, and a server is given (url or CONSUM_URL)"
            raise InvalidRequest(detail, field=next(iter(settings)))
        self._settings = settings
        self._socket: str | None = None
        self._starting = threading.Lock()
        self._embedded = ExitStack()
        # Also at exit, for a client that was never closed.
        self.close = weakref.finalize(self, self._embedded.close)

    @property
    def http_options(self) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}
        return {"base_url": self.url or "http://localhost", "headers": headers, "timeout": TIMEOUT}

    def socket(self) -> str | None:
        """Starts the embedded server on the first call. None when there is a URL."""
        with self._starting:
            if not self.url and not self._socket:
                with needing_the_models(), readable_settings_errors():
                    from consum._wiring import embedded_server

                    self._socket = self._embedded.enter_context(embedded_server(**self._settings))
        return self._socket
