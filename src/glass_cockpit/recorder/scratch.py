"""A run's working folder. Runs that overlap read each other's, to tell whose output is whose."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.recorder.liveness import current_job, job_has_ended, process_birth
from glass_cockpit.recorder.probe_trace import ProbeTrace
from glass_cockpit.recorder.uses import Use, gather_uses
lazy from glass_cockpit.recorder.strace_log import StraceLog


class Scratch:
    def __init__(self, checkout: Checkout, run: str) -> None:
        self._checkout, self.run = checkout, run
        self.folder = f"{checkout.sheltered}/recording/{run}"
        self.probe_trace, self.strace_log = f"{self.folder}/probe", f"{self.folder}/strace"

    def open(self, parent: str, named: Iterable[str]) -> int:
        """Returns the last instant before the start, by the file system's clock, which may be another machine's."""
        os.makedirs(self.folder, 0o700)
        about = {"host": self._checkout.host, "pid": os.getpid(), "birth": process_birth(os.getpid())}
        about |= {"parent": parent, "folder": os.getcwd(), "named": sorted(named), "job": current_job()}
        write_atomically(self.probe_trace, b"", durable=False)
        if os.stat(self.probe_trace).st_ctime_ns % 10**9 == 0:
            # Where times are whole seconds, an edit just before the run would look like one during it.
            time.sleep(1)
        write_atomically(f"{self.folder}/about", json.dumps(about).encode(), durable=False)
        return self.started

    def mark_ended(self) -> None:
        write_atomically(f"{self.folder}/ended", b"", durable=False)

    def close(self) -> None:
        """Removes each finished run's folder that no run in progress overlapped."""
        with suppress(OSError):
            write_atomically(f"{self.folder}/closed", b"", durable=False)
            everyone = [self, *self._others()]
            horizon = min((run.started for run in everyone if run.is_in_progress()), default=None)
            for run in everyone:
                if not run.is_in_progress() and (horizon is None or (run.ended or 0) < horizon):
                    run.remove()

    def remove(self) -> None:
        """The folder is flat. `shutil` would load four compression libraries, for every run."""
        with suppress(OSError):
            for name in os.listdir(self.folder):
                os.unlink(f"{self.folder}/{name}")
            os.rmdir(self.folder)

    def rivals(self) -> list[Scratch]:
        """The runs that overlapped this one, apart from one that it is inside and those inside it."""
        return [
            other
            for other in self._others()
            if (other.ended > self.started if other.ended else other.is_in_progress())
            and other.started < (self.ended or other.started + 1)
            and self.run != other.about["parent"]
            and other.run != self.about["parent"]
        ]

    def use_of(self, path: str) -> Use | None:
        """What this run has done with a path so far."""
        name = os.fsencode(os.path.basename(path))
        return self._uses.get(path) if name in self._logs or not name.isascii() else None

    @cached_property
    def about(self) -> dict[str, Any]:
        about: dict[str, Any] = json.loads(read_bytes(f"{self.folder}/about"))
        return about

    @cached_property
    def started(self) -> int:
        return os.stat(f"{self.folder}/about").st_mtime_ns - 1

    @property
    def ended(self) -> int | None:
        with suppress(OSError):
            return os.stat(f"{self.folder}/ended").st_ctime_ns
        return None

    @cached_property
    def _logs(self) -> bytes:
        return b"".join(read_bytes(log) for log in (self.probe_trace, self.strace_log) if os.path.exists(log))

    @cached_property
    def _uses(self) -> dict[str, Use]:
        strace = self.read_strace_log() if os.path.exists(self.strace_log) else None
        probed = ProbeTrace(self.probe_trace).sightings if os.path.exists(self.probe_trace) else ()
        return gather_uses([*probed, *(strace.sightings() if strace else ())])

    def read_strace_log(self) -> StraceLog:
        return StraceLog(self.strace_log, self.about["folder"], self.probe_trace)

    def is_in_progress(self) -> bool:
        if os.path.exists(f"{self.folder}/closed") or not os.path.isdir(self.folder):
            return False
        if self.about["host"] != self._checkout.host:
            return not job_has_ended(self.about.get("job", ""), time.time() - self.started / 1e9)
        return bool(process_birth(self.about["pid"]) == self.about["birth"])

    def _others(self) -> Iterator[Scratch]:
        return (other for other in _all(self._checkout) if other.run != self.run)


def _all(checkout: Checkout) -> Iterator[Scratch]:
    with suppress(FileNotFoundError, CockpitError):
        for name in os.listdir(f"{checkout.sheltered}/recording"):
            with suppress(OSError):
                if (scratch := Scratch(checkout, name)).about and scratch.started:
                    yield scratch


def run_writing(checkout: Checkout, path: str) -> str | None:
    """The run in progress that has written a file, or that names it and may have."""
    for scratch in _all(checkout):
        with suppress(OSError):
            if scratch.is_in_progress() and os.stat(path).st_ctime_ns > scratch.started:
                use = scratch.use_of(path)
                if (use and use.written_at) or path in scratch.about["named"]:
                    return scratch.run
    return None


def runs_in_progress(checkout: Checkout) -> list[str]:
    return [scratch.run for scratch in _all(checkout) if scratch.is_in_progress()]
