"""Files as programs really save them. cases/files.jsonl says what their text has and lacks."""

import json
from pathlib import Path

import pytest

from consum_core.files import extract

FOLDER = Path(__file__).with_name("cases")
CASES = [json.loads(line) for line in (FOLDER / "files.jsonl").read_bytes().splitlines()]


def read(name):
    return extract((FOLDER / name).read_bytes(), name)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_saved_file_gives_its_text(case):
    text = " ".join(read(case["file"]).text.lower().split())
    assert [choices for choices in case["has"] if not any(c in text for c in choices)] == []
    assert [wrong for wrong in case["lacks"] if wrong in text] == []


def test_a_tight_table_keeps_its_columns():
    rows = "| Option | Capital cost | Yearly running cost | Life |\n| Refit | £9 million | £3.4"
    assert rows in read("table.pdf").text


@pytest.mark.parametrize("format", ["docx", "odt", "rtf", "doc"])
def test_one_agreement_reads_alike_in_each_format(format):
    extracted = read(f"agreement.{format}")
    right = [
        "# Storage agreement\n\nThe café’s fee is £400 a month. The keeper is ",
        "liable in Łódź 🚢.",
        "It holds 10⁶ jars of CO2 for 8,935 people. It ends in June, says the form, at 5*3*2 **",
        "| Part | 2024 | 2025 |\n| Hull and deck |  | 40 |\n\nSigned by the keeper.",
        "\n\nA box holds this.",
        "\n\nCounted in April.",
    ]
    wrong = ["Running head", "Is that so?"]
    if format != "doc":
        right.append("1. Payment\n(a) By card\n2. Notice\n- Keys")
        wrong += ["not liable", "has left"]
    if format in ("docx", "odt"):
        right.append("☐ Safe to use\n\n☒ Withdrawn")
    assert [text for text in right if text not in extracted.text] == []
    assert [text for text in wrong if text in extracted.text] == []
    assert (extracted.format, "Struck-out text was left out." in extracted.warnings) == (
        format,
        True,
    )
