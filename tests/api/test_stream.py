"""POST /summarize/stream, as a client without the SDK sees it."""

import json

from httpx_sse import connect_sse
from tests.samples import NOTICE


def test_events_come_in_order_and_end_with_the_plain_routes_answer(real_server):
    body = {"document": NOTICE, "seed": 41}
    with connect_sse(real_server.http, "POST", "/summarize/stream", json=body) as source:
        events = list(source.iter_sse())
    names = [event.event for event in events]
    assert names[0] == "stage"
    assert [name for name in names if name != "stage"] == ["candidates", "scores", "result"]
    plain = real_server.post("/summarize", **body).json()
    assert json.loads(events[-1].data)["candidates"] == plain["candidates"]
