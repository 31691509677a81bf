"""Giving the command each signal exactly once."""

import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import Self

STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_FORWARDED = (*STOPPING, signal.SIGUSR1, signal.SIGUSR2)


class Forwarder:
    """The command shares our process group, so Ctrl-C reaches it by itself, and `kill PID` does not.

    No portable call tells the two apart. A witness in the same group does: it dies of the first kind only.
    """

    def __init__(self, on_resize: Callable[[], None]) -> None:
        self.was_asked_to_stop = False
        self._on_resize = on_resize
        self._command: subprocess.Popen[bytes] | None = None
        self._early: list[int] = []

    def __enter__(self) -> Self:
        self._witness = _witness()
        # What `nohup` or a background shell ignores stays ignored, for the command too.
        wanted = [number for number in _FORWARDED if signal.getsignal(number) != signal.SIG_IGN]
        self._before = {number: signal.signal(number, self._receive) for number in wanted}
        self._before[signal.SIGWINCH] = signal.signal(signal.SIGWINCH, lambda *_: self._on_resize())
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)
        self._witness.kill()
        self._witness.communicate()

    def attach(self, command: subprocess.Popen[bytes]) -> None:
        self._command = command
        for number in self._early:
            command.send_signal(number)

    def _receive(self, number: int, _frame: object) -> None:
        self.was_asked_to_stop |= number in STOPPING
        with suppress(subprocess.TimeoutExpired):
            self._witness.wait(0.1)
        whole_group_got_it = self._witness.returncode is not None
        if whole_group_got_it:
            self._witness = _witness()
        if not self._command:
            self._early.append(number)
        elif not whole_group_got_it:
            self._command.send_signal(number)


def _witness() -> subprocess.Popen[bytes]:
    """Ends by itself if we are killed, because its input closes."""
    quiet = subprocess.DEVNULL
    return subprocess.Popen(["/bin/cat"], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
