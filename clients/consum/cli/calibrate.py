"""`consum calibrate`"""

import argparse
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from consum.cli import options, runs

if TYPE_CHECKING:
    from consum_core.wire.calibration import Calibration

_FEW_ROWS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    runs.add_input_options(parser, ["document", "summary", "label"])
    add("--output", "-o", default="calibration.json", metavar="FILE", help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print the calibration file")
    options.add_client_options(parser)


def run(arguments: argparse.Namespace) -> int:
    from consum._calibration import calibrate, read_labelled
    from consum.cli.progress import show_progress
    from consum_core.wire.errors import InvalidRequest

    examples = read_labelled(runs.read_source(arguments))
    output = Path(arguments.output)
    # Scoring can take an hour, so a bad path must not wait for its end.
    if output.is_dir() or not output.parent.is_dir():
        raise InvalidRequest("must be a file in a folder that exists", field="--output")
    if output.exists() and Path(arguments.input).exists() and output.samefile(arguments.input):
        raise InvalidRequest("would overwrite the labelled file", field="--output")
    with options.open_client(arguments) as client, show_progress() as on_progress:
        calibration = calibrate(client, examples, on_progress)
    content = calibration.model_dump_json(indent=2)
    try:
        _save(content + "\n", output)
    except OSError as error:
        print(content)  # It may have taken an hour.
        detail = f"{error.strerror}. The calibration is printed above instead"
        raise OSError(error.errno, detail, str(output)) from None
    print(content if arguments.json else _report(calibration, output))
    return 0


def _save(content: str, output: Path) -> None:
    """An earlier calibration stays until the new one is whole and on disk."""
    if output.exists() and not output.is_file():
        output.write_text(content, encoding="utf-8")
        return
    target = output.resolve()
    draft = target.with_name(f".{target.name}.new")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _report(calibration: "Calibration", output: Path) -> str:
    rows = {
        "before": calibration.before,
        "after": calibration.after,
        "after, cross-validated": calibration.held_out,
    }
    lines = [
        f"Summaries: {calibration.consistent} consistent, {calibration.inconsistent} inconsistent",
        f"{'':22}  balanced accuracy  false alarms  misses",
        *(
            f"{name:22}  {row.balanced_accuracy:17.1%}  {row.false_alarms:12.1%}  {row.misses:6.1%}"
            for name, row in rows.items()
            if row
        ),
        f"Threshold {calibration.threshold:.3f}. To use it: CONSUM_SUPPORT_CALIBRATION={output}",
    ]
    if min(calibration.consistent, calibration.inconsistent) < _FEW_ROWS:
        lines.append(f"With fewer than {_FEW_ROWS} rows of a label, these figures are rough.")
    if calibration.held_out and (
        calibration.held_out.balanced_accuracy < calibration.before.balanced_accuracy
    ):
        lines.append("On held-out documents, the present threshold did better: keep it.")
    return "\n".join(lines)
