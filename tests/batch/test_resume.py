import resource
import subprocess
import threading
from pathlib import Path

import pytest
from tests.batch.files import HASTY, ids_in, numbered, read_jsonl, write_jsonl
from tests.servers import CONSUM, environment, running, wait_until

from consum import InvalidRequest
from consum.batch import Shard, Source, run_batch

ROWS = numbered(40)
IDS = sorted(row["id"] for row in ROWS)


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "input.jsonl", ROWS)


@pytest.fixture
def command(gateway, source, output):
    return [*CONSUM, "batch", source, "--output", output, "--url", gateway.url]


def test_a_killed_run_resumes_and_a_second_one_is_kept_out(
    command, client, gateway, source, output
):
    released = threading.Event()
    gateway.fault = lambda body: released.wait(120) * 0 if len(gateway.requests) > 20 else None
    with running(command, env=environment()) as process:
        wait_until(lambda: len(gateway.requests) == 24)
        with pytest.raises(InvalidRequest, match="is being written by another run"):
            run_batch(client, source, output)
        process.kill()
    released.set()
    tally = run_batch(client, source, output)
    assert (tally.skipped, tally.done, ids_in(output)) == (20, 20, IDS)
    assert gateway.priorities == {"batch"}


def test_a_file_cut_at_any_byte_resumes_to_the_same_file(client, source, output):
    two = Source(source, limit=2)
    run_batch(client, two, output, pace=HASTY)
    whole = output.read_bytes()
    first = whole.index(b"\n")
    for size in (0, 1, 19, 30, first - 1, first, first + 1, first + 2, len(whole) - 2, len(whole)):
        output.write_bytes(whole[:size])
        run_batch(client, two, output, pace=HASTY)
        assert output.read_bytes() == whole


def test_a_full_disk_stops_the_run_at_a_whole_row(command, client, source, output):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    env = environment() | {"PYTHONDONTWRITEBYTECODE": "1"}
    stopped = subprocess.run(command, env=env, preexec_fn=fill_disk, capture_output=True, text=True)
    assert stopped.returncode == 2
    assert "Make room, and run the same command to resume" in stopped.stderr
    written = len(read_jsonl(output))
    assert 0 < written < len(ROWS)
    assert (run_batch(client, source, output).skipped, ids_in(output)) == (written, IDS)


def test_rows_may_be_added_and_reordered(client, source, output):
    run_batch(client, Source(source, limit=10), output)
    write_jsonl(source, reversed(ROWS))
    assert (run_batch(client, source, output).done, ids_in(output)) == (30, IDS)


@pytest.mark.parametrize(
    ("rows", "options", "version", "reason"),
    [
        ([ROWS[0] | {"document": "Edited."}, *ROWS[1:]], {}, 1, "'n0', whose input changed"),
        (ROWS[1:], {}, 1, "'n0', which is not in this input"),
        (ROWS, {"weight": 0.5}, 1, 'in its options, not {"weight": 0.5}'),
        (ROWS, {}, 2, "was made with v:1 in its bart signature, not v:2"),
    ],
)
def test_other_work_is_not_mixed_in(
    client, gateway, source, output, rows, options, version, reason
):
    run_batch(client, Source(source, limit=3), output)
    before, gateway.version = output.read_bytes(), version
    with pytest.raises(InvalidRequest, match=reason):
        run_batch(client, write_jsonl(source, rows), output, **options)
    assert output.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("My notes", "line 1 is not in the format"),
        ('{"id": 1, "summary": "Mine."}\n', "line 1 is not in the format"),
        ('{"format": "consum-batch/2", "id": 1}\n', "needs a later ConSUM"),
    ],
)
def test_another_file_is_left_alone(client, source, output, content, reason):
    output.write_text(content)
    with pytest.raises(InvalidRequest, match=reason):
        run_batch(client, source, output)
    assert output.read_text() == content


def test_the_input_is_never_the_output(client, source):
    for location, output in [(source, source), (source.parent, source.parent / "out.jsonl")]:
        with pytest.raises(InvalidRequest, match="must lie outside the input"):
            run_batch(client, location, output)


def test_rows_of_format_1_still_resume(client, gateway, source, output):
    output.write_bytes((Path(__file__).parent / "formats" / "batch-1.jsonl").read_bytes())
    tally = run_batch(client, source, output)
    assert (tally.skipped, tally.done, ids_in(output)) == (1, 39, IDS)


def test_shards_share_out_every_row_once(client, source, tmp_path):
    parts = [tmp_path / f"{index}.jsonl" for index in range(3)]
    for index, part in enumerate(parts):
        assert run_batch(client, source, part, shard=Shard(index, 3)).done > 5
    assert sorted(row_id for part in parts for row_id in ids_in(part)) == IDS
    with pytest.raises(InvalidRequest, match="not in this input, limit and shard"):
        run_batch(client, source, parts[0], shard=Shard(1, 3))


@pytest.mark.parametrize("change", ["replace", "shorten", "remove"])
def test_an_output_that_is_edited_during_the_run_stops_it(client, source, output, change):
    def edit(tally):
        if tally.done == 10:
            kept = output.read_bytes().splitlines(keepends=True)[1:]
            if change != "shorten":
                output.unlink()
            if change != "remove":
                output.write_bytes(b"".join(kept))

    with pytest.raises(OSError, match="Another program changed it"):
        run_batch(client, source, output, pace=HASTY, on_progress=edit)
    run_batch(client, source, output)
    assert ids_in(output) == IDS


def test_a_full_disk_leaves_the_earlier_calibration(gateway, tmp_path):
    (output := tmp_path / "calibration.json").write_text("earlier")
    labels = Path(__file__).with_name("tables") / "cal_article.csv"
    result = subprocess.run(
        [*CONSUM, "calibrate", labels, "--output", output, "--url", gateway.url],
        env=environment() | {"PYTHONDONTWRITEBYTECODE": "1"},  # It would be cut short too.
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
    )
    assert (result.returncode, output.read_text()) == (2, "earlier")
    assert '"threshold"' in result.stdout
    assert list(tmp_path.iterdir()) == [output]
