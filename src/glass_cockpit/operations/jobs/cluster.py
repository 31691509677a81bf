"""Running tasks as Slurm jobs. Slurm keeps their order; we submit them all, and watch."""

import os
import shutil
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from glob import glob

import msgspec

from glass_cockpit.base.checkout import as_path
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.base.text import some
from glass_cockpit.operations.jobs.task import BEHIND_A_FAILURE, NOT_STARTED, Report, Task, stop_requests
from glass_cockpit.operations.jobs.worker import COMMAND, Outcome, order_for
from glass_cockpit.project.audience import audience_of
from glass_cockpit.project.view import Project
from glass_cockpit.recorder import slurm

_PAUSE_SECONDS = 0.1
_LONGEST_BETWEEN_QUESTIONS = 30
_MOST_DEPENDENCIES = 200
_ORDINARY_WAITS = ("None", "Dependency", "DependencyNeverSatisfied", "JobHeldUser")


class Batch:
    """Its folder holds each task's job, with its output and outcome. `kind` is the command that submits it."""

    def __init__(self, project: Project, kind: str, tasks: Mapping[int, Task], report: Report) -> None:
        self._project, self._tasks, self._report = project, tasks, report
        self._name = f"{kind}-{os.urandom(6).hex()}"
        self._folder = f"{project.checkout.local}/jobs/{self._name}"
        self._tell = audience_of(project).note
        self._queued: dict[int, str] = {}
        self._heard: dict[str, Outcome] = {}
        self._failed: set[int] = set()
        self._waits: set[str] = set(_ORDINARY_WAITS)

    def run(self, at_once: int | None = None, meanwhile: Callable[[list[str]], None] = lambda _: None) -> int:
        """Gives the signal that stopped it, or 0. A hangup is none: the jobs go on, and record themselves."""
        with stop_requests([signal.SIGINT, signal.SIGTERM]) as received:
            self._submit(at_once, received)
            self._tell([f"Submitted to Slurm: job {some(list(self._queued.values()), 8)}. Ctrl-C cancels."])
            began, asked, cancelled = time.monotonic(), 0.0, False
            while self._queued and len(received) < 2:
                if received and not cancelled:
                    slurm.cancel(self._queued.values())
                    began, asked, cancelled = time.monotonic(), 0.0, True
                time.sleep(_PAUSE_SECONDS)
                # The controller is shared, so the longer we have waited, the less often we ask.
                pause = min(_LONGEST_BETWEEN_QUESTIONS, 0.3 + (time.monotonic() - began) / 20)
                if time.monotonic() - asked > pause:
                    self._look(cancelled)
                    asked = time.monotonic()
                meanwhile(self._files("*.out"))
        if not self._queued:
            shutil.rmtree(self._folder, ignore_errors=True)
        return received[0] if received else 0

    def _submit(self, at_once: int | None, received: list[int]) -> None:
        """All or none: the jobs are held until the last is in the queue."""
        try:
            for place, task in self._tasks.items():
                if received:
                    raise KeyboardInterrupt
                lane = list(self._queued)[-at_once:][:1] if at_once and len(self._queued) >= at_once else []
                write_atomically(file := f"{self._folder}/{place}", order_for(self._project, task.job), mode=0o600)
                self._queued[place] = slurm.submit([*COMMAND, file], self._options(file, task, lane))
            write_atomically(f"{self._folder}/queued", " ".join(self._queued.values()).encode())
            slurm.release(self._queued.values())
        except BaseException:
            with suppress(CockpitError):
                slurm.cancel(self._queued.values())
            shutil.rmtree(self._folder, ignore_errors=True)
            raise

    def _options(self, file: str, task: Task, lane: list[int]) -> list[str]:
        waits = {"afterok": task.after, "afterany": [*task.apart_from[-_MOST_DEPENDENCIES:], *lane]}
        order = ",".join(":".join([how, *map(self._queued.__getitem__, on)]) for how, on in waits.items() if on)
        defaults = ["--job-name=cockpit", f"--output={file.replace('%', '%%')}.%j.out", "--kill-on-invalid-dep=yes"]
        return [*defaults, *map(as_path, task.job.origin.sbatch), *([f"--dependency={order}"] if order else [])]

    def _look(self, cancelled: bool) -> None:
        try:
            queue = slurm.own_queue()
        except CockpitError as error:
            self._say_once(error.message, f"{error.message} The jobs go on, and so does the wait.")
            return
        for place, job in list(self._queued.items()):
            state, _, wait = queue.get(job, "").partition(" ")
            if state == "PENDING":
                self._say_once(wait, f"Job {job} waits: {wait}")
            for outcome in self._news(place) if job in queue else self._last_news(place, cancelled):
                self._failed |= {place} if outcome.status != "running" and not outcome.is_good else set()
                self._report(place, outcome)

    def _say_once(self, subject: str, line: str) -> None:
        if subject not in self._waits:
            self._waits.add(subject)
            self._tell([line])

    def _news(self, place: int) -> Iterator[Outcome]:
        for file in self._files(f"{place}.*.outcome"):
            if (outcome := msgspec.json.decode(read_bytes(file), type=Outcome)) != self._heard.get(file):
                self._heard[file] = outcome
                yield outcome

    def _last_news(self, place: int, cancelled: bool) -> Iterator[Outcome]:
        """A job that has left the queue is not running, whatever it last said."""
        yield from self._news(place)
        job, outcomes = self._queued.pop(place), [self._heard[file] for file in self._files(f"{place}.*.outcome")]
        if outcomes and all(outcome.status not in ("running", "interrupted") for outcome in outcomes):
            return
        if not outcomes and (cancelled or self._failed.intersection(self._tasks[place].after)):
            yield NOT_STARTED if cancelled else BEHIND_A_FAILURE
            return
        ending = slurm.ending(job)
        said = f"Slurm ended job {job}" + (f" as {ending}" if ending else "")
        self._tell([f"{said}."] if outcomes else [])
        yield from (Outcome("lost", outcome.run) for outcome in outcomes if outcome.status == "running")
        if not outcomes:
            printed = " ".join(
                b" ".join(map(read_bytes, self._files(f"{place}.*.out"))).decode(errors="replace").split()
            )
            fix = "" if ending == "CANCELLED" else "Check that the node sees this folder, and Cockpit's installation."
            yield Outcome("cancelled", detail=f"{said} before it began to record. {printed[-500:]}".strip(), fix=fix)

    def _files(self, pattern: str) -> list[str]:
        return [f"{self._folder}/{name}" for name in sorted(glob(pattern, root_dir=self._folder))]


def require_no_earlier_jobs(project: Project) -> None:
    """A rerun whose terminal was closed has left its jobs in the queue, and they must not be run twice."""
    jobs = f"{project.checkout.local}/jobs"
    for name in glob("rerun-*/queued", root_dir=jobs):
        queue = slurm.own_queue()
        left: Sequence[str] = [job for job in read_bytes(f"{jobs}/{name}").decode().split() if job in queue]
        if left:
            message = f"An earlier rerun still has jobs in Slurm's queue: {some(left, 8)}. Nothing was run."
            raise Refused("rerun-in-progress", message, f"Wait for them, or: scancel {' '.join(left)}")
        shutil.rmtree(os.path.dirname(f"{jobs}/{name}"), ignore_errors=True)
