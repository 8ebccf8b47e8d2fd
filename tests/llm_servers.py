"""LLM servers on loopback: a real llama-server, and a scripted one that can misbehave."""

import json
import os
import select
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from tests.servers import Server, free_port, require_program

TOOLS = Path(__file__).parents[1] / ".tools"
HINT = "run .ci/install-llm"


def require_tool_file(name):
    if not (TOOLS / name).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is missing: {HINT}")
    return TOOLS / name


@contextmanager
def llama_server(*options, model="smollm2.gguf"):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [require_program("llama-server", HINT), "-m", require_tool_file(model)]
    # One thread: several spin while they wait for each other, which stalls a busy machine.
    command += ["--port", str(port), "--threads", "1", *options]
    with tempfile.NamedTemporaryFile() as log, httpx.Client(base_url=url) as http:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            server = Server(url, process, Path(log.name), http)
            server.wait_for("/health")
            yield server
        finally:
            process.kill()
            process.wait()


def completion(*texts, finish_reason="stop", prompt_tokens=10):
    choices = [
        {"index": index, "message": {"content": text}, "finish_reason": finish_reason}
        for index, text in enumerate(texts)
    ]
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 5 * len(texts)}
    return 200, {"choices": choices, "usage": usage}


def refusal(message, status=400, **headers):
    return status, {"error": {"message": message}}, headers


def numbered(body):
    return completion(*(f"Ferry {body['seed'] + row} will stop." for row in range(body["n"])))


def thinker(style, answer):
    """A reasoning model that needs 1,000 tokens, and shows its thoughts as one server does."""
    thoughts = "Step 1 is to read it. Then I think."

    def reply(body):
        ends = body["max_tokens"] >= 1000
        said = f"</think>\n{answer}" if ends else ""
        if style == "refuses" and not ends:
            return refusal("Could not finish the message because max_tokens was reached.")
        inline = {"tagged": f"<think>{thoughts}{said}", "unmarked": f"{thoughts}{said}"}
        content = inline.get(style, answer if ends else "The" if style == "hidden" else "")
        status, whole = completion(
            *[content] * body["n"], finish_reason="stop" if ends else "length"
        )
        if style == "apart":
            whole["choices"][0]["message"]["reasoning_content"] = thoughts
        if style == "hidden":
            whole["usage"]["total_tokens"] = 500
        return status, whole

    return reply


class ScriptedLlm(ThreadingHTTPServer):
    """`answer` takes a chat request's body, and gives (status, body[, headers]) or None to hang."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.cards = [{"id": "scripted"}]
        self.listing = lambda: (200, {"data": self.cards})
        self.answer = numbered
        self.requests, self.keys = [], []
        self.hanging, self.hung_up = threading.Event(), threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(*self.server.listing())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.keys.append(self.headers["Authorization"])
        if reply := self.server.answer(body):
            self._reply(*reply)
        else:
            self.server.hanging.set()
            if select.select([self.connection], [], [], 120)[0]:
                self.server.hung_up.set()

    def _reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted_llm():
    with ScriptedLlm() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
