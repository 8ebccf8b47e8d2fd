"""`consum pull`"""

import argparse

from consum.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile", choices=options.PROFILES, help="default: full on a GPU, quick elsewhere"
    )
    parser.add_argument(
        "--study", action="store_true", help="also the models of the study's metrics (3 GB)"
    )


def run(arguments: argparse.Namespace) -> int:
    from consum._settings_errors import readable_settings_errors
    from consum._wiring import pull_models
    from consum.cli.progress import show_progress
    from consum_core.wire.errors import Unavailable

    with readable_settings_errors(), show_progress() as on_progress:
        given = options.given(arguments, ["profile"])
        pulled = pull_models(on_progress, arguments.study, **given)
    for identity, folder in pulled.folders.items():
        print(identity, folder, sep="\t")
    if pulled.failures:
        raise Unavailable("\n".join(pulled.failures))
    return 0
