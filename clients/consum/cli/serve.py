"""`consum serve`"""

import argparse

from consum.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "role",
        nargs="?",
        default="all",
        choices=["all", "gateway", "generator", "consistency", "utility"],
        help="what this process runs (default: all)",
    )
    add("--host", default="127.0.0.1", help="the address to bind (default: 127.0.0.1)")
    add("--port", type=int, default=8000, help="default: 8000")
    add("--profile", choices=["quick", "full", "paper"], help="models and request defaults")


def run(arguments: argparse.Namespace) -> int:
    import uvicorn

    from consum._settings_errors import readable_settings_errors
    from consum._wiring import app_for

    settings = options.given(arguments, ["profile"])
    with readable_settings_errors(), app_for(arguments.role, warm=True, **settings) as app:
        uvicorn.run(app, host=arguments.host, port=arguments.port)
    return 0
