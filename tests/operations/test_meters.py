import pytest

from tests.samples import ARTICLE


@pytest.mark.parametrize("engine", ["decoder", "nli"])
def test_each_engine_exports_its_batches_and_its_queue_time(tiny_server, engine):
    def read(name):
        return tiny_server.metric(f"consum_{name}", engine=engine)

    names = ["engine_queue_seconds_count", "batch_size_count", "batch_size_sum", "batch_tokens_sum"]
    before = list(map(read, names))
    tiny_server.post(
        "/summarize", {"Cache-Control": "no-store"}, document=ARTICLE
    ).raise_for_status()
    waits, batches, rows, tokens = (
        read(name) - old for name, old in zip(names, before, strict=True)
    )
    assert waits > 0 and 0 < batches < rows <= tokens
