"""One difference between what a run used and what is there now."""

from typing import Literal

from msgspec import Struct


class Change(Struct, frozen=True, omit_defaults=True):
    path: str
    what: str
    now: str = ""
    """Tells this state of the thing from any other, so that an acceptance lapses at the next change."""
    kind: Literal["changed", "unknown", "unhashed", "unsaid"] = "changed"
    """`unsaid` only follows from another change, and counts only toward an acceptance."""
    run: str = ""
    via: str = ""
    """The input through which an upstream run's change arrives."""
    dated: bool = True
    can_be_made: bool = False
    """It is missing, and a recorded run wrote it."""

    @property
    def cause(self) -> str:
        return f"{self.path}: {self.what}" if self.path else self.what

    @property
    def reason(self) -> str:
        when = f" since {self.run}" if self.dated and self.kind == "changed" else f" ({self.run})"
        return self.cause + (when if self.run else "") + (f", which wrote {self.via}" if self.via else "")


def is_stale(changes: list[Change]) -> bool:
    return any(change.kind == "changed" for change in changes)


def is_unhashed(changes: list[Change]) -> bool:
    return any(change.kind == "unhashed" for change in changes)


def distinct(changes: list[Change]) -> list[Change]:
    """The first of those that say the same."""
    return list({(change.path, change.what): change for change in reversed(changes)}.values())[::-1]


def is_restorable(changes: list[Change]) -> bool:
    """Whether `cockpit restore` has an earlier version to put back."""
    return not any("appeared" in change.what or "while the run" in change.what for change in changes)


def said(changes: list[Change]) -> list[Change]:
    """What to show: the certain changes, or if there are none, the doubts."""
    return [change for change in changes if change.kind == "changed"] or changes
