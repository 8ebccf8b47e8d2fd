"""What a file is. Its content decides; its declared type only settles what content can't."""

import csv
import io
import json
import re
import zipfile
from contextlib import suppress
from typing import Literal

import webencodings
from charset_normalizer import from_bytes

from consum_core.wire.errors import InvalidRequest

Format = Literal["text", "html", "pdf", "docx", "doc", "odt", "rtf", "pptx", "eml", "vtt", "srt"]
DAMAGED = "is damaged or incomplete. Download or save it again."
ENCRYPTED = "is protected by a password. Save a copy without one."
CUE_TIMING = re.compile(
    r"^[ \t]*(?:\d+:)?\d\d?:\d\d(?:[.,]\d+)? ?(?:--> ?|,)(?:\d+:)?\d\d?:\d\d[.,]\d.*", re.M
)
_UNSUPPORTED = (
    "is not text, Markdown, HTML, PDF, Word, OpenDocument text, RTF, .pptx, .eml, .vtt or .srt."
)
_NEEDS_OCR = "is a picture. Run it through OCR first, for example with ocrmypdf."

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1024}%PDF-\d")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP", re.S)
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BINARY_TYPES = re.compile(r"application/(?:pdf|vnd\.openxmlformats-|vnd\.oasis\.opendocument\.)")
_MAIL_HEADERS = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:From \S.*\n)?((?:[!-9;-~]++:.*+\n(?:[ \t]++\S.*+\n)*+)++)[ \t]*\n"
)
# A mail that was pasted has "From:" and "Subject:" too, but none of these.
_TRANSPORT_HEADER = re.compile(
    rb"^(?:mime-version|received: from|message-id|content-transfer-encoding|content-type: \w+/)",
    re.I | re.M,
)
_HTML_PAGE = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body|meta)\b", re.I | re.S
)
_DECLARED_ENCODING = re.compile(
    rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?([\w-]+)""", re.I
)
_HEAD_CHARS = 2**16
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_NOT_PROSE = {
    "XML": r"<\?xml\s|<(?:svg|rss|feed)\b|<[\w:]+\s[^<>]{0,200}xmlns",
    "PostScript": r"%!PS",
    "a calendar or a contact": r"BEGIN:V(?:CALENDAR|CARD)",
    "LaTeX source": r"(?:%.*+\s++)*+\\documentclass",
    "a program": r"#!/|<\?php",
    "a key or a certificate": r"-----BEGIN (?!PGP SIGNED)",
    "SubStation captions": r"\[Script Info\]",
    "Base64": r"(?:[A-Za-z0-9+/]{60,}+\s*+){3}|[A-Za-z0-9+/]{2000}",
}
_CODE_TYPES = re.compile(r"\w+/(?:x-)?(?:css|javascript|python|sql|sh|yaml|toml|[ct]src|java)$")


def binary_format(content: bytes, media_type: str) -> Format | None:
    """None for a file that has to be read as characters."""
    if _PDF.match(content):
        # A PDF that has lost its end may open, and lack pages or fonts.
        if b"%%EOF" not in content.rstrip(b"\0")[-4096:]:
            raise InvalidRequest(DAMAGED)
        return "pdf"
    if content.startswith(_ZIP):
        return _zipped_format(content)
    if content.startswith(_OLE):
        return _compound_format(content)
    if _PICTURE.match(content):
        raise InvalidRequest(_NEEDS_OCR)
    if content.startswith(rb"{\rtf"):
        return "rtf"
    if _BINARY_TYPES.match(media_type) and content.strip():
        raise InvalidRequest(DAMAGED)
    headers = _MAIL_HEADERS.match(re.sub(rb"\r\n?", b"\n", content[:_HEAD_CHARS]))
    is_mail = headers and (media_type == "message/rfc822" or _TRANSPORT_HEADER.search(headers[1]))
    return "eml" if is_mail else None


def decode(content: bytes, charset: str | None = None) -> str:
    """`charset` is what the sender declared. A page may declare its own."""
    # Valid UTF-8 is never left to a guess or to a label, which outlives a change of encoding.
    with suppress(UnicodeDecodeError):
        if b"\0" not in content and b"\x1b$B" not in content:
            return content.decode("utf-8-sig")
    if not charset and (declared := _DECLARED_ENCODING.search(content[:_HEAD_CHARS])):
        charset = declared[1].decode()
    if (encoding := webencodings.lookup(charset or "")) and not encoding.name.startswith("utf-"):
        with suppress(UnicodeDecodeError):
            return str(webencodings.decode(content, encoding, "strict")[0])
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None or "\0" in (text := str(decoded)):
        cause = "It holds NUL bytes" if b"\0" in content else "Its encoding is unknown"
        raise InvalidRequest(f"{_UNSUPPORTED} {cause}: if it is text, save it as plain UTF-8.")
    return text


def text_format(text: str, media_type: str) -> Format:
    head = text[:_HEAD_CHARS].lstrip()
    if re.match(r"WEBVTT(?:\s|$)", head):
        return "vtt"
    if CUE_TIMING.match(re.sub(r"^\d+\s*\n", "", head)):
        return "srt"
    if len(_CONTROL.findall(head)) > max(32, len(head) // 20):
        raise InvalidRequest(_UNSUPPORTED)
    if media_type in ("text/plain", "text/markdown"):
        return "text"
    if media_type in ("text/html", "application/xhtml+xml") or _HTML_PAGE.match(head):
        return "html"
    if kind := _other_than_prose(text, head, media_type):
        advice = "To read it as it stands, name it .txt, or send it as text/plain."
        raise InvalidRequest(f"is {kind}, not prose. {advice}")
    return "text"


def _other_than_prose(text: str, head: str, media_type: str) -> str | None:
    if head.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            if json.loads(head.partition("\n")[0] if re.match(r"\{.*\}\s*\n\{", head) else text):
                return "JSON, which `consum batch` reads"
    if media_type in ("text/csv", "text/tab-separated-values") or _is_table(head):
        return "a table, which `consum batch` reads"
    if _CODE_TYPES.match(media_type):
        return "a program"
    return next((kind for kind, opening in _NOT_PROSE.items() if re.match(opening, head)), None)


def _is_table(head: str) -> bool:
    """Short names above rows of as many cells. In prose, a space follows a comma."""
    lines = head.splitlines(keepends=True)[:20]
    for separator in ",;\t":
        rows = [row for row in csv.reader(lines, delimiter=separator) if row][:10]
        if len(rows) > 2 and len({*map(len, rows[:-1])}) == 1 and sum(map(bool, rows[0])) > 1:
            return all(re.fullmatch(r"(?:\w[^.!?:]{0,30})?", name) for name in rows[0])
    return False


def _zipped_format(content: bytes) -> Format:
    try:
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise InvalidRequest(DAMAGED) from None
    # OpenDocument's type is stored first, and uncompressed.
    if b"application/vnd.oasis.opendocument.text" in content[:128]:
        if "encrypted-package" in names:
            raise InvalidRequest(ENCRYPTED)
        return "odt"
    if "ppt/presentation.xml" in names:
        return "pptx"
    if any(name.startswith("word/document") for name in names):
        return "docx"
    raise InvalidRequest(_UNSUPPORTED)


def _compound_format(content: bytes) -> Format:
    # Word wraps a .docx that has a password in the container of the old .doc.
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise InvalidRequest(ENCRYPTED)
    if "__substg1.0_".encode("utf-16-le") in content:
        raise InvalidRequest("is an Outlook message. Save it as .eml.")
    if "WordDocument".encode("utf-16-le") in content:
        return "doc"
    raise InvalidRequest(_UNSUPPORTED)
