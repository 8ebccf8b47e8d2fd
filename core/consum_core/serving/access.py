"""Who may use a process: the holders of its keys or, without keys, programs on this machine."""

import hashlib
import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from consum_core.serving.http import is_read, problem_response
from consum_core.serving.logs import note
from consum_core.settings import Settings
from consum_core.wire.errors import Forbidden, Unauthorized

_PROBES = ("/healthz", "/readyz", "/metrics")


def check_bind(host: str, settings: Settings) -> None:
    if not (_is_loopback(host) or settings.api_keys or settings.allow_no_keys):
        raise Forbidden(
            f"Anyone who can reach {host or 'this machine'} could use this server. Set "
            "CONSUM_API_KEYS or, on a network that you trust, CONSUM_ALLOW_NO_KEYS=true."
        )


class Guard:
    """Refuses before the body is read, and covers every route, present or future. Probes need no
    key; with `open_reads`, no GET does. The scope gets the key's place in the list as `user`, and
    its digest, which is the same in every process, as `auth`."""

    def __init__(self, app: ASGIApp, settings: Settings, open_reads: bool) -> None:
        self._app = app
        self._open_reads = open_reads
        self._digests = [_digest(key.get_secret_value().encode()) for key in settings.api_keys]
        self._hosts = {host.lower() for host in settings.allowed_hosts}
        self._any_host = settings.allow_no_keys and not self._hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            try:
                self._check(scope)
            except (Unauthorized, Forbidden) as error:
                app = problem_response(error)
        await app(scope, receive, send)

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if not self._digests:
            self._refuse_other_sites(headers)
        elif not (is_read(scope) and (self._open_reads or scope["path"] in _PROBES)):
            scope["user"] = self._key_holder(headers)
            scope["auth"] = self._digests[scope["user"] - 1].hex()
            note(key=scope["user"])

    def _key_holder(self, headers: Headers) -> int:
        """-> the key's place in the list, from 1"""
        scheme, _, key = headers.get("Authorization", "").partition(" ")
        # Digests are equally long, and all are compared: the time says nothing of any key.
        sent = _digest(key.strip().encode("latin-1"))
        matches = [hmac.compare_digest(sent, digest) for digest in self._digests]
        if scheme.lower() != "bearer" or not any(matches):
            raise Unauthorized("A valid key is needed, sent as `Authorization: Bearer KEY`.")
        return matches.index(True) + 1

    def _refuse_other_sites(self, headers: Headers) -> None:
        """A web page can call loopback from its own origin, or rebind its name to it."""
        host = headers.get("Host", "").lower()
        name = re.sub(r":\d*$", "", host).strip("[]")
        if not (self._any_host or name in self._hosts or _is_loopback(name)):
            raise Forbidden(
                "is not this machine. Set CONSUM_API_KEYS or CONSUM_ALLOWED_HOSTS.", field="Host"
            )
        if headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            raise Forbidden("is another site, and this server has no keys.", field="Origin")


def _digest(key: bytes) -> bytes:
    return hashlib.sha256(key).digest()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
