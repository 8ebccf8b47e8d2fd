"""The slides of a .pptx that are shown, each with its speaker's notes."""

from collections.abc import Iterator

from consum_core.files.office.package import Element, Package, is_on, value
from consum_core.files.prose import Block, Level, Omissions, Run, inline, paragraph, table
from consum_core.files.symbols import in_unicode

_PRESENTATION = "ppt/presentation.xml"
_TITLES = ("title", "ctrTitle")
_MARGINS = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_pptx(content: bytes, omissions: Omissions) -> list[Block]:
    package = Package(content)
    slides = package.links(_PRESENTATION)
    blocks: list[Block] = []
    for entry in package.part(_PRESENTATION).iterfind("sldIdLst/sldId"):
        slide = package.part(name := slides[entry.get("rid", "")])
        if not is_on(slide.get("show", "1")):
            omissions.warn("Hidden slides were left out.")
            continue
        notes = package.part(package.links(name).get("notesSlide", ""))
        for tree in (*slide.iterfind("cSld/spTree"), *notes.iterfind("cSld/spTree")):
            # Shapes are stored from back to front, which can put the title last.
            blocks += sorted(_shapes(tree, omissions), key=lambda block: block.kind != "heading")
    return blocks


def _shapes(parent: Element, omissions: Omissions) -> Iterator[Block]:
    for shape in parent:
        role = value(shape, "*/nvPr/ph", "type")
        if is_on(value(shape, "*/cNvPr", "hidden") or None):
            omissions.hidden("".join(text.text or "" for text in shape.iter("t")))
        elif shape.tag in ("grpSp", "AlternateContent", "Choice"):
            yield from _shapes(shape, omissions)
        elif shape.tag == "sp" and role not in _MARGINS:
            yield from _paragraphs(shape, omissions, 2 if role in _TITLES else 0)
        elif (grid := shape.find("graphic/graphicData/tbl")) is not None:
            rows = (row.iterfind("tc") for row in grid.iterfind("tr"))
            yield from table([[[*_paragraphs(cell, omissions)] for cell in row] for row in rows])
        elif shape.tag == "graphicFrame":
            omissions.warn("Charts, diagrams and embedded documents were left out.")


def _paragraphs(shape: Element, omissions: Omissions, heading_level: int = 0) -> Iterator[Block]:
    for element in shape.iterfind("txBody/p"):
        yield from paragraph(inline(_runs(element, omissions)), heading_level)


def _runs(element: Element, omissions: Omissions) -> Iterator[Run]:
    for run in element.iter("r", "fld", "br"):
        text = "\n" if run.tag == "br" else run.findtext("t", "")
        if (value(run, "rPr", "strike") or "noStrike") != "noStrike":
            omissions.struck(text)
            continue
        shift = float((value(run, "rPr", "baseline") or "0").rstrip("%"))
        level: Level = "raised" if shift > 0 else "lowered" if shift < 0 else "level"
        yield Run(in_unicode(text, value(run, "rPr/latin", "typeface") or ""), level)
