"""ConSUM split over processes: three services, Redis, and any number of gateways."""

import os
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from consum_core.wire.internal import ROLES
from tests.servers import free_port, redis_server, serve, wait_until

SERVICE_KEY = "key-of-the-services"
SERVICE_QUEUE = 4
GATE_OF = {"generator": "gated", "consistency": "gated_check", "utility": "gated_utility"}
_ENTRY_POINTS = """
[consum.generators]
gated = tests.operations.gates:GatedGenerator
[consum.consistency]
gated_check = tests.operations.gates:GatedMetric
[consum.utility]
gated_utility = tests.operations.gates:GatedMetric
"""


def new_document():
    return f"The Quillby ferry {uuid.uuid4().hex} will stop. A bus will run."


def gated_request(**changes):
    """A new POST /summarize that passes a gate in each service."""
    return {"document": new_document(), **GATE_OF, **changes}


def small_score(**changes):
    return {"document": new_document(), "summaries": ["A bus will run."], **changes}


class Gates:
    """The test's side of `gates.py`. `env` installs its plugins in a process."""

    def __init__(self, folder):
        self._folder = folder
        package = folder / "gates-1.dist-info"
        package.mkdir()
        (package / "METADATA").write_text("Name: gates\nVersion: 1\n")
        (package / "entry_points.txt").write_text(_ENTRY_POINTS)
        self.set_version(1)
        path = os.pathsep.join(map(str, [folder, Path(__file__).parents[2], *sys.path]))
        self.env = {"GATES": str(folder), "PYTHONPATH": path}

    def set_version(self, version):
        (self._folder / "next").write_text(str(version))
        (self._folder / "next").replace(self._folder / "version")

    def count(self, role, event="started"):
        """Since its gate was last shut."""
        return len(list(self._folder.glob(f"{GATE_OF[role]}.{event}.*")))

    def wait_for(self, role, event="started", count=1):
        wait_until(lambda: self.count(role, event) >= count)

    @contextmanager
    def shut(self, role):
        for mark in self._folder.glob(f"{GATE_OF[role]}.*"):
            mark.unlink()
        gate = self._folder / f"{GATE_OF[role]}.shut"
        gate.touch()
        try:
            yield
        finally:
            gate.unlink()


class Cluster(ExitStack):
    def __init__(self, gates, models):
        super().__init__()
        self.gates = gates
        self.services = {}
        self._models = models
        self._ports = {name: free_port() for name in (*ROLES, "redis")}
        self._threads = ThreadPoolExecutor(32)

    def start(self, *names):
        """Also after a kill: each comes back at its old address."""
        for name in names:
            if name == "redis":
                self.redis = self.enter_context(redis_server(self._ports[name]))
                continue
            settings = self._models | {"api_keys": SERVICE_KEY, "max_queue": SERVICE_QUEUE}
            service = serve(name, self._ports[name], None, self.gates.env, **settings)
            self.services[name] = self.enter_context(service)
        for service in self.services.values():
            service.wait_for("/readyz")

    def gateway(self, **settings):
        urls = {f"{role}_url": service.url for role, service in self.services.items()}
        shared = {"redis_url": self.redis.url, "service_key": SERVICE_KEY}
        shared["generator"] = self._models["generator"]
        return serve("gateway", **urls | shared | settings)

    def send(self, server, path, body, headers=None):
        """-> the response's future"""
        return self._threads.submit(server.post, path, headers, **body)


def without_bookkeeping(response):
    """What of an answer must not depend on how it came about."""
    assert response.status_code == 200, response.text
    return {k: v for k, v in response.json().items() if k not in ("timings_ms", "cache", "usage")}


def leaves(value, path=()):
    """Flattens JSON, for `pytest.approx`."""
    if not isinstance(value, dict | list):
        return {path: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, child in children for at, leaf in leaves(child, (*path, key)).items()}


def queue_depth(server):
    return server.metric("consum_queue_depth")
