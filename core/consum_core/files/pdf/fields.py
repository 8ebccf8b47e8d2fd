"""What was typed or ticked in a PDF form. It is kept apart from the page's text."""

from collections.abc import Iterator
from ctypes import POINTER, cast, create_string_buffer
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from consum_core.files.pdf.drawings import Box
from consum_core.files.prose import TICKED, UNTICKED

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TEXTS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def filled_fields(page: pdfium.PdfPage) -> Iterator[tuple[str, Box]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page) if page.formenv else 0):
        field = raw.FPDFPage_GetAnnot(page, index)
        raw.FPDFAnnot_GetRect(field, box := raw.FS_RECTF())
        is_widget = raw.FPDFAnnot_GetSubtype(field) == raw.FPDF_ANNOT_WIDGET
        is_seen = is_widget and not raw.FPDFAnnot_GetFlags(field) & _UNSEEN
        text = _value(page.formenv, field) if is_seen else ""
        raw.FPDFPage_CloseAnnot(field)
        if text:
            yield text, Box(box.left, box.bottom, box.right, box.top)


def _value(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in _BOXES:
        return TICKED if raw.FPDFAnnot_IsChecked(form, field) else UNTICKED
    if kind not in _TEXTS:
        return ""
    value = create_string_buffer(raw.FPDFAnnot_GetFormFieldValue(form, field, None, 0))
    raw.FPDFAnnot_GetFormFieldValue(form, field, cast(value, POINTER(raw.FPDF_WCHAR)), len(value))
    return " ".join(value.raw.decode("utf-16-le", "replace").rstrip("\0").split())
