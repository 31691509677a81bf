"""The server's side of a worker: keeping one ready, handing it a call, and not waiting for it too long."""

import json
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.evidence.events import RunStarted
from glass_cockpit.log.event import type_name
from glass_cockpit.mcp.calling import PATIENCE_SECONDS, Answer, Call, answered
from glass_cockpit.mcp.worker import abridged, transcript_file
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.runs import printed_lines
from glass_cockpit.project.view import Project

_IS_OLD = "\nThat is how the earlier rerun ended. For any edit since then, call cockpit_rerun again."


class Workers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._ready: subprocess.Popen[bytes] | None = None
        self._reruns: dict[str | None, tuple[int, Future[bytes]]] = {}

    def prepare(self) -> None:
        with self._lock:
            if not self._ready or self._ready.poll() is not None:
                self._ready = _spawn()

    def carry_out(self, call: Call) -> Answer:
        """The same rerun, called again while it goes or before its answer was given, is waited for and not begun."""
        key = json.dumps([call.root, call.arguments], sort_keys=True) if call.operation == "rerun" else None
        with self._lock:
            is_old = key in self._reruns and self._reruns[key][1].done()
            pid, said = self._reruns.pop(key) if key in self._reruns else self._start(call)
        try:
            answer = said.result(PATIENCE_SECONDS)
        except TimeoutError:
            if not key:
                return answered(call.project(), lambda project: _still_running(project, pid, call))
            self._reruns[key] = pid, said
            return answered(call.project(), lambda _: _still_rerunning(pid, call))
        finally:
            threading.Timer(0.05, self.prepare).start()
        reply = Answer(*json.loads(answer)) if answer else answered(call.project(), _lost)
        return reply._replace(text=reply.text + _IS_OLD * is_old)

    def _start(self, call: Call) -> tuple[int, Future[bytes]]:
        worker, self._ready = self._ready if self._ready and self._ready.poll() is None else _spawn(), None
        said, line = Future[bytes](), json.dumps(call).encode() + b"\n"
        threading.Thread(target=lambda: said.set_result(worker.communicate(line)[0]), daemon=True).start()
        return worker.pid, said


def _spawn() -> subprocess.Popen[bytes]:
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


def _still_rerunning(pid: int, call: Call) -> Reply:
    told = ""
    with suppress(OSError):
        told = read_bytes(transcript_file(call.root, pid)).decode()
    said = "The rerun is still going, even if this server stops. To wait for it, call cockpit_rerun again as you did."
    return Reply({}, [*abridged(told).splitlines(), said])


def _lost(_: Project) -> Reply:
    raise CockpitError("run-lost", "The process that recorded this was killed.", "Call it again.")
