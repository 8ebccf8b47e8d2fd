import pytest
from playwright.sync_api import expect, sync_playwright
from tests.servers import require_program

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    # Playwright runs an event loop in this thread, so it must end before other modules' tests.
    chromium = require_program("chromium", "apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab that fails its test on an uncaught error, or on anything that the policy blocks."""
    faults = []
    with browser.new_context(
        viewport={"width": 1280, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []
