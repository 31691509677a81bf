"""Whether a shell line can succeed though a command in it failed."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress

from glass_cockpit.recorder.programs import SHELL_LINE_FLAG, SHELLS

_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*"""
_JOINS = r"(&&|\|\||\|&?|[;\n]|(?<![<>])&(?!>))"
# Such a step only prepares the next, which fails without it.
_PREPARES = r"\s*(?:(?:cd|export|set|source|\.|unset|mkdir|rm|echo)\b.*|(?:\w+=\S*\s*)*)"
_PASSES_ON = r"\s*(?:exit(?: +(?:[1-9]\d*|\$\?))?|false)[\s)]*"
_IDLE = r"[\s(]*(?:(?:echo|printf|true|:|sleep|exit)\b.*)?"


def why_it_cannot_fail(command: Sequence[str]) -> str:
    """Why its exit status proves nothing. Empty if it does."""
    place = next((n for n, word in enumerate(command) if re.fullmatch(SHELL_LINE_FLAG, word)), len(command))
    if os.path.basename(command[0]) not in SHELLS or not command[place + 1 :]:
        return "it runs nothing that could fail" if re.fullmatch(_IDLE, os.path.basename(command[0])) else ""
    return _in_line(command[place + 1], " ".join(command[1 : place + 1]))


def _in_line(line: str, options: str) -> str:
    bare = re.sub(_QUOTED, lambda found: "" if found[0][0] == "#" else "Q", line.replace("\\\n", " "), flags=re.S)
    parts = re.split(_JOINS, re.sub(r"(&&|\|\|?)\s*\n", r"\1 ", bare).strip("; \n\t"))
    steps, joins = parts[::2], parts[1::2]
    options += "".join(step.replace("set", "", 1) for step in steps if step.split()[:1] == ["set"])
    for before, join, after in zip(steps, joins, steps[1:], strict=False):
        if _hides_failure(before, join, after, options):
            joined = "a new line" if join == "\n" else f"`{join}`"
            return f"it cannot fail with what comes before {joined}; join commands with `&&`"
    if all(re.fullmatch(_IDLE, step) for step in steps):
        return "it runs nothing that could fail"
    return next(filter(None, map(why_it_cannot_fail, _inner_shells(line))), "")


def _hides_failure(before: str, join: str, after: str, options: str) -> bool:
    if join in (";", "\n"):
        return not (re.search(r"(?<!\S)-[a-z]*e", options) or re.fullmatch(_PREPARES, before.lstrip("( ")))
    if join == "||":
        return not re.fullmatch(_PASSES_ON, after)
    return join == "&" or (join != "&&" and "pipefail" not in options)


def _inner_shells(line: str) -> list[list[str]]:
    with suppress(ValueError):
        words = shlex.split(line)
        return [words[place:] for place, word in enumerate(words) if os.path.basename(word) in SHELLS]
    return []
