"""Tables as people save them give the right rows, or a message that names the cause."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.batch.files import HASTY, ids_in, write_jsonl

from consum import InvalidRequest
from consum._calibration import read_labelled
from consum.batch import Source, cells, run_batch
from consum.batch.records import DOCUMENT, OWN_POOL, SUMMARY, read_records

TABLES = Path(__file__).with_name("tables")
FERRY = (
    "The ferry stops on 3 March. Engineers found cracks in its hull, the council said."
    " A bus will replace it."
)
LIBRARY = "The library in Leeds opens again on Monday. It was closed for six weeks after a flood."
SCHOOL = "The school hired two new teachers. They start in May, and both will teach maths."
BOTH = [("1", FERRY), ("2", LIBRARY)]
RECORDS = [{"id": key, "document": text} for key, text in BOTH]
BODY = f'1,"{FERRY}"\n2,{LIBRARY}\n'


def read(path, field="document", **fields):
    records = read_records(Source(path), {"document": DOCUMENT, **OWN_POOL, **fields})
    return [(record.id, record.fault or record.fields[field]) for record in records]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "table").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return path

    return save


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("title_article.csv", BOTH),
        ("header_docid.csv", [("A-7", FERRY), ("A-9", LIBRARY)]),
        ("header_newline.csv", BOTH[:1]),
        ("wrapped.json", [(0, FERRY), (1, LIBRARY), (2, SCHOOL)]),
        ("longint.jsonl", [(1, FERRY), ("line 2", "line 2 is not JSON: a number is too long")]),
        (
            "quote_start.tsv",
            [("1", '"We are closing," the mayor said. The ferry stops on 3 March.'), BOTH[1]],
        ),
        (
            "cp1252_pair.csv",
            [
                ("1", "The sign read “CAFÉ” above the door."),
                ("2", "The owner’s rent is £400 a week."),
            ],
        ),
    ],
)
def test_a_saved_table_gives_its_rows(name, rows):
    assert read(TABLES / name)[: len(rows)] == rows


@pytest.mark.parametrize(
    "top",
    [
        "Text\nid,document\n",
        "Article\n\nExported on 3 March,\nid,document\n",
        "Kind:,Article\nid,document\n",
        '"Unclosed title\nid,document\n',
        "sep=,\nDoc-ID, Source  Text\n",
        '"Document\nID",Body\n',
    ],
)
def test_the_header_is_found_below_anything(saved, top):
    assert read(saved(top + BODY)) == BOTH


def test_a_row_that_holds_a_columns_name_is_no_header(saved):
    path = saved(f',kind,document\n0,article,"{FERRY}"\n1,text,{LIBRARY}\n')
    assert read(path) == [(1, FERRY), (2, LIBRARY)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((TABLES / "quote_swallow2.tsv").read_bytes(), "line 2 opens a quote .* to line 4"),
        ('id,text\nA-1,"Open\nA-2,Lost, too.\nA-3,It is 27"\n', "line 2 opens a quote"),
        ('text\tid\n"Open\t1\nIt is 27"\t2\n', "line 2 opens a quote"),
        ((TABLES / "spill.csv").read_bytes(), "line 2 has text under document that runs on"),
        ("id,text,notes\n1,Repairs cost 40,000 pounds.\n", "under text that runs on"),
        ("Article,\nid,story\n" + BODY, "has no header row"),
        ("id,Doc ID,doc-id,text\n1,2,3,Rain.\n", "more than one column named doc_id"),
        (json.dumps({"train": RECORDS, "test": RECORDS}), "has rows under train and test"),
        (json.dumps(RECORDS, indent=1)[:-30], r"line \d+ is not JSON"),
        (f"```json\n{json.dumps(RECORDS, indent=1)}\n```", "line 1 is not JSON"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
        ("id,text\n1,#REF!\n", "the spreadsheet error #REF!"),
        ("id,text\n1,NaN\n", "an empty document"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_would_be_misread_is_named(saved, content, cause):
    with pytest.raises(InvalidRequest, match=cause):
        read(saved(content))


def test_a_quote_that_never_closes_is_text_in_tsv(saved):
    assert read(saved(f'id\ttext\n1\t"{FERRY}\n2\t{LIBRARY}\n')) == [("1", f'"{FERRY}'), BOTH[1]]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.lists(st.sampled_from(["Rain", "fell", ", ", "; ", '"', "\n", " ", "."]))),
    st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, pieces, separator):
    rows = [(str(n), f"It is {''.join(words)}.") for n, words in enumerate([[], *pieces])]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("id", "text"), *rows])
    (path := tmp_path_factory.getbasetemp() / "written").write_bytes(text.getvalue().encode())
    assert read(path) == rows


def test_the_encoding_is_told_from_far_down(saved):
    path = saved(("text\n" + f"{LIBRARY}\n" * 13_000 + "The rent is £400.\n").encode("cp1252"))
    assert read(path)[-1] == (13_001, "The rent is £400.")


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "table",
    [
        {"version": 1, "result": {"content": RECORDS}},
        {"id": {"0": "1", "1": "2"}, "document": {"0": FERRY, "1": LIBRARY}},
        {"id": ["1", "2"], "document": [FERRY, LIBRARY]},
        {"columns": ["id", "document"], "index": [0, 1], "data": BOTH},
        {key: {"document": text} for key, text in BOTH},
    ],
    ids=["wrapped", "columns", "lists", "split", "index"],
)
def test_json_in_the_shapes_that_programs_write(saved, table, indent):
    assert read(saved(json.dumps(table, indent=indent))) == BOTH


def test_indented_objects_in_a_row(saved):
    assert read(saved("\n".join(json.dumps(record, indent=2) for record in RECORDS))) == BOTH


def test_a_spreadsheets_error_or_cut_cell_is_an_error_row(tmp_path):
    assert any("the spreadsheet error #N/A" in text for _, text in read(TABLES / "na_cell.xlsx"))
    workbook = openpyxl.Workbook()
    for row in (["Article"], ["id", "text"], BOTH[0], ["2", "Rain. " * 6000]):
        workbook.active.append(row)
    workbook.save(path := tmp_path / "long.xlsx")
    first, (_, fault) = read(path)
    assert first == BOTH[0]
    assert "was cut at a cell's limit" in fault


def test_a_list_in_a_cell_is_told_from_a_text_in_brackets():
    assert read(TABLES / "pandas_list.csv", "candidates")[0][1] == [
        "The ferry stops.",
        "A bus runs.",
    ]
    assert read(TABLES / "bracket_summary.csv", "summary", summary=SUMMARY) == [
        ("1", ["[ Update ] The ferry stops."]),
        ("2", ['["Ferry" news] It stops.']),
    ]
    assert cells.texts("['It stops.'\n \"It's\\nshut.\"]", "x") == ["It stops.", "It's\nshut."]
    for broken in ('["It stops.", "A bus', "['It stops.' ... 'A bus runs.']"):
        with pytest.raises(ValueError, match="a broken list"):
            cells.texts(broken, "x")


def test_every_summary_of_a_document_is_scored(client, tmp_path, output):
    for done in (2, 0):
        tally = run_batch(client, TABLES / "docid_pairs.csv", output, task="score", pace=HASTY)
        assert (tally.done, tally.failed, ids_in(output)) == (done, 0, ["d1", "d1#2"])
    clash = [record | {"id": 1, "summary": "It stops."} for record in RECORDS]
    path = write_jsonl(tmp_path / "clash.jsonl", clash)
    assert run_batch(client, path, tmp_path / "other.jsonl", task="score").failed == 1


def test_calibrate_reads_what_batch_reads(tmp_path):
    examples = read_labelled(TABLES / "cal_article.csv")
    assert [example.consistent for example in examples] == [True, False, True, False]
    workbook = openpyxl.Workbook()
    for row in [["Article", "Summary", "Label"], *examples]:
        workbook.active.append(list(row))
    workbook.save(path := tmp_path / "labels.xlsx")
    assert read_labelled(path) == examples


def test_a_numeric_summary_is_read_as_a_csvs_is(tmp_path):
    summaries = [14, 3.5, 0]
    rows = [{"document": FERRY, "summary": summary} for summary in [*summaries, "15%"]]
    workbook = openpyxl.Workbook()
    for row in [["document", "summary"], *([FERRY, summary] for summary in [*summaries, 0.15])]:
        workbook.active.append(row)
    workbook.active["B5"].number_format = "0%"
    workbook.save(tmp_path / "a.xlsx")
    for path in (tmp_path / "a.xlsx", write_jsonl(tmp_path / "a.jsonl", rows)):
        found = [texts for _, texts in read(path, "summary", summary=SUMMARY)]
        assert found == [["14"], ["3.5"], ["0"], ["15%"]]
    assert cells.texts(float("nan"), "summary") == []
