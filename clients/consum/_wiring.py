"""Builds the apps. Only this module of the clients imports the gateway and the services."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from fastapi import FastAPI

from consum._background import BackgroundServer
from consum_core.api import Progress
from consum_core.internal import ROLES, Role
from consum_core.settings import Settings
from consum_gateway.app import create_app as create_gateway

if TYPE_CHECKING:
    from consum_services.runtime.models import Runtime
    from consum_services.runtime.pull import Pulled


@contextmanager
def app_for(role: Role | Literal["gateway", "all"], warm: bool, **given: Any) -> Iterator[FastAPI]:
    """`given` overrides settings. With `warm`, the default models load now, not on first use."""
    if role == "gateway":
        yield create_gateway(Settings(**given))
        return
    # Imported here, since a lone gateway has no torch.
    from consum_services.runtime.models import Runtime, settings_for_this_machine

    settings = settings_for_this_machine(**given)
    runtime = Runtime(settings)
    if role != "all":
        yield _service_app(role, runtime, warm)
        return
    local_roles = [role for role in ROLES if not getattr(settings, f"{role}_url")]
    with ExitStack() as stack:
        urls = {}
        for local in local_roles:
            server = BackgroundServer(_service_app(local, runtime, warm))
            urls[f"{local}_url"] = f"unix://{stack.enter_context(closing(server)).socket}"
        yield create_gateway(settings.model_copy(update=urls), local_roles)


@contextmanager
def embedded_server(**given: Any) -> Iterator[str]:
    """The whole of ConSUM in this process. -> the gateway's socket"""
    with app_for("all", warm=False, **given) as app, closing(BackgroundServer(app)) as server:
        yield server.socket


def pull_models(on_progress: Callable[[Progress], object], **given: Any) -> "Pulled":
    from consum_services.runtime.models import Runtime, settings_for_this_machine
    from consum_services.runtime.pull import pull

    return pull(Runtime(settings_for_this_machine(**given)), on_progress)


def _service_app(role: Role, runtime: "Runtime", warm: bool) -> FastAPI:
    settings = runtime.settings
    defaults = [settings.generator, "support", settings.consistency, "menli", *settings.metrics]
    service = import_module(f"consum_services.{role}.app")
    app: FastAPI = service.create_app(runtime, (settings.warm or defaults) if warm else [])
    return app
