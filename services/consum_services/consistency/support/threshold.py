"""Loads the threshold that `consum calibrate` fitted, also to the checker of version 1."""

import logging
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from consum_core.wire.calibration import Calibration
from consum_core.wire.errors import Unavailable
from consum_core.wire.signature import Signature

logger = logging.getLogger("consum")
SAME_FALSE_ALARMS = {0: 0, 0.1: 0.066, 0.3: 0.241, 0.5: 0.497, 0.7: 0.673, 0.9: 0.886, 1: 1}
"""Thresholds of version 1, and those at which the trained checker flags as many correct summaries.
`python -m benchmarks.support_accuracy --against` prints them."""


def calibrated_threshold(path: Path, signature: Signature) -> float:
    """`signature` is of the scores that this process gives."""
    calibration = _read(path)
    if _checker_of(calibration.signature) == _checker_of(signature):
        return calibration.threshold
    then, now = calibration.signature.fields, signature.fields
    is_trained = now["adapter"] != "none"
    if then.get("v") != "1" or not (is_trained or then.get("nli") == now["nli"]):
        raise _refusal(f"was fitted to {calibration.signature}, but this checker is {signature}")
    threshold = calibration.threshold
    if is_trained:
        old, new = zip(*SAME_FALSE_ALARMS.items(), strict=True)
        threshold = max(round(float(np.interp(threshold, old, new)), 4), 1e-4)
    logger.warning(
        "CONSUM_SUPPORT_CALIBRATION was fitted to an earlier checker. Its threshold carries over "
        "as %g. Run `consum calibrate` again for one that fits your labels.",
        threshold,
    )
    return threshold


def _checker_of(signature: Signature) -> Signature:
    """A calibration holds on any machine."""
    return signature.without("threshold").without("precision").without("gpu")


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
