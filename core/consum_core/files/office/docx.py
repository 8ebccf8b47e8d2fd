"""A .docx, with its changes accepted and without its comments, headers and footers."""

from collections.abc import Iterator

from consum_core.files.office.package import Element, Package, is_on, value
from consum_core.files.office.word_styles import Numbering, Properties, Styles, properties
from consum_core.files.prose import (
    TICKED,
    UNTICKED,
    Block,
    Level,
    Omissions,
    Run,
    inline,
    paragraph,
    table,
)
from consum_core.files.symbols import in_unicode

# A `Fallback` repeats its `Choice` for older programs, and `rt` is a reading aid above a word.
_UNREAD = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_RUN_CONTENT = ("t", "sym", "fldChar", "txbxContent", "footnoteReference", "endnoteReference")
_LEVELS: dict[str, Level] = {"superscript": "raised", "subscript": "lowered"}
# What stands before and after a part of a formula.
_FORMULA = {"num": (" ", "/"), "den": ("", " "), "rad": ("√(", ")"), "d": ("(", ")")}
_BODY_LEVEL = 9


def read_docx(content: bytes, omissions: Omissions) -> list[Block]:
    return _Document(Package(content), omissions).read()


class _Document:
    def __init__(self, package: Package, omissions: Omissions) -> None:
        main = package.links("").get("officeDocument", "word/document.xml")
        links = package.links(main)
        self._root, self._omissions = package.part(main), omissions
        self._styles = Styles(package.part(links.get("styles", "")))
        self._numbering = Numbering(package.part(links.get("numbering", "")))
        self._notes = {
            (f"{kind}Reference", note.get("id")): note
            for kind in ("footnote", "endnote")
            for note in package.part(links.get(f"{kind}s", ""))
        }
        self._cited: list[Element] = []
        self._boxes: list[Element] = []
        self._fields_in_code: list[bool] = []
        """For each open field, whether its code is under way, and not yet its result."""

    def read(self) -> list[Block]:
        blocks = self._blocks(self._root)
        for note in self._cited:
            blocks += self._blocks(note)
        if next(self._root.iter("altChunk", "chart", "relIds"), None) is not None:
            self._omissions.warn("Charts, diagrams and embedded documents were left out.")
        return blocks

    def _blocks(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        runs: list[Run] = []
        for child in _children(parent, "p", "tbl"):
            if child.tag == "tbl":
                blocks += self._table(child)
                continue
            settings = self._styles[value(child, "pPr/pStyle")] | properties(child.find("pPr"))
            runs += self._runs(child, settings)
            # A paragraph whose mark was deleted runs on into the next.
            if child.find("pPr/rPr/del") is None or child.getnext() is None:
                depth = int(settings.get("outlineLvl") or _BODY_LEVEL)
                marker = self._numbering.next_marker(settings)
                blocks += paragraph(inline(runs), depth + 1 if depth < _BODY_LEVEL else 0, marker)
                runs = []
            boxes, self._boxes = self._boxes, []
            blocks += [block for box in boxes for block in self._blocks(box)]
        return blocks + paragraph(inline(runs))

    def _table(self, element: Element) -> list[Block]:
        rows: list[list[list[Block]]] = []
        for row in _children(element, "tr"):
            if row.find("trPr/del") is not None:
                continue
            cells: list[list[Block]] = [[]] * min(int(value(row, "trPr/gridBefore") or 0), 63)
            for cell in _children(row, "tc"):
                is_merged = value(cell, "tcPr/vMerge") in ("", "continue")
                above = rows[-1][len(cells) : len(cells) + 1] if rows and is_merged else []
                cells += above or [self._blocks(cell)]
                cells += [[]] * (min(int(value(cell, "tcPr/gridSpan") or 1), 63) - 1)
            rows.append(cells)
        return table(rows)

    def _runs(self, parent: Element, inherited: Properties) -> Iterator[Run]:
        for child in parent:
            tag = str(child.tag)
            if tag in _UNREAD or _is_placeholder(child):
                continue
            if tag == "r":
                yield from self._run(child, inherited)
            elif tag == "sdt" and child.find("sdtPr/checkbox") is not None:
                yield Run(_box(is_on(value(child, "sdtPr/checkbox/checked"))))
            elif tag in ("sup", "sub"):
                shift = {"vertAlign": "superscript" if tag == "sup" else "subscript"}
                yield from self._runs(child, inherited | shift)
            else:
                before, after = _FORMULA.get(tag, ("", ""))
                yield from (Run(before), *self._runs(child, inherited), Run(after))

    def _run(self, run: Element, inherited: Properties) -> Iterator[Run]:
        own = properties(run.find("rPr"))
        settings = inherited | self._styles[own.get("rStyle")] | own
        is_hidden = is_on(settings.get("vanish")) or self._is_white_on_white(run, settings)
        is_struck = is_on(settings.get("strike")) or is_on(settings.get("dstrike"))
        for child in _children(run, *_CHARACTERS, *_RUN_CONTENT):
            text = self._text(child, settings.get("rFonts", ""))
            if is_hidden or is_struck:
                (self._omissions.hidden if is_hidden else self._omissions.struck)(text)
            elif child.tag == "txbxContent":
                self._boxes.append(child)
            elif (note := self._notes.pop((str(child.tag), child.get("id")), None)) is not None:
                self._cited.append(note)
            elif child.tag == "fldChar" or not any(self._fields_in_code):
                yield Run(text, _LEVELS.get(settings.get("vertAlign", ""), "level"))

    def _text(self, element: Element, font: str) -> str:
        match element.tag:
            case "t":
                return in_unicode((element.text or "").replace("\n", " "), font)
            case "sym":
                return in_unicode(chr(int(element.get("char", "20"), 16)), element.get("font", ""))
            case "fldChar":
                stage = element.get("fldCharType")
                if stage != "begin":
                    del self._fields_in_code[-1:]
                if stage != "end":
                    self._fields_in_code.append(stage == "begin")
                return _form_field(element)
        return _CHARACTERS.get(str(element.tag), "")

    def _is_white_on_white(self, run: Element, settings: Properties) -> bool:
        if settings.get("color", "").upper() != "FFFFFF" or is_on(settings.get("highlight")):
            return False
        is_shaded = settings.get("shd", "").upper() not in ("", "AUTO", "FFFFFF")
        is_boxed = next(run.iterancestors("tc", "txbxContent"), None) is not None
        return not (is_shaded or is_boxed or self._root.find("background") is not None)


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """Also those inside wrappers, such as content controls and insertions."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNREAD and not _is_placeholder(child):
            yield from _children(child, *tags)


def _is_placeholder(element: Element) -> bool:
    """Such as "Click to enter a date"."""
    is_shown = element.tag == "sdt" and is_on(value(element, "sdtPr/showingPlcHdr"))
    return is_shown and element.find("sdtPr/checkbox") is None and element.find("*/tc") is None


def _form_field(field: Element) -> str:
    if (box := field.find("ffData/checkBox")) is not None:
        state = value(box, "checked")
        return _box(is_on(value(box, "default") if state is None else state))
    choices = [entry.get("val", "") for entry in field.iterfind("ffData/ddList/listEntry")]
    chosen = int(value(field, "ffData/ddList/result") or value(field, "ffData/ddList/default") or 0)
    return "".join(choices[chosen : chosen + 1])


def _box(is_ticked: bool) -> str:
    return f" {TICKED if is_ticked else UNTICKED} "
