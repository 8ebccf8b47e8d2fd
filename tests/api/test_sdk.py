import asyncio

import pytest
from tests.samples import ARTICLE, NOTICE, TRUE_SUMMARY
from tests.servers import free_port

import consum


def test_every_exported_name_exists():
    assert all(getattr(consum, name).__name__ == name for name in consum.__all__)


def test_the_async_client_in_process_agrees_with_the_sync_client_of_a_server(
    tiny_settings, tiny_server
):
    async def ask():
        async with consum.AsyncClient(**tiny_settings) as client:
            return await asyncio.gather(
                client.summarize(ARTICLE), client.score([TRUE_SUMMARY], document=NOTICE)
            )

    summarized, scored = asyncio.run(ask())
    with consum.Client(tiny_server.url) as client:
        assert client.summarize(ARTICLE).candidates == summarized.candidates
        assert client.score([TRUE_SUMMARY], document=NOTICE) == scored


def test_line_separators_in_text_survive_the_streams(tiny_server):
    summary = "A bus\u2028will\x85replace\rthe ferry."
    with consum.Client(tiny_server.url) as client:
        assert client.summarize(NOTICE, candidates=[summary]).summary == summary


def test_progress_is_reported(real_server):
    seen = []
    with consum.Client(real_server.url, no_store=True) as client:
        client.summarize(NOTICE, on_progress=seen.append)
    steps = [progress.done for progress in seen if progress.stage == "decode"]
    assert len(steps) > 1
    assert steps == sorted(steps)
    assert any("ferry" in (progress.draft or "") for progress in seen)


def test_errors_arrive_as_their_own_types(real_client):
    with pytest.raises(consum.TooLarge, match=r"^num_candidates: 99 candidates") as refused:
        real_client.summarize(NOTICE, num_candidates=99)
    assert refused.value.field == "num_candidates"
    with pytest.raises(consum.InvalidRequest, match=r"^wieght: "):
        real_client.summarize(NOTICE, wieght=1)
    with pytest.raises(consum.DeadlineExceeded):
        real_client.summarize(ARTICLE, seed=99, deadline_ms=20)


def test_an_absent_server_is_unavailable():
    with (
        consum.Client(f"http://127.0.0.1:{free_port()}") as client,
        pytest.raises(consum.Unavailable),
    ):
        client.summarize(NOTICE)


def test_a_model_that_cannot_load_names_its_setting(tiny_settings, tmp_path):
    with (
        consum.Client(**tiny_settings | {"bart_model": str(tmp_path)}) as client,
        pytest.raises(consum.Unavailable, match="CONSUM_BART_MODEL"),
    ):
        client.summarize(NOTICE)
