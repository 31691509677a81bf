"""A claim's present standing, as every surface shows it."""

from collections.abc import Sequence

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
    latest_value: bool | int | float | str | None = None


class Verdict(Struct, frozen=True):
    id: str
    text: str
    status: ClaimStatus
    citations: list[Cited]
    changes: list[Change] = []
    warnings: list[str] = []
    note: str = ""
    """Why it was accepted or retired."""
    state: str = ""
    """A hash of all that changed, which an acceptance is tied to."""
    expect: str = ""
    tolerance: float | None = None
    clock: int = 0
    unlogged: bool = False
    """Whether the log has yet to record this standing."""

    @property
    def rerun(self) -> str:
        return rerun_command([self.id])

    @property
    def reasons(self) -> list[str]:
        return [change.reason for change in self.changes]


def rerun_command(claims: Sequence[str]) -> str:
    """The command that would settle these claims. Many are not worth naming."""
    return " ".join(["cockpit rerun", *(claims if len(claims) <= 6 else ())])
