"""Checking a summary: verdicts, evidence, repair and export."""

import json

import pytest
from playwright.sync_api import expect
from tests.web.user import (
    DESKTOP,
    DOCUMENT,
    INVENTED,
    PHONE,
    PHONE_ON_ITS_SIDE,
    PLAIN_HTTP_HOST,
    SENTENCES,
    TRUE,
    WRONG_NUMBER,
    button,
    check,
    claims,
    highlighted,
    open_files,
    saved,
    verdict,
)

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> &amp;'


def test_the_page_is_served_under_a_strict_policy(server, tab):
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    policy = tab.goto(server.url).headers["content-security-policy"]
    expect(tab.locator("#legend")).to_contain_text("Contradicted")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert all(url.startswith(server.url) for url in requested)


def test_markup_stays_text_and_emoji_move_no_span(page):
    document = f"{MARKUP} 🚢🚢 👩‍👩‍👧\n\n{DOCUMENT}"
    first, second = f"The 🚢 ferry has {MARKUP} cracks.", "Engineers 🚢 found 17 cracks."
    check(page, f"{first} {second}", document)
    claims(page).last.click()

    assert highlighted(page) == SENTENCES[1]
    assert "".join(page.locator("#summary .chosen").all_text_contents()) == second
    expect(page.locator("#summary .chosen .wrong")).to_have_text("17")
    expect(claims(page).last.locator(".wrong")).to_have_text("17")
    assert page.locator("#reader").text_content() == document
    assert page.locator("#summary").text_content() == f"{first} {second}"
    assert page.locator("main img, main b").count() == 0


@pytest.mark.parametrize("models", ["server", "real_server"])
def test_a_failing_summary_is_checked_and_repaired_by_keyboard(request, tab, models):
    def tab_to(target):
        for _ in range(40):
            if target.evaluate("node => node === document.activeElement"):
                return
            tab.keyboard.press("Tab")
        raise AssertionError("Tab never reached it.")

    tab.goto(request.getfixturevalue(models).url)
    tab_to(tab.locator("#editor"))
    tab.keyboard.insert_text(DOCUMENT)
    tab_to(tab.get_by_role("radio", name="Summarize"))
    tab.keyboard.press("ArrowRight")
    tab_to(tab.get_by_label("Your summary"))
    tab.keyboard.insert_text(f"{SENTENCES[0]} {INVENTED}")
    tab.keyboard.press("Control+Enter")
    expect(verdict(tab)).to_have_text("Unsupported")

    tab_to(claims(tab).first)
    tab.keyboard.press("Enter")
    assert highlighted(tab) == SENTENCES[0]

    tab_to(button(tab, "Repair"))
    tab.keyboard.press("Enter")
    expect(verdict(tab)).to_have_text("Repaired")
    expect(tab.locator("#summary")).to_have_text(SENTENCES[0])
    expect(tab.locator("#removed .claim-text")).to_have_text(INVENTED)


def test_wrong_words_are_marked_and_skipped_text_is_shown_as_unchecked(page):
    check(page, f"Hello there! {WRONG_NUMBER}")
    badges = page.locator("#claims .badge")
    expect(badges).to_have_text(["Not checked", "Supported", "Contradicted"])
    expect(page.locator("#summary .wrong")).to_have_text("9,000")
    expect(page.locator("#summary .skipped")).to_have_text("Hello there!")
    expect(page.locator("#status")).to_contain_text("1 part went unchecked")


def test_a_text_without_claims_is_not_called_supported(page):
    check(page, "Hello there!")
    expect(verdict(page)).to_have_text("Nothing to check")
    expect(button(page, "Repair")).to_be_hidden()


def test_a_question_goes_with_its_answer(page):
    page.get_by_label("Check a summary").check()
    page.get_by_label("Question").fill("When does the ferry stop?")
    with page.expect_request("**/score/stream") as sent:
        check(page, "3 March.")
    assert sent.value.post_data_json["question"] == "When does the ferry stop?"

    page.get_by_label("Question").fill("When does the bus stop?")
    expect(page.locator("#result")).to_be_hidden()


def test_a_summary_can_come_from_a_file(page):
    page.get_by_label("Check a summary").check()
    open_files(page, {"summary.txt": TRUE.encode()}, through="Open summary file")
    expect(page.get_by_label("Your summary")).to_have_value(TRUE)


def test_what_a_summary_leaves_out_is_found_on_request(page):
    check(page, TRUE)
    button(page, "What does it leave out?").click()
    expect(page.locator("#omitted .claim-text")).to_have_text(SENTENCES[2:])
    page.locator("#omitted > li > button").last.click()
    assert highlighted(page) == SENTENCES[3]


def test_a_repair_is_a_before_and_after_that_can_be_taken_over(page):
    own, box = f"{WRONG_NUMBER} {INVENTED}", page.get_by_label("Your summary")
    check(page, own)
    button(page, "Repair").click()
    expect(page.locator("#original del")).to_have_text(["9,000", INVENTED])
    expect(page.locator("#original ins")).to_have_text("240")
    expect(box).to_have_value(own)

    button(page, "Use this").click()
    expect(box).to_have_value(TRUE)
    expect(verdict(page)).to_have_text("Supported")
    button(page, "Undo").click()
    expect(box).to_have_value(own)


def test_a_verdict_goes_when_either_text_changes(page):
    check(page, TRUE)
    expect(verdict(page)).to_have_text("Supported")
    page.get_by_label("Your summary").fill(WRONG_NUMBER)
    expect(page.locator("#result")).to_be_hidden()
    expect(page.locator("#outdated")).to_be_visible()

    button(page, "Check").click()
    expect(button(page, "Repair")).to_be_visible()
    button(page, "Edit").click()
    page.keyboard.type("Changed. ")
    expect(page.locator("#result")).to_be_hidden()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE, PHONE_ON_ITS_SIDE], ids=str)
def test_a_claim_shows_its_best_passage_and_not_the_earliest(page, viewport):
    earliest, best = (
        "Harbour board inspectors arrived.",
        "Engineers found deep cracks in the rusty hull.",
    )
    filler = "".join(f"Gauge {n} showed calm water all day long.\n\n" for n in range(60))
    page.set_viewport_size(viewport)
    summary = (
        "Gauge 1 showed calm water. Harbour board inspectors found deep cracks in the rusty hull."
    )
    check(page, summary, f"{earliest}\n\n{filler}{best}")
    claims(page).last.click()
    passages = page.locator("#claims .passage:visible")
    expect(passages).to_have_text([best, earliest])
    expect(page.locator("mark.chosen", has_text=best)).to_be_in_viewport(ratio=0.9)
    expect(claims(page).last).to_be_in_viewport()

    passages.last.click()
    expect(page.locator("mark.chosen", has_text=earliest)).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


def test_a_claim_scrolls_to_its_evidence_in_a_million_characters(page):
    filler = "".join(f"Gauge {n} 🌊 showed calm water all day long.\n\n" for n in range(10_800))
    document = f"{filler}{SENTENCES[0]}\n\n{filler}{SENTENCES[1]}"
    assert 950_000 < len(document) <= 1_000_000
    page.set_viewport_size(PHONE)
    page.evaluate("text => navigator.clipboard.writeText(text)", document)
    page.locator("#editor").press("Control+V")
    expect(page.locator("#document-size")).to_contain_text(f"{len(document):,} characters")
    check(page, TRUE, document=None)

    for index in (1, 0):
        claims(page).nth(index).click()
        expect(page.locator("mark.chosen", has_text=SENTENCES[index])).to_be_in_viewport()
        expect(claims(page).nth(index)).to_be_in_viewport()


def test_copy_and_export_work_on_plain_http(server, tab):
    tab.goto(server.url.replace("127.0.0.1", PLAIN_HTTP_HOST))
    assert not tab.evaluate("isSecureContext")
    summary = f"{WRONG_NUMBER} See ![it](x) <b>now</b>."
    check(tab, summary)

    markdown = saved(tab, "Markdown")
    assert "**Contradicted:** Engineers found 9,000 cracks in the hull." in markdown
    assert f"(at fault: “9,000”)\n  - “{SENTENCES[1]}” (Document 1)" in markdown
    assert r"See !\[it\](x) \<b\>now\</b\>." in markdown
    exported = json.loads(saved(tab, "JSON"))
    [result] = server.post("/score", document=DOCUMENT, summaries=[summary]).json()["results"]
    assert (exported["summary"], exported["status"]) == (summary, "unsupported")
    assert exported["claims"] == result["support"]["claims"]

    button(tab, "Copy").click()
    tab.get_by_label("Question").press("Control+V")
    expect(tab.get_by_label("Question")).to_have_value(summary)
