"""`consum pull`"""

import argparse

from consum.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile", choices=options.PROFILES, help="default: full on a GPU, quick elsewhere"
    )


def run(arguments: argparse.Namespace) -> int:
    from consum._settings_errors import readable_settings_errors
    from consum._wiring import pull_models
    from consum.cli.progress import show_progress
    from consum_core.errors import Unavailable

    with readable_settings_errors(), show_progress() as on_progress:
        pulled = pull_models(on_progress, **options.given(arguments, ["profile"]))
    for identity, folder in pulled.folders.items():
        print(identity, folder, sep="\t")
    if pulled.failures:
        raise Unavailable("\n".join(pulled.failures))
    return 0
