"""The tools. They take text, never a path or a URL: a prompt can't make them read anything."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Annotated, TypeVar

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from consum._call import OnProgress
from consum._client import AsyncClient
from consum._mcp.results import Check, Summary
from consum_core.wire.api import Format, Progress
from consum_core.wire.errors import ConsumError

T = TypeVar("T")
Documents = Annotated[
    list[str], Field(description="The source's full text: one item for each document or passage")
]
Text = Annotated[str, Field(description="A summary or an answer. `[2]` cites the second document")]
Question = Annotated[str | None, Field(description="What the text answers, if anything")]
_INSTRUCTIONS = (
    "Summarizes English documents, and checks a text's claims against its sources. "
    "The checker is a model: a verdict is evidence, not proof, so read the passages it gives."
)


def create_server(client: AsyncClient, threshold: float | None = None) -> MCPServer:
    """The threshold is the operator's to set, or a model could lower it until its text passes."""
    server = MCPServer("consum", instructions=_INSTRUCTIONS, log_level="WARNING")
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))

    @tool
    async def summarize(
        context: Context,
        documents: Documents,
        words: Annotated[int | None, Field(description="About how many, 10 to 1,000")] = None,
        format: Format | None = None,
        focus: Annotated[str | None, Field(description="A topic or a question to keep to")] = None,
    ) -> Summary:
        """Summarize documents, with each claim traced to the passage that supports it."""
        response = await _ask(
            context,
            lambda on_progress: client.summarize(
                documents=documents,
                words=words,
                format=format,
                focus=focus or None,
                threshold=threshold,
                on_progress=on_progress,
            ),
        )
        return Summary.of(response)

    @tool
    async def check(
        context: Context,
        text: Text,
        documents: Documents,
        question: Question = None,
        find_omissions: Annotated[bool, Field(description="Also list missing key points")] = False,
    ) -> Check:
        """Check each claim of a text against its sources, and name the words that are wrong."""
        response = await _ask(
            context,
            lambda on_progress: client.score(
                [text],
                documents=documents,
                question=question or None,
                metrics=["support", "completeness"] if find_omissions else ["support"],
                threshold=threshold,
                on_progress=on_progress,
            ),
        )
        return Check.of(response)

    @tool
    async def repair(
        context: Context, text: Text, documents: Documents, question: Question = None
    ) -> Summary:
        """Correct or remove a text's unsupported claims. If that fails, it comes back unchanged,
        with the status `unsupported`."""
        response = await _ask(
            context,
            lambda on_progress: client.summarize(
                documents=documents,
                candidates=[text],
                question=question or None,
                on_unsupported="repair",
                threshold=threshold,
                on_progress=on_progress,
            ),
        )
        return Summary.of(response)

    return server


async def _ask(context: Context, call: Callable[[OnProgress], Awaitable[T]]) -> T:
    """Passes on progress, which keeps a host from timing out, and an error's own words."""
    steps = count(1)  # The protocol wants a number that only rises, and each stage begins anew.
    async with asyncio.TaskGroup() as notifications:

        def notify(progress: Progress) -> None:
            stage = f"{progress.source}: {progress.stage}"
            notifications.create_task(context.report_progress(next(steps), message=stage))

        try:
            return await call(notify)
        except ConsumError as error:
            wait = f" Try again in {error.retry_after_s} s." if error.retry_after_s else ""
            message = f"{error}{wait}"
    raise ToolError(message)  # Inside the group, it would be wrapped.
