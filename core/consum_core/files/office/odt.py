"""An OpenDocument text, with its changes accepted and without its comments."""

import re
from collections.abc import Iterator

from consum_core.files.formats import ENCRYPTED
from consum_core.files.office.package import Element, Package, value
from consum_core.files.prose import (
    TICKED,
    UNTICKED,
    Block,
    Level,
    Omissions,
    Run,
    inline,
    numeral,
    paragraph,
    table,
)
from consum_core.files.symbols import in_unicode
from consum_core.wire.errors import InvalidRequest

_UNREAD = {"tracked-changes", "annotation", "forms", "ruby-text", "desc", "number", "image"}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_MAX_REPEATS = 63
Properties = dict[str, str]


def read_odt(content: bytes, omissions: Omissions) -> list[Block]:
    package = Package(content)
    if package.part("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise InvalidRequest(ENCRYPTED)
    return _Document(package, omissions).read()


class _Document:
    def __init__(self, package: Package, omissions: Omissions) -> None:
        self._root, self._omissions = package.part("content.xml"), omissions
        parts = (package.part("styles.xml"), self._root)
        named = [element for part in parts for element in part.iterfind("*/*[@name]")]
        self._styles = {
            (style.get("family", style.tag), style.get("name")): style for style in named
        }
        self._controls = {box.get("id"): box for box in self._root.iter("checkbox", "radio")}
        self._counts: dict[str | None, list[int]] = {}
        self._notes: list[Element] = []
        self._boxes: list[Element] = []

    def read(self) -> list[Block]:
        blocks = [block for body in self._root.iterfind("body") for block in self._blocks(body)]
        for note in self._notes:
            blocks += self._blocks(note)
        return blocks

    def _blocks(
        self, parent: Element, marker: str = "", lists: tuple[str, ...] = ()
    ) -> list[Block]:
        """`lists`: the style of each list that it stands in."""
        blocks: list[Block] = []
        for child in parent:
            if child.tag in _UNREAD:
                continue
            if child.get("display") == "none" or child.get("is-hidden") == "true":
                self._omissions.hidden("".join(map(str, child.itertext())))
            elif child.tag in ("p", "h"):
                text = inline(self._runs(child, self._style("paragraph", child.get("style-name"))))
                level = int(child.get("outline-level", 1)) if child.tag == "h" else 0
                blocks += paragraph(text, level, marker)
                marker, boxes, self._boxes = "", self._boxes, []
                blocks += [block for box in boxes for block in self._blocks(box)]
            elif child.tag == "list":
                blocks += self._list(child, (*lists, child.get("style-name", "".join(lists[-1:]))))
            elif child.tag == "table":
                blocks += table([*self._rows(child)])
            else:
                blocks += self._blocks(child)
        return blocks

    def _list(self, element: Element, lists: tuple[str, ...]) -> Iterator[Block]:
        counts, depth = self._counts.setdefault(lists[0], []), len(lists)
        goes_on = element.get("continue-numbering") == "true" or element.get("continue-list")
        if depth == 1 and not goes_on:
            counts.clear()
        levels = self._styles.get(("list-style", lists[-1]))
        formats = [] if levels is None else [dict(level.items()) for level in levels][:depth]
        formats += [{}] * (depth - len(formats))
        for item in element:
            counts += [int(level.get("start-value", 1)) - 1 for level in formats[len(counts) :]]
            # An item that only holds a deeper list takes no number of its own.
            is_numbered = item.tag == "list-item" and any(c.tag in ("p", "h") for c in item[:1])
            if is_numbered:
                counts[depth - 1 :] = [int(item.get("start-value", counts[depth - 1] + 1))]
            yield from self._blocks(item, _marker(formats, counts) if is_numbered else "", lists)

    def _rows(self, parent: Element) -> Iterator[list[list[Block]]]:
        for child in parent:
            if child.tag != "table-row":
                yield from self._rows(child)
                continue
            cells: list[list[Block]] = []
            for cell in child:
                repeats = min(int(cell.get("number-columns-repeated", 1)), _MAX_REPEATS)
                cells += [self._blocks(cell) if cell.tag == "table-cell" else []] * repeats
            yield cells

    def _runs(self, element: Element, style: Properties) -> Iterator[Run]:
        if value(element, "hidden-paragraph", "is-hidden") == "true":
            return
        yield self._run(element.text, style)
        for child in element:
            if child.tag == "note":
                self._notes += child.findall("note-body") if self._run(".", style).text else []
            elif child.tag in ("frame", "custom-shape", "g"):
                self._boxes.append(child)
            elif (box := self._check_box(child)) is not None:
                yield self._run(box, style)
            elif child.tag in _CHARACTERS:
                yield Run(_CHARACTERS[str(child.tag)])
            elif child.tag not in _UNREAD and child.get("is-hidden") != "true":
                yield from self._runs(child, style | self._style("text", child.get("style-name")))
            yield self._run(child.tail, style)

    def _run(self, text: str | None, style: Properties) -> Run:
        text = (text or "").replace("\n", " ")
        if style.get("display") == "none":
            self._omissions.hidden(text)
            return Run("")
        if style.get("text-line-through-style", "none") != "none":
            self._omissions.struck(text)
            return Run("")
        shift = style.get("text-position", "0%")
        is_lowered = shift.startswith(("sub", "-"))
        level: Level = (
            "level" if re.match("0%?( |$)", shift) else "lowered" if is_lowered else "raised"
        )
        return Run(in_unicode(text, style.get("font-name", "")), level)

    def _check_box(self, element: Element) -> str | None:
        if element.get("type", "").endswith("FORMCHECKBOX"):
            state, label = value(element, "param[@name='Checkbox_Checked']", "value"), ""
        elif element.tag == "control" and element.get("control") in self._controls:
            box = self._controls[element.get("control")]
            state = box.get("current-state", box.get("current-selected"))
            label = box.get("label", "")
        else:
            return None
        return f" {TICKED if state in ('true', 'checked') else UNTICKED} {label} "

    def _style(self, family: str, name: str | None) -> Properties:
        if (style := self._styles.get((family, name))) is None:
            return {}
        own = {
            key: text for found in style.iterfind("text-properties") for key, text in found.items()
        }
        return self._style(family, style.get("parent-style-name")) | own


def _marker(formats: list[Properties], counts: list[int]) -> str:
    own = formats[-1]
    if not own.get("num-format"):
        return "-" if "num-format" not in own else ""
    numbers = [numeral(n, f.get("num-format", "1")) for f, n in zip(formats, counts, strict=False)]
    shown = ".".join(numbers[-int(own.get("display-levels", 1)) :])
    return f"{own.get('num-prefix', '')}{shown}{own.get('num-suffix', '')}".strip()
