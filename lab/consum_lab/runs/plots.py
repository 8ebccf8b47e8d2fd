"""Figures, as SVG. Importing this module takes a while, so only writing a report does."""

import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from consum_lab.runs.statistics import Estimate

_PANELS_ACROSS = 5
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "consum", "text.parse_math": False}


@matplotlib.rc_context(_STYLE)
def interval_panels(
    panels: Mapping[str, Mapping[str, Estimate]], line_at: float | None = None
) -> bytes:
    """One panel for each quantity, with a point and an interval for each label."""
    labels = list(dict.fromkeys(label for panel in panels.values() for label in panel))
    across = min(len(panels), _PANELS_ACROSS)
    down = math.ceil(len(panels) / across)
    size = 2 + 2 * across, down * (0.9 + 0.22 * len(labels))
    figure = Figure(figsize=size, layout="constrained")
    for index, (title, panel) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, index + 1, title=title)
        for label, estimate in panel.items():
            axes.hlines(labels.index(label), estimate.low, estimate.high, color="C0")
            axes.plot(estimate.mean, labels.index(label), "o", color="C0", markersize=4)
        axes.set_yticks(range(len(labels)), [] if index % across else labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.grid(axis="y", color="0.92")
        if line_at is not None:
            axes.axvline(line_at, color="0.4", linewidth=0.8)
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def lines(x: Sequence[float], series: Mapping[str, Sequence[float]], x_label: str) -> bytes:
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, xticks=x)
    for label, y in series.items():
        axes.plot(x, y, "o-", label=label)
    figure.legend(loc="outside right upper", frameon=False)
    return _svg(figure)


def _svg(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="svg", metadata={"Date": None})
    return content.getvalue()
