"""An app served from a thread of this process, on a Unix socket that only this user can reach."""

import shutil
import tempfile
import threading
import time
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp

from consum_core.serving.http import KEEP_ALIVE_S


class BackgroundServer:
    """Unlike an in-memory transport, a socket streams, times out and notices a disconnection."""

    def __init__(self, app: ASGIApp, name: str) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="consum-"))
        self.socket = str(self._folder / "app.sock")
        config = uvicorn.Config(
            app,
            uds=self.socket,
            log_config=None,
            access_log=False,
            timeout_keep_alive=KEEP_ALIVE_S,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, name=name, daemon=True)
        self._thread.start()
        while not self._server.started:
            if not self._thread.is_alive():
                self.close()
                raise RuntimeError(f"The {name} did not start.")
            time.sleep(0.002)

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        shutil.rmtree(self._folder, ignore_errors=True)
