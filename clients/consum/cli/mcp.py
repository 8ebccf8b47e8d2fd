"""`consum mcp`"""

import argparse
import asyncio

import consum
from consum.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_threshold_option(parser)
    options.add_client_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from consum._mcp import create_server

    async def serve() -> None:
        async with consum.AsyncClient(**options.client_options(arguments)) as client:
            await create_server(client, **options.threshold_option(arguments)).run_stdio_async()

    asyncio.run(serve())
    return 0
