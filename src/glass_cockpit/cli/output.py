"""Printing replies and errors. Stored text reaches the terminal only as text."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Self
lazy import json
lazy import select

lazy from rich.console import Console
lazy from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import Line, Styled, printable
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.wording import error_lines

_COLOURS = {
    **dict.fromkeys(("pass", "valid", "succeeded", "fresh", "added", "verified", "done"), "32"),
    **dict.fromkeys(("fail", "stale", "recheck", "contradicted", "failed", "lost", "removed", "rejected"), "31"),
    **dict.fromkeys(("warn", "unknown", "accepted", "interrupted", "open", "blocked", "pending", "attempted"), "33"),
    **dict.fromkeys(("fix", "running", "active", "doing", "answered"), "36"),
    **dict.fromkeys(("quiet", "retired", "na", "skipped"), "2"),
    "title": "1",
}


def print_reply(reply: Reply, as_json: bool) -> None:
    if as_json:
        _print_json(reply.data)
    else:
        print_lines(reply.lines, 1)
    print_lines(reply.notes, 2)


def note(lines: Iterable[Line]) -> None:
    """Work goes on if whoever read its progress has gone."""
    with suppress(OSError):
        print_lines(lines, 2)


def confirm(question: str) -> bool | None:
    """None where there is no terminal to ask on."""
    if not (os.isatty(0) and os.isatty(2)):
        return None
    _write(2, f"{printable(question)} [y/N] ")
    return os.read(0, 1024).strip().lower() in (b"y", b"yes")


def print_error(error: CockpitError, as_json: bool) -> None:
    if as_json:
        _print_json({"error": {"code": error.code, "message": error.message, "fix": error.fix}})
    else:
        print_lines(error_lines(error), 2)


def _print_json(data: object) -> None:
    _write(1, json.dumps(data, allow_nan=False) + "\n")


def print_lines(lines: Iterable[Line], stream: int) -> None:
    coloured = os.isatty(stream) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    parts = (line if isinstance(line, tuple) else (line,) for line in lines)
    _write(stream, "".join("".join(_painted(part, coloured) for part in line) + "\n" for line in parts))


def _painted(part: str, coloured: bool) -> str:
    colour = coloured and isinstance(part, Styled) and _COLOURS.get(part.style)
    return f"\x1b[{colour}m{printable(part)}\x1b[0m" if colour else printable(part)


def _write(stream: int, text: str) -> None:
    rest = memoryview(text.encode())
    while rest:
        try:
            rest = rest[os.write(stream, rest) :]
        except BlockingIOError:
            # A caller such as Node may hand over a pipe that does not block.
            select.select([], [stream], [])


class HashingProgress:
    """Appears only once hashing has taken a second: a bar on a terminal, else one line."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._announced = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, path: str, done: int, total: int) -> None:
        if not self._announced:
            self._announced = True
            self._start(path)
        if self._bar:
            name = printable(os.path.basename(path))
            self._bar.update(self._bar.task_ids[0], description=name, completed=done, total=total)

    def _start(self, path: str) -> None:
        if not os.isatty(2):
            print_lines([f"cockpit: hashing {path} and any other new inputs; this is done once"], 2)
            return

        columns = (TextColumn("hashing {task.description}", markup=False), BarColumn(), DownloadColumn())
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
        self._bar.add_task("")
        self._bar.start()
