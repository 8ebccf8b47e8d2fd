import pytest

from tests import tiny_models
from tests.samples import ARTICLE, FALSE_SUMMARY, NOTICE
from tests.servers import serve

CHECK = {"document": NOTICE, "summaries": [FALSE_SUMMARY]}
WORK = {
    "decoder": ("/summarize", {"document": ARTICLE}),
    "nli": ("/score", CHECK | {"metrics": ["fenice"]}),
    "checker": ("/score", CHECK),
}


@pytest.fixture(scope="module")
def server(tiny_settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meters") / "adapter"
    adapter = tiny_models.save_lora(folder, "checker", tiny_settings["support_model"])
    with serve(**tiny_settings | {"support_adapter": adapter}) as server:
        yield server


@pytest.mark.parametrize("engine", WORK)
def test_each_engine_exports_its_batches_and_its_queue_time(server, engine):
    def read(name):
        return server.metric(f"consum_{name}", engine=engine)

    names = ["engine_queue_seconds_count", "batch_size_count", "batch_size_sum", "batch_tokens_sum"]
    before, (path, body) = list(map(read, names)), WORK[engine]
    server.post(path, **body).raise_for_status()
    waits, batches, rows, tokens = (
        read(name) - old for name, old in zip(names, before, strict=True)
    )
    assert waits > 0 and 0 < batches < rows <= tokens
