"""The public API with no models behind it, for runs of many rows and for scripted faults."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FakeGateway(ThreadingHTTPServer):
    """`fault` takes a request's body. It may block, and gives None or (status, headers)."""

    def __init__(self, remembers):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.remembers = remembers
        self.requests, self.priorities, self.keys = [], set(), set()
        self.fault = lambda body: None
        self.score = lambda metric, text, body: len(text) / 1000
        self.details = lambda text, body: {}
        self.stages = []
        self.version = 1

    def handle_error(self, request, client_address):
        """Tests kill their clients."""

    def scored(self, body):
        def result(metric, text):
            score = self.score(metric, text, body)
            verdict = "supported" if score >= 0.5 else "unsupported"
            signed = {"score": score, "signature": self._signature(metric), "verdict": verdict}
            return signed | self.details(text, body)

        metrics = body.get("metrics", ["support"])
        return {"results": [{m: result(m, text) for m in metrics} for text in body["summaries"]]}

    def summarized(self, body):
        scores = dict.fromkeys(["consistency", "consensus", "z_consistency", "z_consensus"], 0)
        texts = body.get("candidates") or [body["document"][:200]]
        rest = {"final": 0, "eligible": True, "claims": [], "truncated": False}
        return {
            "summary": texts[0],
            "status": "supported",
            "selected": 0,
            "candidates": [{"text": text, **scores, **rest} for text in texts],
            "coverage": 1,
            "signature": " + ".join(map(self._signature, ["consum", "bart", "support"])),
            **{name: [] for name in ("claims", "removed")},
            **{name: {} for name in ("scores", "usage", "timings_ms", "cache")},
        }

    def _signature(self, name):
        return f"{name}|v:{self.version}|published:no"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if server.remembers:
            server.requests.append(body)
            server.priorities.add(self.headers["Consum-Priority"])
            server.keys.add(self.headers["Authorization"])
        status, headers = server.fault(body) or (200, {"Content-Type": "text/event-stream"})
        answer = server.scored if self.path.startswith("/score") else server.summarized
        stages = [("stage", stage) for stage in server.stages]
        events = [*stages, ("result", answer(body))] if status == 200 else []
        content = "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in events)
        with suppress(OSError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content.encode())

    def log_message(self, *_):
        pass


@contextmanager
def fake_gateway(remembers=True):
    with FakeGateway(remembers) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
