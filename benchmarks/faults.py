"""What a failing Redis adds to a request, and how soon a lost service is reported. The models are
tiny, so that their time hides nothing."""

import asyncio
import signal
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

from tests import tiny_models
from tests.operations.cluster import GATE_OF, Cluster, Gates, gated_request, without_bookkeeping
from tests.servers import free_port

from benchmarks import common
from consum_core.wire.internal import ROLES

REQUESTS = 15
FAULTS = (signal.SIGSTOP, signal.SIGKILL)


class SlowLink:
    """A relay to Redis that holds back each reply."""

    def __init__(self, redis_port):
        self.port, self.delay_s, self._redis_port = free_port(), 0, redis_port
        threading.Thread(target=asyncio.run, args=[self._listen()], daemon=True).start()

    async def _listen(self):
        server = await asyncio.start_server(self._relay, "127.0.0.1", self.port)
        await server.serve_forever()

    async def _relay(self, from_client, to_client):
        async def copy(reader, writer, slowly):
            while data := await reader.read(2**20):
                await asyncio.sleep(self.delay_s if slowly else 0)
                writer.write(data)
            writer.close()

        try:
            from_redis, to_redis = await asyncio.open_connection("127.0.0.1", self._redis_port)
            await asyncio.gather(
                copy(from_client, to_redis, False), copy(from_redis, to_client, True)
            )
        except OSError:
            to_client.close()


def measure(server, state, before_each=lambda: None):
    """Each request against itself with `no-store`, which never touches Redis."""
    body, extra_ms, same = gated_request(), [], True
    for _ in range(REQUESTS):
        before_each()
        bare, response = (
            server.post("/summarize", headers, **body)
            for headers in ({"Cache-Control": "no-store"}, None)
        )
        extra_ms.append(1000 * (response.elapsed - bare.elapsed).total_seconds())
        same &= without_bookkeeping(response) == without_bookkeeping(bare)
    added = f"median {median(extra_ms):.0f} ms, at most {max(extra_ms):.0f} ms"
    print(f"{state}: adds {added}; the same answers: {same}", flush=True)


def fail_redis(cluster):
    client = cluster.redis.client
    link = SlowLink(client.get_connection_kwargs()["port"])
    with cluster.gateway(redis_url=f"redis://127.0.0.1:{link.port}") as gateway:
        measure(gateway, "healthy and empty", client.flushall)
        measure(gateway, "garbage", lambda: client.mset(dict.fromkeys(client.keys(), "x" * 999)))
        for delay_ms in (10, 25, 55, 500):
            link.delay_s = delay_ms / 1000
            measure(gateway, f"{delay_ms} ms slow and empty", client.flushall)
        link.delay_s = 0
        time.sleep(2)
        cluster.redis.process.send_signal(signal.SIGSTOP)
        measure(gateway, "frozen")
        cluster.redis.process.kill()
        measure(gateway, "killed")


def lose(cluster, gateway, role, fault):
    process = cluster.services[role].process
    with cluster.gates.shut(role):
        pending = cluster.send(gateway, "/summarize", gated_request())
        cluster.gates.wait_for(role)
        process.send_signal(fault)
        lost = time.perf_counter()
        problem = pending.result().json()
        seconds = time.perf_counter() - lost
    print(f"{role}, {fault.name}: {problem['status']} for {problem['service']} in {seconds:.2f} s")
    process.send_signal(signal.SIGCONT)


def main():
    common.print_hardware()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gates = Gates(folder)
        gates.env["OMP_NUM_THREADS"] = "1"
        with Cluster(gates, tiny_models.settings(folder)) as cluster:
            cluster.start("redis", *ROLES)
            fail_redis(cluster)
            with cluster.gateway() as gateway:
                for role in GATE_OF:
                    for fault in FAULTS:
                        lose(cluster, gateway, role, fault)
                    cluster.start(role)


if __name__ == "__main__":
    main()
