"""Asking for a summary, and waiting for it."""

import pytest
from playwright.sync_api import expect
from tests.web.user import (
    DOCUMENT,
    INVENTED,
    SENTENCES,
    TRUE,
    button,
    claims,
    highlighted,
    open_files,
    summarize,
    verdict,
)

from consum_core import selection


@pytest.mark.parametrize(("kind", "field"), [("About", "words"), ("At most", "max_words")])
def test_length_bullets_and_focus_shape_the_request(page, kind, field):
    page.get_by_label("Kind of length").select_option(kind)
    page.get_by_role("spinbutton").fill("30")
    page.get_by_label("Bullets").check()
    page.get_by_label("Focus").fill("the bus and tickets")
    with page.expect_request("**/summarize/stream") as sent:
        summarize(page)
    assert [name for name, value in sent.value.post_data_json.items() if value == 30] == [field]
    assert page.locator("#summary").inner_text() == f"- {SENTENCES[2]}\n- {SENTENCES[3]}"
    expect(page.locator("#summary-focus")).to_have_text("Focus: the bus and tickets")


def test_a_focus_that_the_document_lacks_is_said_to_be_lacking(page):
    page.get_by_label("Focus").fill("volcanoes")
    summarize(page)
    expect(verdict(page)).to_have_text("Nothing on that")


def test_a_summary_comes_with_the_key_points_that_it_omits(page):
    summarize(page)
    expect(page.locator("#summary")).to_have_text(TRUE)
    expect(verdict(page)).to_have_text("Supported")
    expect(page.locator("#omitted .claim-text")).to_have_text(SENTENCES[2:])


def test_a_claim_turns_to_its_own_file_among_several(page):
    open_files(page, {"a.txt": SENTENCES[0].encode(), "b.txt": SENTENCES[1].encode()})
    summarize(page, document=None)
    claims(page).last.click()
    expect(page.locator("#documents [aria-current=true]")).to_have_text("[2] b.txt")
    expect(page.locator("#claims cite:visible")).to_have_text("b.txt")
    assert highlighted(page) == SENTENCES[1]

    button(page, "Remove [1] a.txt").click()
    expect(page.locator("#result")).to_be_hidden()
    button(page, "Add").click()
    with page.expect_request("**/summarize/stream") as sent:
        summarize(page, SENTENCES[2])
    assert sent.value.post_data_json["documents"] == SENTENCES[1:3]


def test_the_ranking_is_folded_away_and_ranks_as_the_gateway_does(server, page):
    request = {"document": DOCUMENT, "candidates": [*SENTENCES[::-1], f"{TRUE} {INVENTED}", TRUE]}
    reply = server.post("/summarize", **request).json()
    scored = reply["candidates"]
    page.route("**/summarize/stream", lambda route: route.continue_(post_data=request))
    summarize(page)
    expect(page.locator("#ranking")).to_be_hidden()
    page.get_by_text("How it was chosen").click()
    expect(page.locator("#plot .point")).to_have_count(len(scored))

    orders = []
    for weight in (0, 1):
        page.get_by_role("slider").fill(str(weight))
        finals = [
            selection.final_score(c["z_consensus"], c["z_consistency"], weight) for c in scored
        ]
        order = sorted(selection.ranking(finals), key=lambda index: not scored[index]["eligible"])
        orders.append([scored[index]["text"] for index in order])
        expect(page.locator("#ranking .excerpt")).to_have_text(orders[-1])
    assert orders[0] != orders[1]

    page.locator("#ranking button").last.click()
    expect(page.locator("#summary")).to_have_text(orders[-1][-1])
    button(page, "Back").click()
    expect(page.locator("#summary")).to_have_text(reply["summary"])


def test_a_draft_grows_and_is_marked_unchecked_until_the_result_comes(page, held):
    page.locator("#editor").fill(f"{DOCUMENT} This is drafted.")
    button(page, "Summarize").click()
    expect(page.locator("#stages")).to_contain_text("Writing60%")
    draft = page.get_by_role("group", name="Unchecked draft")
    expect(draft).to_be_hidden()
    for text in ("The <b>ferry", "The <b>ferry</b> will"):
        held.write_text(text)
        expect(draft.locator(".prose")).to_have_text(text)
    expect(page.locator("#result")).to_be_hidden()

    held.unlink()
    expect(verdict(page)).to_have_text("Supported")
    expect(draft).to_be_hidden()


def test_cancel_ends_the_request_and_takes_the_draft_away(page, held):
    held.write_text("The ferry")
    page.locator("#editor").fill(f"{DOCUMENT} This is cancelled.")
    button(page, "Summarize").click()
    expect(page.locator("#draft")).to_be_visible()
    with page.expect_event("requestfailed"):
        button(page, "Cancel").click()
    expect(page.locator("#draft")).to_be_hidden()
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()
