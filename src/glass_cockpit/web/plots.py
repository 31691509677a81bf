"""A cited value over the runs of its command, as the points of a plot."""

from itertools import islice
from typing import NamedTuple

from glass_cockpit.evidence.events import Citation, RunFinished
from glass_cockpit.evidence.history import History
from glass_cockpit.evidence.values import is_number

_MOST_RUNS = 60
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 330, 12, 92


class Point(NamedTuple):
    run: str
    value: float
    x: float
    y: float


class Plot(NamedTuple):
    points: list[Point]
    claimed: float
    """How far down the cited value is."""
    ticks: dict[str, float]


def value_plot(history: History, cited: Citation) -> Plot | None:
    """None for a value that is no number."""
    if not (is_number(cited.value) and (first := history.finished(cited.run))):
        return None
    runs = list(islice(history.index.newest_keyed(RunFinished, f"recipe {first.recipe}"), _MOST_RUNS))[::-1]
    written = {run.run: _written(cited, run) for run in runs if run.status == "succeeded"}
    values = {run: value for run, value in written.items() if is_number(value)}
    low, high = min([cited.value, *values.values()]), max([cited.value, *values.values()])

    def down(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * ((value - low) / (high - low) if high > low else 0.5), 1)

    step = (_RIGHT - _LEFT) / max(len(values), 1)
    points = [Point(run, v, round(_LEFT + step * (n + 0.5), 1), down(v)) for n, (run, v) in enumerate(values.items())]
    return Plot(points, down(cited.value), {f"{tick:.4g}": down(tick) for tick in (low, high)}) if points else None


def _written(cited: Citation, run: RunFinished) -> object:
    if run.run == cited.run:
        return cited.value
    output = run.output(cited.path)
    return cited.later.get(run.run, output.values.get(cited.field) if output else None)
