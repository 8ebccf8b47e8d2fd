"""A cell's value as a text or a list of texts. A ValueError says what the row has instead."""

import ast
import json
import math
import re
import warnings
from contextlib import suppress
from decimal import Decimal

_NOT_DECODED = re.compile("[\ud800-\udfff]")
# In any language: #N/A, #NV, #REF!, #¿NOMBRE?, and LibreOffice's Err:502.
_SPREADSHEET_ERROR = re.compile(r"#N/?[ABDV]|#[¡¿]?[A-ZÀ-ÞА-Я/0_]+[!?]|Err:\d{3}")
_MISSING_VALUE = re.compile(r"NA|N/A|<NA>|NaN|nan|NULL|null|None|\\N")
_TEXT_KEYS = ("text", "page_content", "content")
_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
# Python puts commas between the items, and NumPy only spaces.
_PRINTED_LIST = re.compile(rf"\[\s*+(?:{_QUOTED}\s*+,?\s*+)*+\]")
_MEANT_AS_LIST = re.compile(r"""\[\s*["'].*(?:["']\s*\]$|["'],\s*["'])""", re.S)


class Percentage(float):
    """A spreadsheet stores 0.15 where its user typed, and sees, 15%."""


def is_blank(cell: object) -> bool:
    """pandas writes a missing value as NaN."""
    return cell is None or (isinstance(cell, float) and math.isnan(cell)) or not str(cell).strip()


def text(cell: object, column: str) -> str:
    if is_blank(cell):
        return ""
    if not isinstance(cell, str):
        raise ValueError(f"has no text under {column}, but a {type(cell).__name__}")
    if not cell.isascii() and _NOT_DECODED.search(cell):
        raise ValueError(f"has a broken character under {column}: save the file as UTF-8")
    if _SPREADSHEET_ERROR.fullmatch(cell.strip()):
        raise ValueError(f"has the spreadsheet error {cell.strip()} under {column}")
    return cell


def prose(cell: object, column: str) -> str:
    """As `text`, where what R, pandas and databases write for a missing value is none."""
    value = text(cell, column)
    return "" if _MISSING_VALUE.fullmatch(value.strip()) else value


def texts(cell: object, column: str) -> list[str]:
    """One text, a list, or a list written out in one cell. A lone number is a text too."""
    if isinstance(cell, Percentage):
        return [f"{100 * cell:.15g}%"]
    if type(cell) in (int, float, Decimal) and not is_blank(cell):
        return [str(cell)]
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        items = _written_list(text(cell, column).strip(), column)
        cell = cell if items is None else items
    if isinstance(cell, list):
        return [text(_unwrapped(item), column) for item in cell]
    return [value] if (value := text(cell, column)) else []


def as_json(cell: object) -> object:
    """Any cell. A date becomes text, and NaN null."""
    return json.loads(json.dumps(cell, default=str), parse_constant=lambda _: None)


def _unwrapped(item: object) -> object:
    """Retrievers log a passage as an object, with its score and origin."""
    keys = [key for key in _TEXT_KEYS if isinstance(item, dict) and key in item]
    return item[keys[0]] if isinstance(item, dict) and len(keys) == 1 else item


def _written_list(cell: str, column: str) -> list[object] | None:
    """None for a text that merely opens with a bracket."""
    with suppress(ValueError, RecursionError):
        items: list[object] = json.loads(cell)
        return None if items and all(isinstance(item, int) for item in items) else items
    if _PRINTED_LIST.fullmatch(cell):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(item) for item in re.findall(_QUOTED, cell)]
    if _MEANT_AS_LIST.match(cell):
        raise ValueError(f"has a broken list under {column}: write it as JSON")
    return None
