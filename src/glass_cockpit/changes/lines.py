"""An edit as the lines that it adds and removes, which a stash and a pull leave as they were."""

import re
from typing import NamedTuple
lazy from difflib import SequenceMatcher

from glass_cockpit.base.hashing import digest

_MOST_COMPARED_LINES = 20_000


class Hunk(NamedTuple):
    place: int
    removed: tuple[bytes, ...]
    added: tuple[bytes, ...]


def hunks(old: list[bytes], new: list[bytes]) -> list[Hunk]:
    if max(len(old), len(new)) > _MOST_COMPARED_LINES:
        return [Hunk(0, tuple(old), tuple(new))]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [Hunk(a, tuple(old[a:b]), tuple(new[c:d])) for step, a, b, c, d in steps if step != "equal"]


def lines_mark(before: bytes, after: bytes) -> str:
    """With the line on each side, since git would not merge an edit to those, and they say where the edit is."""
    old = before.splitlines()
    found = [
        (old[place - 1 : place], removed, added, old[place + len(removed) :][:1])
        for place, removed, added in hunks(old, after.splitlines())
    ]
    return f"{digest(repr(found).encode())} {digest(before)[:16]}"


def is_same_edit(mark: str, reported: str) -> bool:
    """On the same base the same edit gives the same file, so there only the file's own hash counts."""
    return bool(mark) and mark != reported and mark.split()[0] == reported.partition(" ")[0]


def comes_from(other: bytes, before: bytes, after: bytes) -> bool:
    """Whether each edit is one that `other` made, as after a merge and the choice of a side, or of both."""
    old, new = before.splitlines(), after.splitlines()
    both_sides = [line for line in other.splitlines() if not re.match(rb"<{7} |={7}$|>{7} ", line)]
    return new == both_sides != old or {*hunks(old, new)} <= {*hunks(old, other.splitlines())} != set()
