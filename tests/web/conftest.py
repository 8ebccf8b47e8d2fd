import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.servers import require_program, serve
from tests.web.user import DESKTOP, PLAIN_HTTP_HOST

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def hold_file(tmp_path_factory):
    return tmp_path_factory.mktemp("web") / "hold"


@pytest.fixture(scope="session")
def server(tiny_settings, hold_file):
    """`consum serve` with the stand-ins. It also answers to a name that is not loopback's."""
    with serve(
        program=[sys.executable, "-P", Path(__file__).with_name("stand_ins.py")],
        env={"HOLD_FILE": str(hold_file)},
        allowed_hosts=PLAIN_HTTP_HOST,
        **tiny_settings | {"generator": "writer"},
    ) as server:
        yield server


@pytest.fixture
def held(hold_file):
    """The writer waits until this file is gone. It needs a document that is not in the cache."""
    hold_file.touch()
    yield hold_file
    hold_file.unlink(missing_ok=True)


@pytest.fixture(scope="module")
def browser():
    # Playwright runs an event loop in this thread, so it must end before other modules' tests.
    chromium = require_program("chromium", "apt-get install chromium")
    with sync_playwright() as playwright:
        rule = f"--host-resolver-rules=MAP {PLAIN_HTTP_HOST} 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[rule, "--no-proxy-server"])


@pytest.fixture
def tab(browser):
    """It fails its test on an uncaught error, or on anything that the policy blocks."""
    faults = []
    with browser.new_context(
        viewport=DESKTOP, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        tab = context.new_page()
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert faults == []


@pytest.fixture
def page(tab, server):
    tab.goto(server.url)
    return tab
