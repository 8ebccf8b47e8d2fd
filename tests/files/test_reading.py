import socket
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.file_samples import SCAN, docx, pdf, run, typed, zipped
from tests.samples import NOTICE

from consum_core.files import extract
from consum_core.settings import Settings
from consum_core.wire.errors import InvalidRequest, TooLarge

SENTENCE = "The café's ferry costs £3 & runs at 5 * 2 knots."
MARKDOWN = "<p align=center>Logo</p>\r\n\r\n# Ferry 🚢\r\n\r\n* A **bold** [link](x)  \r\n\tend"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def text_of(content, media_type=None, **limits):
    return extract(content, "file", media_type, Settings(**limits)).text


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_any_utf8_text_comes_through_unchanged(text):
    assert extract(f"A{text}".encode(), "file").text == f"A{text}"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_windows_saves_it(encoding):
    assert text_of(f"{SENTENCE}\r\n{NOTICE}".encode(encoding)) == f"{SENTENCE}\r\n{NOTICE}"


def test_markdown_is_unchanged_and_loads_no_converter(tmp_path):
    (path := tmp_path / "notes.md").write_bytes(MARKDOWN.encode())
    command = [sys.executable, "-X", "importtime", "-m", "consum", "extract", path]
    result = subprocess.run(command, capture_output=True, check=True)
    assert result.stdout == MARKDOWN.encode()
    assert b"consum_core.files.reader" in result.stderr
    assert not any(name in result.stderr for name in (b"pypdfium2", b"lxml", b"torch"))


@pytest.mark.parametrize(
    ("content", "format"),
    [
        (pdf(typed(SENTENCE)), "pdf"),
        (
            docx(run("The café's ", "<w:b/>") + run("ferry costs £3 &amp; runs at 5 * 2 knots.")),
            "docx",
        ),
        (f"<!DOCTYPE html><meta charset=windows-1252><p>{SENTENCE}".encode("cp1252"), "html"),
        (rb"{\rtf1\ansi The caf\'e9's ferry costs \'a33 & runs at 5 * 2 knots.\par}", "rtf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_content_says_what_a_file_is(content, format):
    extracted = extract(content, "file")
    assert (extracted.text, extracted.format, extracted.warnings) == (SENTENCE, format, [])


def test_a_sentence_runs_on_over_the_end_of_a_page():
    content = pdf(typed("A bus will replace", "the ferry until"), typed("the hull is mended."))
    assert text_of(content) == "A bus will replace the ferry until the hull is mended."


def test_scanned_pages_are_named():
    stamped = f"{SCAN} {typed('Received 3 March')}"
    extracted = extract(pdf(typed(SENTENCE), SCAN, stamped, typed("The end."), SCAN), "file")
    assert SENTENCE in extracted.text
    assert extracted.unread_pages == [2, 3, 5]
    [warning] = extracted.warnings
    assert "pages 2–3, 5 of 5" in warning


def test_a_scan_that_has_been_through_ocr_is_read():
    extracted = extract(pdf(f"{SCAN} 3 Tr {typed(*NOTICE.split('. '), SENTENCE, SENTENCE)}"), "f")
    assert "cracks in its hull" in extracted.text
    assert extracted.warnings == []


REFUSALS = {
    "scan": (pdf(SCAN, SCAN), "is a scan"),
    "locked pdf": (pdf(typed(SENTENCE), has_password=True), "password"),
    "locked docx": (OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
    "cut pdf": (pdf(typed(SENTENCE))[:-200], "damaged"),
    "hollow pdf": (b"%PDF-1.4\nnothing\n%%EOF", "damaged"),
    "cut docx": (docx(run("Ferry"))[:-30], "damaged"),
    "hollow doc": (OLE + "WordDocument".encode("utf-16-le"), "damaged"),
    "blank docx": (docx(""), "holds no text"),
    "spreadsheet": (zipped({"xl/workbook.xml": "<a/>"}), "is not text"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(50), "OCR"),
    "binary": (bytes(range(256)), "is not text"),
    "outlook": (OLE + "__substg1.0_0037".encode("utf-16-le"), "Save it as .eml"),
    "cut rtf": (rb"{\rtf1 The ferry will", "damaged"),
    "json": (b'{"ferry": "It stops."}', "is JSON"),
    "json lines": (b'{"a": 1}\n{"a": 2}\n', "is JSON"),
    "csv": (b'id,text\n1,"It stops, he said."\n2,It sails.\n', "is a table"),
    "xml": (b'<?xml version="1.0"?><ferry/>', "is XML"),
    "svg": (b"<svg><text>Ferry</text></svg>", "is XML"),
    "calendar": (b"BEGIN:VCALENDAR\nVERSION:2.0", "is a calendar"),
    "latex": (b"% Draft\n\\documentclass{article}", "is LaTeX"),
    "script": (b"#!/bin/sh\necho ferry", "is a program"),
    "base64": (b"VGhlIGZlcnJ5" * 300, "is Base64"),
    "control characters": (bytes(range(1, 128)) * 9, "is not text"),
    "empty": (b" \n", "is empty"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(case):
    content, cause = REFUSALS[case]
    with pytest.raises(InvalidRequest, match=f"^report: .*{cause}"):
        extract(content, "report")


@pytest.mark.parametrize(
    ("limit", "value"), [("max_document_chars", 20), ("extract_timeout_s", 0.01)]
)
def test_a_limit_names_its_setting(limit, value):
    with pytest.raises(TooLarge, match=f"CONSUM_{limit.upper()}"):
        text_of(pdf(typed(SENTENCE)), **{limit: value})


def test_plain_text_has_the_same_limit():
    with pytest.raises(TooLarge, match="CONSUM_MAX_DOCUMENT_CHARS"):
        text_of(SENTENCE.encode(), max_document_chars=20)


@pytest.mark.parametrize(
    ("text", "media_type"),
    [
        ('{"ferry": "It stops."}', "text/plain"),
        ("[1] The ferry stops.", None),
        ("Dear Ann,\nit stops,\nsadly,\nBo", None),
        ("From: Ann\nSubject: Ferry\n\nIt costs =C2.", None),
        ("Ann\tIt stops.\nBo\tWhen?\nAnn\tIn May.", None),
    ],
)
def test_prose_that_resembles_another_format_is_unchanged(text, media_type):
    assert text_of(text.encode(), media_type) == text


def test_a_declared_charset_is_heeded():
    assert text_of("Łódź".encode("iso-8859-2"), "text/plain; charset=ISO-8859-2") == "Łódź"


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused():
    content = docx(run("ferry " * 10_000_000))
    assert len(content) < 100_000
    with pytest.raises(TooLarge):
        text_of(content)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit.")
def test_conversion_stops_at_the_memory_limit():
    content = b"<html>" + b"<p>ferry" * 3_000_000
    with pytest.raises(TooLarge, match="CONSUM_EXTRACT_MEMORY_BYTES"):
        text_of(content, extract_memory_bytes=150_000_000)


def test_nothing_that_a_file_points_to_is_fetched(tmp_path):
    (private := tmp_path / "private.txt").write_text("Private words")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        targets = [private.as_uri(), f"http://127.0.0.1:{listener.getsockname()[1]}/a"]
        for target in targets:
            page = f"""<html><link rel=stylesheet href="{target}"><p>Ferry</p><img src="{target}">
                <iframe src="{target}"></iframe><object data="{target}"></object>"""
            entity = f'<!DOCTYPE d [<!ENTITY outside SYSTEM "{target}">]>'
            for content in (page.encode(), docx(run("Ferry &outside;"), doctype=entity)):
                text = text_of(content)
                assert "Ferry" in text
                assert "Private" not in text
        with pytest.raises(BlockingIOError):
            listener.accept()
