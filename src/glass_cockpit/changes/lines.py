"""An edit as the lines that it adds and removes, which a stash and a pull leave as they were."""

from collections import Counter
from typing import NamedTuple

from glass_cockpit.base.hashing import digest


class Difference(NamedTuple):
    added: Counter[bytes]
    removed: Counter[bytes]


def difference(before: bytes, after: bytes) -> Difference:
    old, new = Counter(before.splitlines()), Counter(after.splitlines())
    return Difference(new - old, old - new)


def lines_mark(before: bytes, after: bytes) -> str:
    """Empty where lines only moved."""
    sides = [b"\n".join(sorted(side.elements())) for side in difference(before, after)]
    return f"{digest(sides[0])[:16]}{digest(sides[1])[:16]} {digest(before)[:16]}" if any(sides) else ""


def is_same_edit(mark: str, reported: str) -> bool:
    """On the same base the same edit gives the same file, so there only the file's own hash counts."""
    return bool(mark) and mark != reported and mark.split()[0] == reported.split()[0]


def comes_from(other: bytes, before: bytes, after: bytes) -> bool:
    """Whether each line that came or went did so in `other`, as after a merge and the choice of a side."""
    ours, theirs = difference(before, after), difference(before, other)
    return other != before and ours.added <= theirs.added and ours.removed <= theirs.removed
