"""`consum mcp`, through the protocol's own client."""

import asyncio
import sys

import mcp
from tests.clients.policy import POLICY, QUESTION, RIGHT, WRONG
from tests.samples import NOTICE, TRUE_SUMMARY
from tests.servers import environment

import consum
from consum._mcp import create_server

ASKED = {"text": WRONG, "documents": [POLICY], "question": QUESTION}


def call(url, *calls, **options):
    async def session():
        async with consum.AsyncClient(url) as client, mcp.Client(create_server(client)) as host:
            return [await host.call_tool(*each, **options) for each in calls]

    return asyncio.run(session())


def test_the_command_serves_its_tools_on_stdio(gateway):
    command = mcp.StdioServerParameters(
        command=sys.executable,
        args=["-m", "consum", "mcp", "--url", gateway.url],
        env=environment(support_threshold=0.8, api_key="a-key"),
    )

    async def session():
        async with mcp.Client(command) as host:
            return (await host.list_tools()).tools, await host.call_tool("check", ASKED)

    tools, result = asyncio.run(session())
    assert {tool.name: tool.input_schema["required"] for tool in tools} == {
        "summarize": ["documents"],
        "check": ["text", "documents"],
        "repair": ["text", "documents"],
    }
    assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)
    [claim] = result.structured_content["claims"]
    assert (result.structured_content["verdict"], claim["wrong"]) == ("unsupported", ["30"])
    assert claim["evidence"][0]["text"] in POLICY
    [sent] = gateway.requests
    assert (sent["threshold"], sent["question"], gateway.keys) == (0.8, QUESTION, {"Bearer a-key"})


def test_summarize_passes_its_options_on_and_repair_gives_its_edits(gateway):
    shape = {"documents": [POLICY], "words": 20, "format": "bullets", "focus": "returns"}
    written, mended = call(gateway.url, ("summarize", shape), ("repair", ASKED))
    assert shape.items() <= gateway.requests[0].items()
    assert written.structured_content["summary"] == RIGHT
    assert "candidates" not in written.structured_content
    [edit] = mended.structured_content["edits"]
    assert mended.structured_content["status"] == "repaired"
    assert (edit["before"], edit["after"]) == (WRONG, RIGHT)


def test_omissions_are_listed_on_request(gateway):
    points = [{"text": text, "evidence": [], "covered": text == "A"} for text in "AB"]
    gateway.details = lambda text, body: {"points": points}
    results = call(gateway.url, ("check", ASKED), ("check", ASKED | {"find_omissions": True}))
    assert [result.structured_content["omitted"] for result in results] == [None, ["B"]]


def test_an_error_says_what_to_do_and_the_session_goes_on(gateway):
    faults = iter([(429, {"Retry-After": 7}), None])
    gateway.fault = lambda body: next(faults)
    blank, busy, served = call(
        gateway.url, ("summarize", {"documents": [" "]}), ("check", ASKED), ("check", ASKED)
    )
    assert [result.is_error for result in (blank, busy, served)] == [True, True, False]
    assert "documents.0: must hold text" in blank.content[0].text
    assert "Try again in 7 s." in busy.content[0].text


def test_progress_only_rises(gateway):
    gateway.stages = [{"source": "support", "stage": stage, "done": 1} for stage in ("a", "b")]
    steps = []

    async def on_progress(step, total, message):
        steps.append((step, message))

    call(gateway.url, ("check", ASKED), progress_callback=on_progress)
    assert steps == [(1, "support: a"), (2, "support: b")]


def test_a_real_server_answers_every_tool(tiny_server):
    source = {"documents": [NOTICE, POLICY]}
    asked = source | {"text": TRUE_SUMMARY}
    results = call(tiny_server.url, ("summarize", source), ("check", asked), ("repair", asked))
    written, checked, mended = (result.structured_content for result in results)
    assert written["summary"] and mended["summary"]
    assert len(checked["claims"]) == 2
