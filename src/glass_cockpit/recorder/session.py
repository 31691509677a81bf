"""One recorded command, from setting up the observers to what they saw."""

import os
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from glass_cockpit.base.actor import RUN_VARIABLE
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.limits import MB
from glass_cockpit.recorder.commands import CommandReader
from glass_cockpit.recorder.named import Naming
from glass_cockpit.recorder.places import Places
from glass_cockpit.recorder.probe_trace import ProbeTrace, with_probe
from glass_cockpit.recorder.process import Ending, find_program, redirected_file, redirections, run_command
from glass_cockpit.recorder.programs import UNTRACEABLE
from glass_cockpit.recorder.scratch import Scratch
from glass_cockpit.recorder.strace import Strace
from glass_cockpit.recorder.uses import Sighting
lazy from glass_cockpit.recorder.observation import Observation
lazy from glass_cockpit.source.library import Library

_REMEMBERED_FILE_BYTES = 8 * MB


class Session:
    def __init__(
        self, checkout: Checkout, run: str, command: Sequence[str], ignore: Sequence[str], strace: Strace
    ) -> None:
        self.checkout, self.command, self.folder = checkout, list(command), os.getcwd()
        self.environment = dict(os.environ)
        self._program = find_program(command[0])
        self._strace = strace
        self.places = Places(checkout, self.environment, ignore)
        self.scratch = Scratch(checkout, run)
        self.named_before = Naming(self.places)
        CommandReader(self.named_before, self.places, self.environment).read(command, self.folder)
        self.before: dict[str, bytes] = {}
        """What small named files held at the start, for programs that the probe cannot stop before they write."""
        self.is_traced = False
        self.started = 0
        self.redirections = ("", "")
        self._given: list[Sighting] = []
        self.our_streams = set(filter(None, map(redirected_file, (1, 2))))

    def run(self, output_file: str, stdout: int, meanwhile: Callable[[], None]) -> Ending:
        prefix = self._strace.prefix(self.scratch.strace_log)
        setuid = os.stat(self._program).st_mode & (stat.S_ISUID | stat.S_ISGID)
        prefix = [] if setuid or self.named_before.programs & UNTRACEABLE else prefix
        self.is_traced = bool(prefix)
        for path in [*self.named_before.targets, *sorted(self.named_before.files)][:200]:
            with suppress(OSError):
                if os.path.getsize(path) <= _REMEMBERED_FILE_BYTES:
                    self.before[path] = read_bytes(path)
        self._note_redirections(stdout)
        self.started = self.scratch.open(self.environment.get(RUN_VARIABLE, ""), self.named_before.spelled)
        environment = with_probe(self.environment, self.scratch.probe_trace) | {RUN_VARIABLE: self.scratch.run}
        try:
            return run_command([*prefix, *self.command], environment, output_file, stdout, meanwhile)
        finally:
            self.scratch.mark_ended()

    def observe(self, library: Library, ending: Ending) -> Observation:
        # When they cannot write, the probe removes its trace, and strace complains on the command's stderr.
        if (
            not os.path.exists(self.scratch.probe_trace)
            or os.fsencode(f"{self.scratch.strace_log}: ") in ending.output_tail
        ):
            message = f"Part of what {self.scratch.run} did could not be written down, so it counts as failed."
            raise CockpitError("trace-incomplete", message, "Free some space on the disk, and run it again.")
        strace = self.scratch.read_strace_log() if self.is_traced else None
        probe = ProbeTrace(self.scratch.probe_trace)
        return Observation(
            self.command, self.folder, self.environment, probe, strace, self._given, self.places, library
        )

    def _note_redirections(self, stdout: int) -> None:
        """`cockpit run -- CMD < in > out` reads and writes files that the command never opens."""
        source, target = self.redirections = redirections(stdout)
        if source:
            self._given.append(Sighting(time.time(), "read", source))
        if target:
            self._given.append(Sighting(time.time(), "replace", target))
            self.our_streams.discard(target)
