"""Symbol fonts put ticks and signs at the codes of letters: "þ" in Wingdings is a ticked box."""

from consum_core.files.prose import TICKED, UNTICKED

_FONTS = {
    "wingdings": {
        **dict.fromkeys("xýþ", TICKED),
        **dict.fromkeys("opqr¨", UNTICKED),
        **dict.fromkeys("lnuv§\x9fØ", "•"),
        **dict(zip("üûàèßçJL", "✓✗→→←←☺☹", strict=True)),
    },
    "wingdings2": {**dict.fromkeys("QRST", TICKED), "£": UNTICKED, "P": "✓", "O": "✗"},
    "symbol": dict(
        zip(
            "abcdefghiklmnopqrstuwxyzDFGLPQSWY-£³´¸¹»¥®¬·Ö¢",
            "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΨ−≤≥×÷≠≈∞→←•√′",
            strict=True,
        )
    ),
}
_PRIVATE_USE = {0xF000 + code: code for code in range(0x20, 0x100)}
_TABLES = {
    font: {base + ord(code): sign for code, sign in signs.items() for base in (0, 0xF000)}
    for font, signs in _FONTS.items()
}


def in_unicode(text: str, font: str) -> str:
    table = _TABLES.get(font.lower().replace(" ", "").strip("'"))
    return text.translate(table).translate(_PRIVATE_USE) if table else text
