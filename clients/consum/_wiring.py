"""Builds the apps. Only this module of the clients imports the gateway and the services."""

import gc
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any, Literal

from fastapi import FastAPI
from starlette.types import ASGIApp

from consum._background import BackgroundServer
from consum_core.serving.access import Guard
from consum_core.serving.observe import Observed
from consum_core.settings import Settings
from consum_core.wire.api import Progress
from consum_core.wire.internal import ROLES, Role
from consum_gateway.app import create_app as create_gateway

if TYPE_CHECKING:
    from consum_services.installed import Pulled
    from consum_services.runtime.models.loader import Runtime

# What the environment says of these is meant for servers.
_NOT_A_SERVER = {"api_keys": (), "rate_limit": None, "redis_url": None, "max_wait_s": 0}


@contextmanager
def app_for(role: Role | Literal["gateway", "all"], **given: Any) -> Iterator[ASGIApp]:
    """An app that is fit to face a network. `given` overrides settings."""
    with ExitStack() as stack:
        if role == "gateway":
            settings = Settings(**given)
            app = create_gateway(settings)
        else:
            runtime = new_runtime(given)
            settings = runtime.settings
            warm = settings.warm or _defaults(settings)
            app = _whole(runtime, warm, stack) if role == "all" else _service(role, runtime, warm)
        name = "gateway" if role == "all" else role
        yield Observed(Guard(app, settings, open_reads=name == "gateway"), name)


@contextmanager
def embedded_server(**given: Any) -> Iterator[str]:
    """The whole of ConSUM in this process, loading models on first use. -> the gateway's socket"""
    with ExitStack() as stack:
        gateway = _whole(new_runtime(_NOT_A_SERVER | given), [], stack)
        yield _in_background(gateway, "gateway", stack)


def pull_models(on_progress: Callable[[Progress], object], study: bool, **given: Any) -> "Pulled":
    from consum_services.installed import pull

    return pull(new_runtime(given), on_progress, study)


def new_runtime(given: dict[str, Any]) -> "Runtime":
    """`given` overrides settings."""
    # Imported here, since a lone gateway has no torch.
    from consum_services.installed import check_settings
    from consum_services.runtime.models.loader import Runtime, settings_for_this_machine

    runtime = Runtime(settings_for_this_machine(**given))
    check_settings(runtime)
    return runtime


def _defaults(settings: Settings) -> list[str]:
    utility = "completeness" if settings.generator == settings.key_points_generator else "menli"
    return [settings.generator, "support", settings.consistency, utility, *settings.metrics]


def _whole(runtime: "Runtime", warm: Sequence[str], stack: ExitStack) -> FastAPI:
    """The gateway, with each service that has no URL running beside it."""
    settings = runtime.settings
    warm = [name for name in warm if name not in settings.metric_urls]
    local_roles = [role for role in ROLES if not getattr(settings, f"{role}_url")]
    urls = {
        f"{role}_url": f"unix://{_in_background(_service(role, runtime, warm), role, stack)}"
        for role in local_roles
    }
    return create_gateway(settings.model_copy(update=urls), local_roles)


def _service(role: Role, runtime: "Runtime", warm: Sequence[str]) -> FastAPI:
    from consum_services.installed import SERVICES

    app: FastAPI = SERVICES[role].create_app(runtime, warm)
    if warm:  # Not when embedded: that process's collector and its life are its owner's.
        app.state.when_warm = _freeze_heap
        app.state.when_broken = _end_process
    return app


def _freeze_heap() -> None:
    """A full collection of torch's and transformers' objects stops every thread for 200 ms."""
    gc.collect()
    gc.freeze()


def _end_process() -> None:
    """For its supervisor to start it again. The requests that it has get a moment to be failed."""
    threading.Timer(1, os._exit, [1]).start()


def _in_background(app: FastAPI, role: str, stack: ExitStack) -> str:
    """-> its socket"""
    return stack.enter_context(closing(BackgroundServer(Observed(app, role), role))).socket
