"""`consum serve`"""

import argparse
import os
import sys
from contextlib import ExitStack

from consum.cli import EXIT_ERROR, options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "role",
        nargs="?",
        default="all",
        choices=["all", "gateway", "generator", "consistency", "utility", "controllable"],
        help="what this process runs (default: all)",
    )
    add("--host", default="127.0.0.1", help="the address to bind (default: 127.0.0.1)")
    add("--port", type=int, default=8000, help="default: 8000")
    add("--profile", choices=options.PROFILES, help="models and request defaults")


def run(arguments: argparse.Namespace) -> int:
    import uvicorn

    from consum._settings_errors import readable_settings_errors
    from consum._wiring import app_for
    from consum_core.serving.access import check_bind
    from consum_core.serving.http import KEEP_ALIVE_S
    from consum_core.serving.logs import log_as_json
    from consum_core.settings import Settings

    given = options.given(arguments, ["profile"])
    with readable_settings_errors():
        settings = Settings(**given)
    check_bind(arguments.host, settings)
    log_as_json(settings.log_level)
    # Probes and torch calls wait this long, many times over, for a thread that reads a long text.
    sys.setswitchinterval(0.0005)
    status = 0
    with ExitStack() as stack:
        with readable_settings_errors():
            app = stack.enter_context(app_for(arguments.role, **given))
        try:
            uvicorn.run(
                app,
                host=arguments.host,
                port=arguments.port,
                log_config=None,
                access_log=False,
                ws="none",
                timeout_keep_alive=KEEP_ALIVE_S,
                timeout_graceful_shutdown=settings.drain_s,
            )
        except SystemExit:  # It could not start, and has logged why.
            status = EXIT_ERROR
    # A normal exit would wait for threads that are downloading or loading a model.
    os._exit(status)
