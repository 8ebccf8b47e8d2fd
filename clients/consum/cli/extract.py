"""`consum extract`"""

import argparse
import sys

from consum.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a document, mail or captions; - is stdin")
    options.add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    from consum.cli.files import read_file

    extracted = read_file(arguments.file)
    output = f"{extracted.model_dump_json(indent=2)}\n" if arguments.json else extracted.text
    # As bytes, since a changed line ending would move every span after it.
    sys.stdout.buffer.write(output.encode())
    return 0
