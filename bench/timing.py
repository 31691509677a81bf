"""Timing whole processes in turn, and printing each result beside its goal."""

import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from scene import Scene

_WEIGH = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as peak:
    peak.write(str(usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Timed:
    """A command, and the text that proves it gave the right answer."""

    scene: Scene
    command: str
    proof: str
    status: int = 0
    prepare: Callable[[int], object] = lambda _: None
    seconds: list[float] = field(default_factory=list)

    def once(self, turn: int, through: Sequence[str] = ()) -> float:
        self.prepare(turn)
        with tempfile.TemporaryFile("w+") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            began = time.perf_counter()
            words = [*through, *shlex.split(self.command)]
            process = subprocess.run(words, cwd=self.scene.root, env=self.scene.env, **streams)
            seconds = time.perf_counter() - began
            output.seek(0)
            said = output.read()
        assert process.returncode == self.status and self.proof in said, f"{self.command}: {said[-2000:]}"
        return seconds

    @property
    def megabytes(self) -> float:
        """The peak of one more turn. A child inherits its parent's peak, so a small process starts it."""
        with tempfile.NamedTemporaryFile("r") as peak:
            self.once(len(self.seconds) + 1, [sys.executable, "-S", "-c", _WEIGH, peak.name])
            return int(peak.read()) / (1024 if sys.platform == "linux" else 1024**2)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def race(commands: list[Timed], turns: int, warm_up: bool = True) -> None:
    """In turn, so that a busy moment on the machine slows every side alike."""
    for turn in range(0 if warm_up else 1, turns + 1):
        for timed in commands:
            seconds = timed.once(turn)
            timed.seconds += [seconds] if turn else []


class Report:
    def __init__(self) -> None:
        self.misses = 0
        print("| Work | Cockpit | Against | Result | Goal |\n| --- | --- | --- | --- | --- |")

    def ratio(self, work: str, ours: Timed, theirs: Timed, against: str, goal: float | None) -> None:
        sides = f"{ours.median * 1000:,.0f} ms | {against}: {theirs.median * 1000:,.0f} ms"
        self._row(f"{work} | {sides}", ours.median / theirs.median, "{:.2f}x", goal)

    def amount(self, work: str, value: float, unit: str, goal: float | None) -> None:
        self._row(f"{work} | | ", value, "{:,.1f} " + unit, goal)

    def _row(self, start: str, value: float, form: str, goal: float | None) -> None:
        missed = goal is not None and value > goal
        self.misses += missed
        verdict = "" if goal is None else f"{form.format(goal)}: {'MISSED' if missed else 'met'}"
        print(f"| {start} | {form.format(value)} | {verdict} |", flush=True)
