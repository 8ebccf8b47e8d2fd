"""Loads the threshold that `consum calibrate` fitted."""

from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from consum_core.settings.serving import Precision
from consum_core.wire.calibration import Calibration
from consum_core.wire.errors import Unavailable


def calibrated_threshold(path: Path, signature: str) -> float:
    """`signature` is of the scores that this process gives."""
    calibration = _read(path)
    if calibration.signature != signature:
        raise _refusal(f"was fitted to {calibration.signature}, but this checker is {signature}")
    return calibration.threshold


def fitted_precision(path: Path) -> Precision | None:
    fitted = _read(path).signature.fields.get("precision")
    return next((name for name in get_args(Precision) if name == fitted), None)


def _read(path: Path) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_bytes())
    except OSError as error:
        raise _refusal(f"can't be read ({error.strerror})") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise _refusal(f"is not a version 1 calibration file ({cause})") from None


def _refusal(cause: str) -> Unavailable:
    return Unavailable(
        f"The file in CONSUM_SUPPORT_CALIBRATION {cause}. "
        "Unset it, and run `consum calibrate` for a new one."
    )
