"""What a user does on the page, and the texts that they bring."""

from playwright.sync_api import expect

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}
PHONE_ON_ITS_SIDE = {"width": 740, "height": 360}
PLAIN_HTTP_HOST = "consum.test"

SENTENCES = [
    "The Quillby ferry will stop running on 3 March.",
    "Engineers found 240 cracks in the hull.",
    "A bus will carry passengers until June.",
    "Season tickets stay valid.",
]
DOCUMENT = " ".join(SENTENCES)
TRUE = " ".join(SENTENCES[:2])
WRONG_NUMBER = TRUE.replace("240", "9,000")
INVENTED = "Dolphins cheered loudly."


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_files(page, files, through="Open files"):
    with page.expect_file_chooser() as chooser:
        button(page, through).click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )


def summarize(page, document=DOCUMENT):
    """With `document=None`, what is there already."""
    if document:
        page.locator("#editor").fill(document)
    button(page, "Summarize").click()
    expect(page.locator("#result")).to_be_visible()


def ask_to_check(page, summary, document=DOCUMENT):
    if document:
        page.locator("#editor").fill(document)
    page.get_by_label("Check a summary").check()
    page.get_by_label("Your summary").fill(summary)
    button(page, "Check").click()


def check(page, summary, document=DOCUMENT):
    ask_to_check(page, summary, document)
    expect(page.locator("#result")).to_be_visible()


def claims(page):
    return page.locator("#claims > li > button")


def verdict(page):
    return page.locator("#status strong")


def highlighted(page):
    return "".join(page.locator("mark.chosen").all_text_contents())


def saved(page, kind):
    with page.expect_download() as download:
        button(page, kind).click()
    return download.value.path().read_text()
