import csv
import gzip
import sys

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from tests.batch.files import HASTY, numbered, read_jsonl, write_jsonl

from consum import InvalidRequest
from consum.batch import Source, run_batch
from consum.batch.records import DOCUMENT, OWN_POOL, read_records

ROWS = [
    {"ID": "a", "Article": "Zoë’s café reopened; prices rose to €4, she said."},
    {"ID": "b", "Article": 'The mayor said "no".\nThe vote\tis on Friday.'},
]
EXPECTED = [(row["ID"], row["Article"]) for row in ROWS]


def read(path, **options):
    records = read_records(Source(path, **options), {"document": DOCUMENT, **OWN_POOL})
    return [(record.id, record.fault or record.load()[0]["document"]) for record in records]


def write_delimited(path, separator, encoding="utf-8", title=""):
    with path.open("w", newline="", encoding=encoding) as file:
        file.write(title)
        csv.writer(file, delimiter=separator).writerows([ROWS[0], *map(dict.values, ROWS)])


def write_workbook(path, sheets=("Data",)):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the export"])
    for sheet in map(workbook.create_sheet, sheets):
        for row in (["Export"], [], list(ROWS[0]), *map(dict.values, ROWS), [None, " "]):
            sheet.append(list(row))
    workbook.save(path)


def write_parquet(path, rows=ROWS):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)


WRITERS = {
    "jsonl": lambda path: write_jsonl(path, ROWS),
    "csv": lambda path: write_delimited(path, ","),
    "excel csv": lambda path: write_delimited(path, ";", "cp1252", "Export\r\n\r\n"),
    "tsv": lambda path: write_delimited(path, "\t", "utf-16"),
    "parquet": write_parquet,
    "xlsx": write_workbook,
}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_same_rows(tmp_path, kind, packed):
    WRITERS[kind](path := tmp_path / "input")
    if packed:
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert read(path) == EXPECTED


@pytest.mark.parametrize("kind", ["parquet", "xlsx"])
def test_a_cut_file_is_refused(tmp_path, kind):
    WRITERS[kind](path := tmp_path / "input")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InvalidRequest, match="is not a whole"):
        read(path)


def test_a_folder_gives_its_files_by_path(tmp_path):
    (tmp_path / "2026").mkdir()
    (tmp_path / "2026" / "a.txt").write_text(EXPECTED[0][1], encoding="utf-16")
    (tmp_path / "b.md.gz").write_bytes(gzip.compress(EXPECTED[1][1].encode()))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    write_jsonl(tmp_path / "rows.jsonl", ROWS)
    assert read(tmp_path) == [
        ("2026/a.txt", EXPECTED[0][1]),
        ("b.md.gz", EXPECTED[1][1]),
        ("rows.jsonl", "rows.jsonl is a table, not a document: run it on its own"),
    ]


def test_a_data_set_in_the_hubs_layout(tmp_path, monkeypatch):
    folder = tmp_path / "news"
    write_parquet(folder / "3.0.0" / "test-00000-of-00001.parquet")
    write_parquet(folder / "3.0.0" / "train-00000-of-00001.parquet", ROWS[:1])
    splits = "".join(f"  - {{split: {name}, path: 3.0.0/{name}-*}}\n" for name in ("test", "train"))
    card = f"---\nconfigs:\n- config_name: 3.0.0\n  data_files:\n{splits}---\n"
    (folder / "README.md").write_text(card)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    assert read(folder, config="3.0.0", split="test") == EXPECTED
    with pytest.raises(InvalidRequest, match="give --split, as one of test, train"):
        read(folder, config="3.0.0")
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(InvalidRequest, match=r"pip install \"\.\[datasets\]\""):
        read(folder)


def test_two_sheets_with_the_columns_need_a_choice(tmp_path):
    write_workbook(path := tmp_path / "input.xlsx", ["May", "June"])
    with pytest.raises(InvalidRequest, match="sheets May, June: give --sheet"):
        read(path)
    assert read(path, split="June") == EXPECTED


def test_two_usual_columns_need_a_choice(tmp_path):
    path = write_jsonl(tmp_path / "input.jsonl", [{"text": "Short.", "Body": "Long."}])
    with pytest.raises(InvalidRequest, match="columns text and body: give --document-column"):
        read(path)
    assert read(path, columns={"document": "BODY"}) == [(1, "Long.")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('# Export\n{"text": "Kept."}\n', ["line 1 is not JSON: Expecting value", "Kept."]),
        ('text\nRain, then sun.\n"Sun, then rain."\n', ["Rain, then sun.", "Sun, then rain."]),
        ("id,text\n1,Kept.\nTotal,\n", ["Kept.", "row 3 has an empty document column"]),
        ("id,note,text\n1,\0," + "Kept. " * 20, ["Kept. " * 20]),
    ],
)
def test_untidy_files_lose_no_row(tmp_path, content, expected):
    (path := tmp_path / "input").write_text(content)
    assert [text for _, text in read(path)] == expected


def test_an_unclosed_quote_is_refused_since_it_swallows_rows(tmp_path):
    (path := tmp_path / "input.csv").write_text('id,text\n1,"Open\n2,Lost.\n3,Lost too.\n')
    with pytest.raises(InvalidRequest, match="line 2 has a stray or unclosed quote"):
        read(path)


def test_bad_rows_become_error_rows_and_the_run_goes_on(client, tmp_path, output):
    bad = {
        b"{not json": "line 2 is not JSON",
        b'{"id": "x"}': "row 3 has no document",
        b'{"id": "y", "document": 7}': "row 4 has no text under document",
        b'{"id": "z", "document": "..."}': "document: must hold text",
        b'{"id": "n0", "document": "Again."}': "row 6 repeats the id of row 1",
        b'{"id": "w", "document": "caf\xe9"}': "row 7 has a broken character",
    }
    lines = ['{"id": "n0", "document": "Café."}'.encode(), *bad, b'{"id": 9, "document": "End."}']
    (path := tmp_path / "input.jsonl").write_bytes(b"\n".join(lines))
    for done_before in (0, 2):
        tally = run_batch(client, path, output, pace=HASTY)
        assert (tally.skipped, tally.done, tally.failed) == (done_before, 2 - done_before, 6)
        rows = read_jsonl(output)
        assert {r["id"]: r["summary"] for r in rows if "summary" in r} == {"n0": "Café.", 9: "End."}
        details = [row["error"]["detail"] for row in rows if "error" in row]
        assert all(map(str.startswith, details, bad.values()))
        assert len(rows) == 8


def test_references_count_only_beside_candidates(client, gateway, tmp_path, output):
    plain, pooled = numbered(2)
    own = {"candidates": '["One.", "Two."]', "references": ["Three."]}
    path = write_jsonl(tmp_path / "input.jsonl", [plain | {"references": ["Gold."]}, pooled | own])
    run_batch(client, path, output, pace=HASTY)
    assert gateway.requests == [
        {"document": plain["document"]},
        {"document": pooled["document"], "candidates": ["One.", "Two."], "references": ["Three."]},
    ]
