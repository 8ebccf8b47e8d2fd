"""What goes wrong is said in the page's words."""

import re
import signal

import pytest
from playwright.sync_api import expect
from tests.servers import serve
from tests.web.user import DOCUMENT, TRUE, ask_to_check, button, open_files, verdict

GERMAN = (
    "Die Fähre wird ab dem dritten März nicht mehr fahren, weil die Ingenieure viele Risse "
    "gefunden haben. Bis zum Sommer bringt ein Bus die Fahrgäste auf die andere Seite."
)


def cause(page):
    return page.get_by_role("alert").locator(".cause")


@pytest.mark.parametrize(
    ("document", "summary", "message"),
    [
        (None, TRUE, "Paste a document or open a file first."),
        (DOCUMENT, " ", "Paste the summary to check."),
        ("https://news.example/ferry?id=3\n", TRUE, re.compile("^That is only a link")),
        (DOCUMENT, "...", "Your summary must hold text: it has no letter or digit."),
        (DOCUMENT, "a" * 20_001, "Your summary: 20,001 characters are over the limit of 20,000."),
        (GERMAN, TRUE, "The document appears to be in German, and this server reads English."),
    ],
    ids=["no document", "no summary", "link", "no words", "too long", "language"],
)
def test_a_refusal_names_no_field_code_or_setting(page, document, summary, message):
    ask_to_check(page, summary, document)
    expect(cause(page)).to_have_text(message)
    assert "CONSUM_" not in page.get_by_role("alert").inner_text()


def test_keys_rate_limits_and_missing_services(tab):
    alert = tab.get_by_role("alert")
    with serve("gateway", api_keys="a-key-for-the-tests", rate_limit="2/hour") as gateway:
        tab.goto(gateway.url)
        for title, key in [("needs an API key", "wrong"), ("not accept", "a-key-for-the-tests")]:
            open_files(tab, {"notice.txt": DOCUMENT.encode()})
            expect(alert).to_contain_text(title)
            expect(tab.locator("#key")).to_be_focused()
            tab.keyboard.type(f"{key}\n")
        open_files(tab, {"notice.txt": DOCUMENT.encode()})
        expect(tab.locator("#editor")).to_have_value(DOCUMENT)

        button(tab, "Summarize").click()
        expect(alert).to_contain_text("can't do that now")
        assert "CONSUM_" not in alert.inner_text()
        alert.get_by_text("Details", exact=True).click()
        assert "CONSUM_GENERATOR_URL" in alert.inner_text()

        button(tab, "Summarize").click()
        expect(cause(tab)).to_have_text(re.compile(r"^Try again in \d+ minutes\.$"))
    button(tab, "Summarize").click()
    expect(alert).to_contain_text("can't be reached")


def test_a_frozen_server_ends_the_wait(server, page, held):
    page.clock.install()
    page.locator("#editor").fill(f"{DOCUMENT} This is frozen.")
    button(page, "Summarize").click()
    expect(page.locator("#stages")).to_contain_text("60%")
    server.process.send_signal(signal.SIGSTOP)
    try:
        # Bytes that were on their way start the wait anew, so one jump may not do.
        for _ in range(10):
            page.clock.fast_forward(21_000)
        expect(cause(page)).to_contain_text("has stopped answering")
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(page.locator("#progress")).to_be_hidden()


def test_a_silent_request_goes_on_while_the_server_is_alive(page):
    buffered = []
    page.clock.install()
    page.route("**/score/stream", lambda route: buffered.append(route))
    with page.expect_request("**/score/stream"):
        ask_to_check(page, TRUE)
    with page.expect_response("**/healthz"):
        page.clock.fast_forward(21_000)
    buffered[0].continue_()
    expect(verdict(page)).to_have_text("Supported")
