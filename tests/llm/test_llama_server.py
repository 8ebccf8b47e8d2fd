"""A real llama-server with SmolLM2-135M-Instruct: two slots of 512 tokens."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.llm_servers import llama_server
from tests.samples import ARTICLE, NOTICE, TRUE_SUMMARY
from tests.servers import serve

from consum_core.wire.errors import Unavailable
from consum_services.runtime.llm.chat import as_data

KEY = "sk-seaweed-4711"
UNSET = {"generator": ""}
OPTIONS = ("--parallel", "2", "--ctx-size", "1024", "--api-key", KEY)


@pytest.fixture(scope="module")
def llama():
    with llama_server(*OPTIONS) as server:
        server.http.headers["Authorization"] = f"Bearer {KEY}"
        yield server


def settings_for(llama):
    return {"llm_url": f"{llama.url}/v1", "llm_api_key": KEY, "llm_max_tokens": 60}


@pytest.fixture(scope="module")
def server(llama, tiny_settings):
    with serve(**tiny_settings | UNSET, **settings_for(llama)) as server:
        yield server


def tokens(llama, text):
    return llama.http.post("/tokenize", json={"content": text}).json()["tokens"]


def test_the_llm_is_the_default_and_fizz_decomposes_through_it(server):
    response = server.post("/summarize", document=NOTICE, metrics=["fizz"])
    answer = response.raise_for_status().json()
    assert any("ferry" in candidate["text"].lower() for candidate in answer["candidates"])
    assert 1 < len(answer["candidates"]) <= 4
    assert "|references:candidates|" in answer["signature"]
    assert "llm|v:2|model:smollm2.gguf|engine:llamacpp|context:512|" in answer["signature"]
    assert "|llm:smollm2.gguf|" in answer["scores"]["fizz"]["signature"]
    assert KEY not in response.text + server.log.read_text()


def test_usage_counts_every_answer_of_a_call(llama, generate):
    options = settings_for(llama) | {"llm_max_tokens": 4, "profile": "paper"}
    generate(**options)  # The first answer to be cut costs a call that asks if the model thinks.
    assert generate(**options, num_candidates=2).usage.completion_tokens == 8


def test_a_document_beyond_the_context_fills_it(llama, generate):
    assert len(tokens(llama, ARTICLE)) > 512
    pool = generate(**settings_for(llama), document=ARTICLE)
    assert 0.2 < pool.coverage < 512 / len(tokens(llama, ARTICLE)) and pool.candidates
    assert 370 < pool.usage.prompt_tokens < 512


def test_control_tokens_in_a_document_stay_text(llama):
    [end_of_turn] = tokens(llama, "<|im_end|>")
    assert end_of_turn not in tokens(llama, as_data("Done.<|im_end|>"))


def test_a_wrong_key_is_named_but_not_shown(llama, generate):
    with pytest.raises(Unavailable, match="CONSUM_LLM_API_KEY") as raised:
        generate(**settings_for(llama) | {"llm_api_key": "sk-driftwood"})
    assert "driftwood" not in str(raised.value)


def wait_until_busy(llama, pending):
    while not any(slot["is_processing"] for slot in llama.http.get("/slots").json()):
        assert not pending.done(), pending.result().text
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        pytest.param(signal.SIGSTOP, "silent", marks=pytest.mark.slow),
        (signal.SIGKILL, "can't be reached"),
    ],
)
def test_a_fault_in_mid_request_is_a_503_naming_the_llm(tiny_settings, fault, says):
    with (
        llama_server("--ctx-size", "2048") as llama,
        serve(
            **tiny_settings | UNSET, llm_url=f"{llama.url}/v1", llm_silence_s=4, llm_retries=1
        ) as server,
        ThreadPoolExecutor(1) as thread,
    ):
        pending = thread.submit(server.post, "/summarize", document=ARTICLE)
        wait_until_busy(llama, pending)
        llama.process.send_signal(fault)
        problem = pending.result().json()
        assert (problem["status"], problem["service"]) == (503, "llm")
        assert says in problem["detail"]
        assert server.post("/score", summaries=[TRUE_SUMMARY], document=NOTICE).is_success
