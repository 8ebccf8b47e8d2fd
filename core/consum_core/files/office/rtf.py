"""An RTF file, with its changes accepted and its footnotes after the text."""

import codecs
import re
from dataclasses import dataclass, field, replace

from consum_core.files.formats import DAMAGED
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
from consum_core.wire.errors import InvalidRequest

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|(?P<bytes>(?:\\'[0-9a-fA-F]{2}|[^\\{}\r\n])++)"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])",
    re.S,
)
_ESCAPED_BYTE = re.compile(r"\\'(..)")
_FONT = re.compile(r"\\f(\d+)(?=[^;{}]*?\\fcharset(\d+))[^;]{0,300}?([\w ]*?) ?(?:\{[^;]*)?;")
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256}
_CODE_PAGES |= {186: 1257, 204: 1251, 238: 1250}
_UNREAD = re.compile(
    "fonttbl|colortbl|stylesheet|info|pict|nonshppict|(?:header|footer)[lrf]?|annotation|sp|shprslt"
    "|fldinst|nonesttables|listtable|listoverridetable|xe|tc|pn"
)
_READ_THOUGH_OPTIONAL = {"footnote", "shpinst", "fldinst", "formfield", "nesttableprops"}
_CHARACTERS = {
    **dict.fromkeys(["tab", "~", "emspace", "enspace", "nestcell", "nestrow"], " "),
    **dict(
        zip(
            "lquote rquote ldblquote rdblquote endash emdash bullet".split(), "‘’“”–—•", strict=True
        )
    ),
    **{"line": "\n", "_": "-", "\\": "\\", "{": "{", "}": "}"},
}
_LEVELS: dict[str, Level] = {"super": "raised", "sub": "lowered", "nosupersub": "level"}
_SWITCHES = {"v": "hidden", "strike": "struck", "striked": "struck", "deleted": "deleted"}
_UNSET_BOX = 25


@dataclass
class _Story:
    """The body, a footnote or a text box."""

    blocks: list[Block] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    marker: list[Run] = field(default_factory=list)
    cell: list[Block] = field(default_factory=list)
    cells: list[list[Block]] = field(default_factory=list)
    rows: list[list[list[Block]]] = field(default_factory=list)
    is_in_table: bool = False
    heading_level: int = 0

    def end_paragraph(self) -> None:
        text, marker = inline(self.runs), inline(self.marker)
        is_bullet = len(marker) == 1 and marker not in f"{TICKED}{UNTICKED}123456789"
        blocks = paragraph(text, self.heading_level, "-" if is_bullet else marker)
        self.runs, self.marker = [], []
        if self.is_in_table:
            self.cell += blocks
        else:
            self.blocks += table(self.rows) + blocks
            self.rows = []

    def finished(self) -> list[Block]:
        self.rows.append([*self.cells, self.cell])
        self.is_in_table = False
        self.end_paragraph()
        return self.blocks


@dataclass
class _Group:
    """What holds until the closing brace."""

    story: _Story
    is_unread: bool = False
    is_marker: bool = False
    switches: frozenset[str] = frozenset()
    level: Level = "level"
    font: int = 0
    stand_in_chars: int = 1
    """How many characters follow a Unicode one, for programs that can't read it."""


def read_rtf(content: bytes, omissions: Omissions) -> list[Block]:
    return _Document(content.decode("latin-1"), omissions).read()


class _Document:
    def __init__(self, source: str, omissions: Omissions) -> None:
        self._source, self._omissions = source, omissions
        self._stories = [_Story()]
        self._groups = [_Group(self._stories[0])]
        self._fonts = {int(n): (name, int(charset)) for n, charset, name in _FONT.findall(source)}
        self._encoding = "cp1252"
        self._chars_to_skip = 0
        self._form_field: dict[str, int] = {}

    def read(self) -> list[Block]:
        if "FORMCHECKBOX" in self._source and r"\fftype1" not in self._source:
            self._omissions.warn("It has check boxes, but does not say which are ticked.")
        position, is_optional = 0, False
        while token := _TOKEN.search(self._source, position):
            position = token.end()
            name, number = token["word"] or token["symbol"], int(token["number"] or 1)
            if token["brace"] == "{":
                self._groups.append(replace(self._groups[-1]))
            elif token["brace"]:
                self._groups.pop()
                self._chars_to_skip = 0
                if len(self._groups) == 1:
                    return [block for story in self._stories for block in story.finished()]
            elif token["bytes"]:
                self._add_bytes(token["bytes"])
            elif name == "bin":
                position += max(number, 0)
            elif is_optional and name not in _READ_THOUGH_OPTIONAL:
                self._groups[-1].is_unread = True
            else:
                self._control(name, number)
            is_optional = name == "*"
        raise InvalidRequest(DAMAGED)

    def _control(self, name: str, number: int) -> None:
        group = self._groups[-1]
        if name in ("fftype", "ffres", "ffdefres"):
            self._form_field[name] = number
        elif _UNREAD.fullmatch(name):
            group.is_unread = True
        elif group.is_unread:
            return
        elif name in _CHARACTERS:
            self._add(_CHARACTERS[name])
        elif name in _SWITCHES:
            switch = {_SWITCHES[name]}
            group.switches = group.switches | switch if number else group.switches - switch
        elif name in _LEVELS:
            group.level = _LEVELS[name]
        else:
            self._character_control(group, name, number)
            self._paragraph_control(group, name, number)

    def _character_control(self, group: _Group, name: str, number: int) -> None:
        match name:
            case "u":
                self._add(chr(number % 2**16))
                self._chars_to_skip = group.stand_in_chars
            case "uc":
                group.stand_in_chars = number
            case "f":
                group.font = number
            case "up" | "dn":
                group.level = "level" if not number else "raised" if name == "up" else "lowered"
            case "plain":
                group.switches, group.level, group.font = frozenset(), "level", 0
            case "ansicpg" if number:
                self._encoding = "mac-roman" if number == 10000 else f"cp{number}"
            case "fldrslt":
                state, self._form_field = self._form_field, {}
                if state.get("fftype") == 1:
                    result = state.get("ffres", _UNSET_BOX)
                    is_ticked = state.get("ffdefres") if result == _UNSET_BOX else result
                    self._add(f" {TICKED if is_ticked else UNTICKED} ")

    def _paragraph_control(self, group: _Group, name: str, number: int) -> None:
        story = group.story
        match name:
            case "par" | "sect" | "page" | "\n" | "\r" if "deleted" not in group.switches:
                story.end_paragraph()
            case "pard" if not group.is_marker:
                story.is_in_table, story.heading_level = False, 0
            case "intbl":
                story.is_in_table = True
            case "outlinelevel":
                story.heading_level = number + 1 if number < 9 else 0
            case "cell":
                story.is_in_table = True
                story.end_paragraph()
                story.cells.append(story.cell)
                story.cell = []
            case "row":
                story.rows.append(story.cells)
                story.cells = []
            case "listtext" | "pntext":
                group.is_marker = True
            case "footnote" | "shptxt":
                group.is_unread, group.story, group.level = bool(group.switches), _Story(), "level"
                self._stories.append(group.story)

    def _add_bytes(self, escaped: str) -> None:
        if self._groups[-1].is_unread:
            return
        raw = _ESCAPED_BYTE.sub(lambda byte: chr(int(byte[1], 16)), escaped).encode("latin-1")
        skipped, self._chars_to_skip = self._chars_to_skip, max(0, self._chars_to_skip - len(raw))
        _, charset = self._fonts.get(self._groups[-1].font, ("", 0))
        encoding = f"cp{_CODE_PAGES[charset]}" if charset in _CODE_PAGES else self._encoding
        self._add(codecs.decode(raw[skipped:], encoding, "replace"))

    def _add(self, text: str) -> None:
        group = self._groups[-1]
        if not group.switches:
            font, _ = self._fonts.get(group.font, ("", 0))
            runs = group.story.marker if group.is_marker else group.story.runs
            runs.append(Run(in_unicode(text, font), group.level))
        elif "deleted" not in group.switches:
            (self._omissions.hidden if "hidden" in group.switches else self._omissions.struck)(text)
