"""Passing a command's output through, and keeping a bounded copy of it."""

import fcntl
import os
import select
import stat
import subprocess
import threading
import time
from collections import deque
from contextlib import suppress
lazy import termios

from glass_cockpit.base.limits import MB, STORED_OUTPUT_BYTES

_GAP = b"\n[... Cockpit keeps only the start and the end of long output ...]\n"
_HALF = (STORED_OUTPUT_BYTES - len(_GAP)) // 2
_LINGER_SECONDS = 0.1


class StoredOutput:
    """The head goes to the file at once, so that it can be followed. The tail is added at the end."""

    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        self._lock = threading.Lock()
        self._total = self._kept = 0
        self._tail: deque[bytes] = deque()

    def add(self, chunk: bytes) -> None:
        with self._lock:
            self._write(chunk[: max(0, _HALF - self._total)])
            self._total += len(chunk)
            self._kept += len(chunk)
            self._tail.append(chunk)
            while self._kept - len(self._tail[0]) >= _HALF:
                self._kept -= len(self._tail.popleft())

    def close(self) -> bytes:
        """Returns the end of the output."""
        tail = b"".join(self._tail)[-_HALF:]
        if self._total > _HALF:
            self._write(_GAP + tail if self._total > 2 * _HALF else tail[_HALF - self._total :])
        os.close(self._descriptor)
        return tail

    def _write(self, data: bytes) -> None:
        # A full disk must not stop the command's own output.
        with suppress(OSError):
            os.write(self._descriptor, data)


class Relay:
    """Stands between the command and one of our own streams: a terminal where that is one, else a pipe."""

    def __init__(self, destination: int, stored: StoredOutput) -> None:
        self._destination, self._stored = destination, stored
        self._is_terminal = os.isatty(destination)
        self._source, self.command_end = os.openpty() if self._is_terminal else os.pipe()
        if self._is_terminal:
            modes = termios.tcgetattr(destination)
            # The real terminal turns LF into CRLF; twice would double the CR.
            modes[1] &= ~termios.OPOST
            termios.tcsetattr(self.command_end, termios.TCSANOW, modes)
            self.resize()
        self._ended, self._tell_ended = os.pipe()
        self._thread = threading.Thread(target=self._relay, daemon=True)

    def resize(self) -> None:
        if self._is_terminal:
            with suppress(OSError):
                size = fcntl.ioctl(self._destination, termios.TIOCGWINSZ, bytes(8))
                fcntl.ioctl(self._source, termios.TIOCSWINSZ, size)

    def start(self) -> None:
        os.close(self.command_end)
        self._thread.start()

    def finish(self) -> None:
        os.close(self._tell_ended)
        self._thread.join()
        os.close(self._ended)

    def _relay(self) -> None:
        # If our reader has gone, closing the source gives the command the SIGPIPE that it would have had.
        with suppress(OSError, EOFError):
            while self._ended not in select.select([self._source, self._ended], [], [])[0]:
                self._pass_on()
            deadline, passed = time.monotonic() + _LINGER_SECONDS, 0
            while passed < 2 * MB and select.select([self._source], [], [], max(0, deadline - time.monotonic()))[0]:
                passed += self._pass_on()
            self._hand_over()
        os.close(self._source)

    def _pass_on(self) -> int:
        if not (chunk := os.read(self._source, 65536)):
            raise EOFError
        self._stored.add(chunk)
        unwritten = memoryview(chunk)
        while unwritten:
            select.select([], [self._destination], [])
            with suppress(BlockingIOError):
                unwritten = unwritten[os.write(self._destination, unwritten) :]
        return len(chunk)

    def _hand_over(self) -> None:
        """A daemon still holds the stream. It must keep a reader, and whoever reads our pipe must see it end."""
        keeps = self._is_terminal or stat.S_ISREG(os.fstat(self._destination).st_mode)
        output = self._destination if keeps else subprocess.DEVNULL
        subprocess.Popen(["/bin/cat"], stdin=self._source, stdout=output, stderr=subprocess.DEVNULL, process_group=0)
