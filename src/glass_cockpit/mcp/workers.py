"""The server's side of a worker: keeping one ready, handing it a call, and not waiting for it too long."""

import json
import subprocess
import sys
import threading
from itertools import islice

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.evidence.events import RunStarted
from glass_cockpit.log.event import type_name
from glass_cockpit.mcp.calling import PATIENCE_SECONDS, Answer, Call, answered
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.runs import printed_lines
from glass_cockpit.project.view import Project


class Workers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._ready: subprocess.Popen[bytes] | None = None

    def prepare(self) -> None:
        with self._lock:
            if not self._ready or self._ready.poll() is not None:
                self._ready = _spawn()

    def carry_out(self, call: Call) -> Answer:
        with self._lock:
            worker, self._ready = self._ready if self._ready and self._ready.poll() is None else _spawn(), None
        try:
            said, _ = worker.communicate(json.dumps(call).encode() + b"\n", PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            threading.Thread(target=worker.communicate, daemon=True).start()
            return answered(call.project(), lambda project: _still_running(project, worker.pid, call))
        finally:
            threading.Timer(0.05, self.prepare).start()
        return Answer(*json.loads(said)) if said else answered(call.project(), _lost)


def _spawn() -> "subprocess.Popen[bytes]":
    """In a session of its own, since a client ends the server's whole process group."""
    command, pipe = [sys.executable, "-P", "-m", "glass_cockpit.mcp.worker"], subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd="/", start_new_session=True
    )


def _still_running(project: Project, pid: int, call: Call) -> Reply:
    starts = islice(project.log.index.newest([type_name(RunStarted)]), 1000)
    own = (run for run in starts if isinstance(run, RunStarted) and (run.pid, run.host) == (pid, project.checkout.host))
    if not (run := next(own, None)):
        return Reply({}, ["It is still going. cockpit_overview will show it once it is recorded."])
    then = "" if call.operation == "run" else f" The {call.operation} is recorded when it ends."
    said = f"{run.run} is still running, and goes on even if this server stops.{then}"
    return Reply({}, [said, f"To wait for it, call cockpit_run with id {run.run}.", *printed_lines(project, run)])


def _lost(_: Project) -> Reply:
    raise CockpitError("run-lost", "The process that recorded this was killed.", "Call it again.")
