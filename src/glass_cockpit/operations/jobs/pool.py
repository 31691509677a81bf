"""Running tasks on this machine. A worker takes one after another, so each pays for Python's start only once."""

import os
import selectors
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from glass_cockpit.operations.jobs.task import BEHIND_A_FAILURE, NOT_STARTED, Report, Task, stop_requests
from glass_cockpit.operations.jobs.worker import COMMAND, Outcome, order_for
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.signals import STOPPING

_PAUSE_SECONDS = 0.1


class _Worker:
    """In a session of its own, so that the one signal that it gets is the one that we pass on."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(COMMAND, bufsize=0, stdin=pipe, stdout=pipe, start_new_session=True)
        assert self.process.stdin and self.process.stdout
        self.orders, self.reports = self.process.stdin, self.process.stdout
        self.run = ""

    def signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, number)


class Pool:
    def __init__(self, project: Project, tasks: Mapping[int, Task], jobs: int, report: Report) -> None:
        self._project, self._waiting, self._jobs, self._report = project, dict(tasks), jobs, report
        self._ended: dict[int, Outcome] = {}
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, int] = {}
        self._selector = selectors.DefaultSelector()

    def run(self) -> int:
        """Gives the signal that stopped it, or 0. The third kills what will not stop."""
        with stop_requests(STOPPING) as received, self._selector:
            passed_on = 0
            while self._busy or (self._waiting and not received):
                if len(received) > passed_on:
                    passed_on = len(received)
                    for worker in self._busy:
                        worker.signal(received[-1] if passed_on < 3 else signal.SIGKILL)
                if not received:
                    self._start_ready()
                for key, _ in self._selector.select(_PAUSE_SECONDS) if self._busy else ():
                    self._hear(key.data, is_stopping=bool(received))
        for worker in self._idle:
            worker.process.communicate()
        for place in self._waiting:
            self._end(place, NOT_STARTED)
        return received[0] if received else 0

    def _start_ready(self) -> None:
        for place, task in list(self._waiting.items()):
            if len(self._busy) >= self._jobs:
                return
            if all(other in self._ended for other in [*task.after, *task.apart_from]):
                del self._waiting[place]
                if all(self._ended[other].is_good for other in task.after):
                    self._start(place, task)
                else:
                    self._end(place, BEHIND_A_FAILURE)

    def _start(self, place: int, task: Task) -> None:
        worker = self._idle.pop() if self._idle else _Worker()
        self._busy[worker], worker.run = place, ""
        self._selector.register(worker.reports, selectors.EVENT_READ, worker)
        with suppress(BrokenPipeError), open(worker.orders.fileno(), "wb", closefd=False) as orders:
            orders.write(order_for(self._project, task.job))

    def _hear(self, worker: _Worker, is_stopping: bool) -> None:
        if line := worker.reports.readline():
            outcome = msgspec.json.decode(line, type=Outcome)
        else:
            worker.signal(signal.SIGKILL)
            worker.process.communicate()
            outcome = Outcome("interrupted" if is_stopping else "lost", worker.run)
        if outcome.status == "running":
            worker.run = outcome.run
            self._report(self._busy[worker], outcome)
            return
        self._selector.unregister(worker.reports)
        self._idle += [worker] if line else []
        self._end(self._busy.pop(worker), outcome)

    def _end(self, place: int, outcome: Outcome) -> None:
        self._ended[place] = outcome
        self._report(place, outcome)
