"""A PDF's text layer, in paragraphs and rows.

A PDF only says where each glyph stands. `words` reads that with PDFium, `lines` and `margins` find
the lines of the body, `layout` their paragraphs and rows, and `flow` the sentences that run on.
"""

import re

import pypdfium2 as pdfium

from consum_core.files.formats import ENCRYPTED
from consum_core.files.pdf.flow import flow
from consum_core.files.pdf.layout import Typography, lay_out
from consum_core.files.pdf.lines import lines_of
from consum_core.files.pdf.margins import remove_line_numbers, remove_running_heads
from consum_core.files.pdf.words import Page, read_page
from consum_core.files.prose import Block, Omissions
from consum_core.wire.errors import InvalidRequest

_STAMP_CHARS = 200
"""A scanned page with less text than this has a header or a stamp, but no text layer."""
_RUN_OCR = "Run the file through OCR first, for example with ocrmypdf."
_UNREADABLE = re.compile("[\ufffd\ue000-\uf8ff]")


def read_pdf(content: bytes, omissions: Omissions) -> list[Block]:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InvalidRequest(ENCRYPTED) from None
        raise
    document.init_forms()
    pages = [read_page(page, omissions) for page in document]
    _check(pages, omissions)
    bodies = [lines_of(page.words, page.fields) for page in pages]
    remove_running_heads(bodies, [page.extent for page in pages])
    remove_line_numbers(bodies)
    typography = Typography.of(bodies)
    parts = [
        part
        for page, body in zip(pages, bodies, strict=True)
        for lines in (body, *(lines_of(words, []) for words in page.sideways))
        for part in lay_out(lines, typography)
    ]
    return flow(parts, typography)


def _check(pages: list[Page], omissions: Omissions) -> None:
    texts = {n: " ".join(word.text for word in page.words) for n, page in enumerate(pages, start=1)}
    unread = [
        n for n, text in texts.items() if pages[n - 1].is_picture and len(text) < _STAMP_CHARS
    ]
    blank = [n for n, text in texts.items() if not text and n not in unread]
    garbled = [n for n, text in texts.items() if 20 * len(_UNREADABLE.findall(text)) > len(text)]
    if unread and len(unread) + len(blank) == len(pages):
        raise InvalidRequest(f"is a scan, with no text layer. {_RUN_OCR}")
    whole = "".join(texts.values())
    if 2 * len(_UNREADABLE.findall(whole)) > len(whole):
        raise InvalidRequest(f"has fonts that don't say which letter is which. {_RUN_OCR}")
    omissions.unread_pages = unread
    for numbers, warning in (
        (unread, f"Left out, as scanned without a text layer: {{}}. {_RUN_OCR}"),
        (blank if whole else [], "No text was found on {}."),
        (garbled, "The text may be garbled on {}."),
    ):
        if numbers:
            omissions.warn(warning.format(f"{_name(numbers)} of {len(pages)}"))


def _name(pages: list[int]) -> str:
    """[1, 2, 3, 7] -> the runs 1 to 3, and 7"""
    present = set(pages)
    firsts = [page for page in pages if page - 1 not in present]
    lasts = [page for page in pages if page + 1 not in present]
    runs = (str(a) if a == b else f"{a}–{b}" for a, b in zip(firsts, lasts, strict=True))
    return f"page{'s' * (len(pages) > 1)} {', '.join(runs)}"
