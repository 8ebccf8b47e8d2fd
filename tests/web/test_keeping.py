"""The user's work is kept, or can be brought back."""

import pytest
from playwright.sync_api import expect
from tests.file_samples import SCAN, pdf, typed
from tests.web.user import (
    DOCUMENT,
    SENTENCES,
    TRUE,
    WRONG_NUMBER,
    button,
    check,
    open_files,
    summarize,
    verdict,
)


def expect_the_failed_check(page):
    expect(verdict(page)).to_have_text("Unsupported")
    expect(page.get_by_label("Your summary")).to_have_value(WRONG_NUMBER)
    expect(page.locator("#reader")).to_have_text(DOCUMENT)


def test_back_from_the_api_finds_the_page_as_it_was(page):
    page.locator("#editor").fill(DOCUMENT)
    page.get_by_label("Check a summary").check()
    page.get_by_label("Your summary").fill(WRONG_NUMBER)
    page.get_by_role("link", name="API").click()
    page.wait_for_url("**/docs", wait_until="commit")
    page.go_back()
    button(page, "Check").click()
    expect_the_failed_check(page)


def test_each_task_keeps_its_result_over_a_reload_but_only_in_its_tab(server, page):
    summarize(page)
    check(page, WRONG_NUMBER, document=None)
    page.reload()
    expect_the_failed_check(page)
    page.get_by_role("radio", name="Summarize").check()
    expect(page.locator("#summary")).to_have_text(TRUE)
    page.get_by_label("Check a summary").check()
    expect_the_failed_check(page)

    other = page.context.new_page()
    other.goto(server.url)
    expect(other.locator("#legend")).to_contain_text("Supported")
    expect(other.locator("#editor")).to_be_empty()


def test_a_refused_file_costs_nothing(page):
    check(page, WRONG_NUMBER)
    open_files(page, {"scan.pdf": pdf(SCAN)})
    expect(page.get_by_role("alert")).to_contain_text("scan.pdf is a scan")
    expect_the_failed_check(page)


def test_a_failed_repair_costs_nothing(page):
    check(page, WRONG_NUMBER)
    page.route("**/summarize/stream", lambda route: route.abort())
    button(page, "Repair").click()
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    expect_the_failed_check(page)


@pytest.mark.parametrize("presses", [["Clear"], ["Clear", "Example"]], ids="-".join)
def test_undo_brings_back_text_and_result(page, presses):
    check(page, WRONG_NUMBER)
    for name in presses:
        button(page, name).click()
    expect(page.locator("#result")).to_be_hidden()
    for _ in presses:
        button(page, "Undo").click()
    expect_the_failed_check(page)
    button(page, "Redo").click()
    expect(page.locator("#editor")).to_be_empty()


def test_summarize_waits_for_a_file_that_is_being_read(page):
    uploads = []
    page.route("**/extract", lambda route: uploads.append(route))
    page.locator("#editor").fill("The old article is about a lighthouse.")
    with page.expect_request("**/extract"):
        open_files(page, {"new.txt": DOCUMENT.encode()})
    button(page, "Summarize").click()
    expect(page.locator("#opening")).to_contain_text("Reading new.txt")
    uploads[0].continue_()
    expect(page.locator("#summary")).to_have_text(TRUE)


def test_text_pasted_over_a_file_loses_its_name_and_warning(page):
    open_files(page, {"notice.pdf": pdf(typed(SENTENCES[0]), SCAN)})
    expect(page.locator("#file-warnings")).to_contain_text("page 2 of 2")
    page.locator("#editor").press("x")
    expect(page.locator("#file-name")).to_have_text("notice.pdf")

    page.evaluate("text => navigator.clipboard.writeText(text)", DOCUMENT)
    page.keyboard.press("Control+A")
    page.keyboard.press("Control+V")
    expect(page.locator("#editor")).to_have_value(DOCUMENT)
    expect(page.locator("#file-name")).to_be_empty()
    expect(page.locator("#file-warnings")).to_be_hidden()
