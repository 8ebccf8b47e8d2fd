"""A mail as its reader sees it: who wrote to whom, when, about what, and the body."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from itertools import groupby
from typing import cast

from consum_core.files import formats
from consum_core.files.prose import Block, Omissions
from consum_core.files.web import read_html
from consum_core.wire.errors import InvalidRequest

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_NEXT_IN_MAILBOX = re.compile(rb"^From \S+ +\w{3} \w{3} .*\d{4}\r?\n(?=[\w-]+:)", re.M)
_QUOTE_MARKS = re.compile(r"(?:> ?)*")


def read_mail(content: bytes, omissions: Omissions) -> list[Block]:
    """Also a mailbox, and a web page that was saved as one file."""
    lines = content.removeprefix(b"\xef\xbb\xbf").lstrip().splitlines()
    # Spaces that an editor or a gateway left at the ends of lines would hide the mail's structure.
    if b"flowed" not in content.lower():
        lines = [line.rstrip(b" \t") for line in lines]
    sources = filter(None, _NEXT_IN_MAILBOX.split(b"\n".join(lines)))
    messages = (message_from_bytes(source, policy=policy.default) for source in sources)
    return [block for message in messages for block in _message(message, omissions)]


def _message(message: EmailMessage, omissions: Omissions) -> Iterator[Block]:
    is_saved_page = "Snapshot-Content-Location" in message
    lines = [f"{name}: {message[name]}" for name in _HEADERS if message[name]]
    if lines and not is_saved_page:
        yield Block("\n".join(" ".join(line.split()) for line in lines))
    yield from _part(message, omissions, is_saved_page)


def _part(part: EmailMessage, omissions: Omissions, is_page: bool) -> Iterator[Block]:
    kind = part.get_content_type()
    children = cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else []
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise InvalidRequest("is an encrypted mail. Save its text from your mail program.")
    if kind == "message/rfc822":
        yield from _message(children[0], omissions)
    elif kind == "multipart/alternative":
        # The plain version may be a stub, and can't show what is struck out.
        bodies = (child.get_body(("html", "plain")) for child in reversed(children))
        readable = (child for child, body in zip(children[::-1], bodies, strict=True) if body)
        versions = ([*_part(child, omissions, is_page)] for child in readable)
        yield from next(filter(None, versions), [])
    elif children:
        for child in (
            children[:1] if kind in ("multipart/related", "multipart/signed") else children
        ):
            yield from _part(child, omissions, is_page)
    elif part.is_attachment() or kind not in ("text/plain", "text/html"):
        omissions.warn(f"An attachment was left out: {part.get_filename() or kind}.")
    else:
        text = formats.decode(
            cast(bytes, part.get_payload(decode=True)), part.get_content_charset()
        )
        if kind == "text/html":
            yield from read_html(text, omissions, find_article=is_page)
        else:
            yield from _plain(_unflowed(text, part))


def _unflowed(text: str, part: EmailMessage) -> str:
    """In format=flowed, a line that ends in a space goes on."""
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() != "flowed":
        return text
    space = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    return re.sub(r"(?<=[^\n>])(?<!\n--) \n(?:>+ ?| )?(?=[^\n>])", space, text)


def _plain(text: str) -> Iterator[Block]:
    """A quotation keeps one mark for each paragraph, so that none stands inside a sentence."""
    lines = [(line, next(_QUOTE_MARKS.finditer(line))[0]) for line in text.split("\n")]
    parts = ((marks.count(">"), line[len(marks) :].rstrip()) for line, marks in lines)
    for (depth, is_filled), group in groupby(parts, lambda part: (part[0], bool(part[1]))):
        if is_filled:
            yield Block("> " * depth + "\n".join(line for _, line in group))
