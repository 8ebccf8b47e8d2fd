"""A real Ollama with SmolLM2-135M-Instruct, which cuts a prompt to its 1,024 tokens in silence."""

import os
import subprocess

import httpx
import pytest
from tests.llm_servers import HINT, require_tool_file
from tests.servers import Server, free_port, require_program, running

CONTEXT = 1024
# Each digit is a token.
ROWS = [f"Lot {1000 + n} cost 1,234,567.89 on 2031-04-05." for n in range(40)]


@pytest.fixture
def ollama(tmp_path):
    program, host = require_program("ollama", HINT), f"127.0.0.1:{free_port()}"
    env = os.environ | {"HOME": str(tmp_path), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    (tmp_path / "Modelfile").write_text(
        f"FROM {require_tool_file('smollm2.gguf')}\n"
        f"PARAMETER num_ctx {CONTEXT}\nPARAMETER num_thread 1\n"
    )
    with (
        (tmp_path / "log").open("w") as log,
        running([program, "serve"], env=env, stdout=log, stderr=log) as process,
        httpx.Client(base_url=f"http://{host}") as http,
    ):
        server = Server(f"http://{host}", process, tmp_path / "log", http)
        server.wait_for("/")
        subprocess.run([program, "create", "smol"], cwd=tmp_path, env=env, check=True)
        yield server


@pytest.mark.slow
def test_a_cut_prompt_is_noticed_and_fitted(ollama, generate):
    options = {"llm_url": f"{ollama.url}/v1", "llm_silence_s": 120, "llm_max_tokens": 8}
    # As the paper does, it keeps an unfinished answer.
    pool = generate(**options, profile="paper", document=" ".join(ROWS))
    assert "truncating input prompt" in ollama.log.read_text()
    assert 0.4 < pool.coverage < CONTEXT / (len(ROWS) * 34)
