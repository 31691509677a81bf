"""Running a command as the shell would have."""

import fcntl
import os
import signal
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes, which
from glass_cockpit.recorder.signals import STOPPING, Forwarder
from glass_cockpit.recorder.streams import Relay, StoredOutput


class Ending(NamedTuple):
    exit_status: int
    """Negative for the signal that ended it."""
    interrupted: bool
    output_tail: bytes = b""
    seconds: float = 0


class CannotStart(CockpitError):
    def __init__(self, program: str, exists: bool) -> None:
        if exists:
            super().__init__(
                "not-executable", f"{program} cannot be executed.", "Name its interpreter, or chmod +x it."
            )
        else:
            fix = "Check the spelling and PATH. For a shell line: cockpit run --shell -- 'LINE'"
            super().__init__("command-not-found", f"{program}: command not found.", fix)
        self.exit_status = 126 if exists else 127


class _Stopwatch(threading.Thread):
    """Waits in a thread of its own, since our other work may outlast a short command."""

    def __init__(self, child: subprocess.Popen[bytes]) -> None:
        super().__init__(daemon=True)
        self._child, self._began, self.seconds = child, time.monotonic(), 0.0
        self.start()

    def run(self) -> None:
        self._child.wait()
        self.seconds = round(time.monotonic() - self._began, 3)


def find_program(program: str) -> str:
    if not (path := which(program)):
        raise CannotStart(program, exists="/" in program and os.path.exists(program))
    return path


def as_executed(command: Sequence[str]) -> list[str]:
    """A shell gives a text file with no `#!` line to sh; the kernel and strace refuse it."""
    with suppress(OSError):
        start = read_bytes(program := find_program(command[0]), 128)
        if not start.startswith(b"#!") and b"\0" not in start:
            return ["/bin/sh", program, *command[1:]]
    return list(command)


def run_command(
    command: Sequence[str],
    environment: Mapping[str, str],
    output_file: str,
    stdout: int,
    meanwhile: Callable[[], None],
) -> Ending:
    """The command keeps our stdin, process group and other descriptors. Its output goes to `stdout` and 2.

    `meanwhile` is called once it has started.
    """
    stored = StoredOutput(output_file)
    # One relay where both streams go to one place, or their order would be lost.
    relays = [Relay(stream, stored) for stream in ([2] if os.path.sameopenfile(stdout, 2) else [stdout, 2])]

    def resize() -> None:
        for relay in relays:
            relay.resize()

    with Forwarder(resize) as forwarder:
        out, err = relays[0].command_end, relays[-1].command_end
        try:
            child = subprocess.Popen(command, env=environment, stdout=out, stderr=err, close_fds=False)
        except OSError as error:
            raise CannotStart(command[0], exists=not isinstance(error, FileNotFoundError)) from None
        forwarder.attach(child)
        for relay in relays:
            relay.start()
        stopwatch = _Stopwatch(child)
        try:
            meanwhile()
        finally:
            stopwatch.join()
            for relay in relays:
                relay.finish()
    interrupted = forwarder.was_asked_to_stop or -child.returncode in (*STOPPING, signal.SIGKILL)
    return Ending(child.returncode, interrupted, stored.close(), stopwatch.seconds)


def redirections(stdout: int) -> tuple[str, str]:
    """The files of `< in > out`, or nothing for each."""
    target = redirected_file(stdout)
    # Our own summary follows on stderr, so a file that takes both is no output of the command's.
    is_output = target and target != redirected_file(2) and not os.path.getsize(target)
    return redirected_file(0) or "", target if target and is_output else ""


def redirected_file(descriptor: int) -> str | None:
    """The file that the shell attached to one of our streams with `<` or `>`."""
    try:
        if not stat.S_ISREG((opened := os.fstat(descriptor)).st_mode) or not opened.st_nlink:
            return None
        if sys.platform == "darwin":
            return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        return os.readlink(f"/proc/self/fd/{descriptor}")
    except OSError:
        return None
