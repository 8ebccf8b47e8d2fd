"""What a file is. Its content decides; its declared type only tells HTML from plain text."""

import re
from contextlib import suppress
from typing import Literal

from charset_normalizer import from_bytes

from consum_core.wire.errors import InvalidRequest

Format = Literal["text", "html", "pdf", "docx", "doc", "odt", "rtf"]
MEDIA_TYPES: dict[Format, str] = {
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "doc": "application/msword",
    "odt": "application/vnd.oasis.opendocument.text",
    "rtf": "application/rtf",
}
DAMAGED = "is damaged or incomplete. Download or save it again."
ENCRYPTED = "is protected by a password. Save a copy without one."
_UNSUPPORTED = "is not text, Markdown, HTML, PDF, Word, OpenDocument text or RTF."
_NEEDS_OCR = "is a picture. Run it through OCR first, for example with ocrmypdf."

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1024}%PDF-\d")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP", re.S)
_HTML_PAGE = re.compile(r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html)\b", re.I | re.S)
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def binary_format(content: bytes) -> Format | None:
    """None for a file that has to be read as characters."""
    if _PDF.match(content):
        # The converter makes gibberish of a PDF that has lost its end, where the fonts are.
        if b"%%EOF" not in content.rstrip(b"\0")[-4096:]:
            raise InvalidRequest(DAMAGED)
        return "pdf"
    if content.startswith(_ZIP):
        return _zipped_format(content)
    if content.startswith(_OLE):
        return _compound_format(content)
    if _PICTURE.match(content):
        raise InvalidRequest(_NEEDS_OCR)
    return "rtf" if content.startswith(rb"{\rtf") else None


def decode(content: bytes) -> str:
    # Valid UTF-8 is never left to a guess, which can take rare characters for cp1252.
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None or "\0" in (text := str(decoded)):
        cause = "It holds NUL bytes" if b"\0" in content else "Its encoding is unknown"
        raise InvalidRequest(f"{_UNSUPPORTED} {cause}: if it is text, save it as plain UTF-8.")
    return text


def text_format(text: str, media_type: str | None) -> Format:
    if media_type in ("text/plain", "text/markdown"):
        return "text"
    if media_type in ("text/html", "application/xhtml+xml") or _HTML_PAGE.match(text[:4096]):
        return "html"
    if media_type in (MEDIA_TYPES["pdf"], MEDIA_TYPES["docx"], MEDIA_TYPES["odt"]):
        raise InvalidRequest(DAMAGED)
    return "text"


def _zipped_format(content: bytes) -> Format:
    # An archive's names, and OpenDocument's type, are stored uncompressed.
    if b"PK\x05\x06" not in content[-(2**16 + 22) :]:
        raise InvalidRequest(DAMAGED)
    if MEDIA_TYPES["odt"].encode() in content[:128]:
        return "odt"
    if b"word/document" in content:
        return "docx"
    raise InvalidRequest(_UNSUPPORTED)


def _compound_format(content: bytes) -> Format:
    # Word wraps a .docx that has a password in the container of the old .doc.
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise InvalidRequest(ENCRYPTED)
    if "WordDocument".encode("utf-16-le") in content:
        return "doc"
    raise InvalidRequest(_UNSUPPORTED)
