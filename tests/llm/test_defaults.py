"""How an LLM changes what a request leaves out."""

import pytest
from tests.llm_servers import refusal
from tests.samples import NOTICE
from tests.servers import serve

from consum_core.settings import Settings
from consum_services.generator.llm.settings import LlmGeneratorSettings

URL = "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        ({"profile": "quick"}, (4, 0)),
        ({"profile": "full"}, (4, 0)),
        ({"profile": "paper"}, (16, 64)),
        ({"profile": "paper", "num_references": 8}, (16, 8)),
        ({"num_candidates": 6, "llm_num_candidates": 2}, (2, 0)),
    ],
)
def test_pool_sizes(given, sizes):
    settings = Settings(llm_url=URL, **given)
    assert (settings.generator, settings.of_plugin(LlmGeneratorSettings).default_pool()) == (
        "llm",
        sizes,
    )


def test_a_set_generator_stays_the_default():
    assert Settings(llm_url=URL, generator="bart").generator == "bart"


def test_bart_keeps_the_profiles_pool_and_the_key_stays_secret(llm, tiny_settings):
    key = "sk-seaweed-4711"
    with serve(
        **tiny_settings | {"generator": ""}, profile="full", llm_url=llm.url, llm_api_key=key
    ) as server:
        by_llm = server.post("/summarize", document=NOTICE).json()
        by_bart = server.post("/summarize", document=NOTICE, generator="bart").json()
        assert "|candidates:4|references:candidates|" in by_llm["signature"]
        assert by_llm["usage"] == {"prompt_tokens": 10, "completion_tokens": 20}
        assert "+ bart|" in by_bart["signature"] and "|references:64|" in by_bart["signature"]

        llm.answer = lambda _: refusal(f"{key} may not read {NOTICE}")
        refused = server.post("/summarize", document=NOTICE, seed=1)
        assert (refused.status_code, refused.json()["service"]) == (503, "llm")
        shown = refused.text + by_llm["signature"] + server.log.read_text()
        assert key not in shown and "Quillby" not in shown
