"""A shell line as a command to record."""

import os
import re
import shlex
from typing import NamedTuple

from glass_cockpit.base.files import which
from glass_cockpit.evidence.events import SHELL

_WORD = r"""(?:[\w@%+=:,./-]|'[^']*'|"[^"$`\\]*")+"""
_PLAIN = rf"(?:cd +({_WORD}) +&& +)?((?:[A-Za-z_]\w*=(?:{_WORD})? +)*)(?:cockpit run -- +)?({_WORD}(?: +{_WORD})*)"
# A program of the same name behaves otherwise.
_SHELLS_OWN = ("time", "echo", "printf", "test", "kill", "pwd", "cd", "command", "type", "wait", "read", "umask")


class Launch(NamedTuple):
    command: list[str]
    folder: str
    variables: dict[str, str]


def read_line(line: str, folder: str) -> Launch:
    """A line that needs no shell gets none, so that it has one recipe here and after `cockpit run --`."""
    if (plain := re.fullmatch(_PLAIN, line.strip(), re.ASCII)) and len(line) < 10_000:
        moved = os.path.normpath(os.path.join(folder, *shlex.split(plain[1] or "")))
        variables = dict(setting.split("=", 1) for setting in shlex.split(plain[2]))
        program, *arguments = shlex.split(plain[3])
        is_there = which(os.path.join(moved, program) if "/" in program else program)
        if is_there and os.path.isdir(moved) and program not in _SHELLS_OWN and "PATH" not in variables:
            return Launch([program, *arguments], moved, variables)
    return Launch([*SHELL, line], folder, {})
