"""The page in Chromium, against real servers."""

import re

import pytest
from playwright.sync_api import expect
from tests.file_samples import SCAN, pdf, typed
from tests.samples import FALSE_SUMMARY, NOTICE, TRUE_SUMMARY
from tests.servers import serve

from consum_core import selection

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> &amp;'
PHONE = {"width": 360, "height": 740}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_file(page, name, content):
    with page.expect_file_chooser() as chooser:
        button(page, "Open file").click()
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})


def check(page, summary):
    page.get_by_label("Check a summary").check()
    page.get_by_label("Your summary").fill(summary)
    button(page, "Check").click()
    expect(page.locator("#result")).to_be_visible()


def highlighted(page):
    return "".join(page.locator('mark.chosen[data-rank="0"]').all_text_contents())


def test_the_page_is_served_under_a_strict_policy(tiny_server, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    policy = page.goto(tiny_server.url).headers["content-security-policy"]
    expect(page.locator("#legend")).to_contain_text("Contradicted")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert all(url.startswith(tiny_server.url) for url in requested)


def test_markup_stays_text_and_emoji_move_no_span(tiny_server, page):
    document = f"{MARKUP} 🚢🚢 👩‍👩‍👧\n\n{NOTICE.replace('A bus', '🚌 A bus')}"
    first, second = f"The 🚢 ferry has {MARKUP} cracks.", "Tickets stay valid on the bus."
    page.goto(tiny_server.url)
    page.locator("#editor").fill(document)
    check(page, f"{first} {second}")
    page.locator("#claims > li > button").last.click()

    assert highlighted(page) == page.locator("#claims .passage:visible").first.text_content()
    assert second in highlighted(page)
    assert page.locator("#summary .chosen").text_content() == second
    assert page.locator("#reader").text_content() == document
    assert page.locator("#summary").text_content() == f"{first} {second}"
    assert page.locator("main img, main b").count() == 0


def test_a_failing_summary_is_checked_and_repaired_by_keyboard(real_server, page):
    def tab_to(target):
        for _ in range(30):
            if target.evaluate("node => node === document.activeElement"):
                return
            page.keyboard.press("Tab")
        raise AssertionError("Tab never reached it.")

    page.goto(real_server.url)
    tab_to(page.locator("#editor"))
    page.keyboard.insert_text(NOTICE)
    tab_to(page.get_by_role("radio", name="Summarize"))
    page.keyboard.press("ArrowRight")
    tab_to(page.get_by_label("Your summary"))
    page.keyboard.insert_text(FALSE_SUMMARY)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_contain_text("Unsupported")
    expect(page.locator("#claims .badge")).to_have_text(["Supported", re.compile("Contra|Not m")])

    tab_to(page.locator("#claims > li > button").first)
    page.keyboard.press("Enter")
    assert "3 March" in highlighted(page)

    tab_to(button(page, "Repair"))
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Repaired")
    expect(page.locator("#summary")).to_have_text("The Quillby ferry will stop running on 3 March.")
    expect(page.locator("#original del")).to_have_text("A helicopter will replace it.")
    expect(page.locator("#removed .claim-text")).to_contain_text("helicopter")


def test_the_slider_ranks_as_the_gateway_does_and_any_candidate_opens(tiny_server, page):
    candidates = [TRUE_SUMMARY, FALSE_SUMMARY, "A bus runs.", "Tickets stay valid until June."]
    request = {"document": NOTICE, "candidates": candidates, "on_unsupported": "flag"}
    reply = tiny_server.post("/summarize", **request).json()
    # The tiny generator's candidates may all be alike, so the request goes on with these.
    page.route("**/summarize/stream", lambda route: route.continue_(post_data=request))
    page.goto(tiny_server.url)
    button(page, "Example").click()
    button(page, "Summarize").click()
    expect(page.locator("#summary")).to_have_text(reply["summary"])
    expect(page.locator("#plot .point")).to_have_count(4)

    orders = []
    for weight in (0, 1):
        page.get_by_role("slider").fill(str(weight))
        scored = reply["candidates"]
        finals = [
            selection.final_score(c["z_consensus"], c["z_consistency"], weight) for c in scored
        ]
        orders.append(sorted(selection.ranking(finals), key=lambda i: not scored[i]["eligible"]))
        expect(page.locator("#ranking .excerpt")).to_have_text([candidates[i] for i in orders[-1]])
    assert orders[0] != orders[1]

    other = candidates[reply["selected"] - 1]
    page.locator("#ranking button", has_text=other).click()
    expect(page.locator("#summary")).to_have_text(other)
    button(page, "Back to the chosen one").click()
    expect(page.locator("#summary")).to_have_text(reply["summary"])


def test_progress_shows_while_the_work_goes_on(real_server, page):
    page.goto(real_server.url)
    page.locator("#editor").fill(f"{NOTICE} No other test has sent this.")
    button(page, "Summarize").click()
    expect(page.locator("#result")).to_be_visible()
    expect(page.locator("#stages")).to_contain_text("Writing candidates")
    assert page.locator("#drafts li").count() > 0

    button(page, "Edit").click()
    page.keyboard.type("Changed. ")
    expect(page.locator("#result")).to_be_hidden()


def test_cancel_ends_the_request(tiny_server, page):
    page.route("**/summarize/stream", lambda route: None)  # Never answered.
    page.goto(tiny_server.url)
    button(page, "Example").click()
    button(page, "Summarize").click()
    with page.expect_event("requestfailed"):
        button(page, "Cancel").click()
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.parametrize("viewport", [{"width": 1280, "height": 800}, PHONE], ids=["wide", "phone"])
def test_a_claim_scrolls_to_its_evidence_in_a_million_characters(tiny_server, page, viewport):
    filler = "".join(f"Gauge {n} 🌊 showed calm water all day long.\n\n" for n in range(10_800))
    opening, ending = (
        "The lighthouse keeper retired last spring.",
        "Engineers found cracks in the hull.",
    )
    document = f"{filler}{opening}\n\n{filler}{ending}"
    assert 950_000 < len(document) <= 1_000_000
    page.set_viewport_size(viewport)
    page.goto(tiny_server.url)
    page.evaluate("text => navigator.clipboard.writeText(text)", document)
    page.locator("#editor").press("Control+V")
    expect(page.locator("#document-size")).to_contain_text(f"{len(document):,} characters")
    check(page, f"{opening} {ending}")

    for index, sentence in [(1, ending), (0, opening)]:
        claim = page.locator("#claims > li > button").nth(index)
        claim.click()
        expect(page.locator("mark.chosen", has_text=sentence)).to_be_in_viewport()
        expect(claim).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


def test_a_key_is_asked_for_and_errors_name_their_cause(page):
    with serve("gateway", api_keys="a-key-for-the-tests") as gateway:
        page.goto(gateway.url)
        alert = page.get_by_role("alert")
        button(page, "Summarize").click()
        expect(alert).to_contain_text("Paste a document")

        partly_scanned = pdf(typed("The ferry stops."), SCAN)
        open_file(page, "notice.pdf", partly_scanned)
        expect(alert).to_contain_text("needs a valid API key")
        expect(page.locator("#key")).to_be_focused()
        page.keyboard.type("a-key-for-the-tests\n")

        open_file(page, "scan.pdf", pdf(SCAN))
        expect(alert).to_contain_text("scan.pdf is a scan")
        open_file(page, "notice.pdf", partly_scanned)
        expect(page.locator("#editor")).to_have_value("The ferry stops.")
        expect(page.locator("#file-warnings")).to_contain_text("page 2 of 2")

        button(page, "Summarize").click()
        expect(alert).to_contain_text("CONSUM_GENERATOR_URL")
    button(page, "Summarize").click()
    expect(alert).to_contain_text("can't be reached")
