"""A claim's present standing, as every surface shows it."""

from msgspec import Struct

from glass_cockpit.evidence.change import Change
from glass_cockpit.evidence.events import ClaimStatus


class Cited(Struct, frozen=True):
    run: str
    path: str
    field: str
    value: bool | int | float | str | None
    latest_run: str
    """The run that now supports or contradicts the citation, or else the last that did."""


class Verdict(Struct, frozen=True):
    id: str
    text: str
    status: ClaimStatus
    citations: list[Cited]
    changes: list[Change] = []
    warnings: list[str] = []
    note: str = ""
    """Why it was accepted or retired."""
    rerun: str = ""
    """The command that would settle it."""
    state: str = ""
    """A hash of all that changed, which an acceptance is tied to."""
    expect: str = ""
    tolerance: float | None = None
    clock: int = 0
    unlogged: bool = False
    """Whether the log has yet to record this standing."""

    @property
    def reasons(self) -> list[str]:
        return [change.reason for change in self.changes]
