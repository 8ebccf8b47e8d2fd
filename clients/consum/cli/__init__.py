"""The `consum` command. Results go to stdout; progress and errors go to stderr."""

import argparse
import atexit
import gc
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

# Each is a module here with `add_arguments(parser)` and `run(arguments) -> exit status`. Only the
# chosen one is imported.
COMMANDS = {
    "summarize": "Summarize a document, and show each claim's evidence",
    "score": "Check a summary against its document; exit 1 if a claim fails",
    "extract": "Print the text of a file, which is what spans refer to",
    "batch": "Summarize or score many documents; run it again to resume",
    "evaluate": "Compare ways of choosing a summary, as the paper does on CNN/DM",
    "compare": "Compare metrics by how well they agree with your labelled summaries",
    "calibrate": "Fit the checker's threshold to your labelled summaries",
    "train": "Train the writer or the controllable summarizer; run it again to resume",
    "study": "Measure which metrics notice a corrupted summary; run it again to resume",
    "serve": "Run the HTTP API, or one of its services",
    "mcp": "Serve summarizing and checking as MCP tools, on stdin and stdout",
    "pull": "Download a profile's models, for use with no network",
}
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except ModuleNotFoundError as error:
        from consum._missing import install_hint

        print(f"consum: this {install_hint(error)}", file=sys.stderr)
        return EXIT_ERROR


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="consum", description="Summaries whose every claim is checked against the source."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if argv and argv[0] == name:
            module = import_module(f"consum.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)

    from consum_core.wire.errors import ConsumError

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that clean-up runs.
    atexit.register(gc.freeze)  # Collecting torch's objects would only delay the exit.
    try:
        status: int = arguments.run(arguments)
    except (ConsumError, OSError) as error:
        print(f"consum: {error}", file=sys.stderr)
        return EXIT_ERROR
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return status
