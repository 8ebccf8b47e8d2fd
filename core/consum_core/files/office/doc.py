"""A .doc of Word 97 to 2003, from the tree that office-oxide reads."""

import json
import re
from collections.abc import Iterator
from typing import Any

from office_oxide import Document, OfficeOxideError

from consum_core.files.formats import ENCRYPTED
from consum_core.files.prose import Block, Level, Omissions, Run, inline, paragraph, table
from consum_core.wire.errors import InvalidRequest

_LEVELS: dict[object, Level] = {"superscript": "raised", "subscript": "lowered"}
Tree = dict[str, Any]


def read_doc(content: bytes, omissions: Omissions) -> list[Block]:
    if any("FORMCHECKBOX".encode(encoding) in content for encoding in ("ascii", "utf-16-le")):
        raise InvalidRequest("has check boxes, whose ticks can't be read. Save it as .docx.")
    try:
        document = json.loads(Document.from_bytes(content, "doc").to_ir_json())
    except OfficeOxideError as error:
        if re.search("encrypt|password", str(error), re.I):
            raise InvalidRequest(ENCRYPTED) from None
        raise
    elements = [element for section in document["sections"] for element in section["elements"]]
    return [*_blocks(elements, omissions)]


def _blocks(elements: list[Tree], omissions: Omissions) -> Iterator[Block]:
    for element in elements:
        match element["type"]:
            case "paragraph" | "heading":
                text = inline(_runs(element["content"], omissions))
                yield from paragraph(text, element.get("level", 0))
            case "list":
                yield from _items(element, omissions)
            case "table":
                yield from table([[*_cells(row, omissions)] for row in element["rows"]])
            case _ if element.get("marker") != "comment":
                yield from _blocks(element.get("content", []), omissions)


def _items(element: Tree, omissions: Omissions) -> Iterator[Block]:
    for item in element["items"]:
        for block in _blocks(item["content"], omissions):
            yield from paragraph(block.text, marker="-")
        if nested := item.get("nested"):
            yield from _items(nested, omissions)


def _cells(row: Tree, omissions: Omissions) -> Iterator[list[Block]]:
    for cell in row["cells"]:
        yield [*_blocks(cell["content"], omissions)]
        yield from [[] for _ in range(min(cell["col_span"], 63) - 1)]


def _runs(content: list[Tree], omissions: Omissions) -> Iterator[Run]:
    for piece in content:
        text = "\n" if piece["type"] == "line_break" else piece.get("text", "")
        if piece.get("strikethrough"):
            omissions.struck(text)
        else:
            yield Run(text, _LEVELS.get(piece.get("vertical_align"), "level"))
