"""A finding of review, and the event that keeps it after its change is committed."""

from collections.abc import Iterable
from typing import Literal

from glass_cockpit.base.text import some
from glass_cockpit.evidence.needs import Name
from glass_cockpit.log.event import Event, Record

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")


class Remark(Record, frozen=True):
    rule: str
    path: Name
    line: int
    severity: Severity
    message: str
    function: str = ""
    """The Python function that holds the line, as fingerprints name it."""
    text: str = ""
    """A hash of the line. The finding lasts while the line does."""
    gone: str = ""
    """A hash of the line whose removal it is about. The finding ends when that is back."""
    by: str = ""
    """Who recorded it, if no rule did."""

    @property
    def identity(self) -> tuple[str, ...]:
        return self.rule, self.path, self.function, self.text, self.message if self.by else ""

    @property
    def is_serious(self) -> bool:
        return self.severity != "low"

    @property
    def said(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class FindingsRecorded(Event, tag="findings_recorded", frozen=True):
    findings: list[Remark]

    def keys(self) -> Iterable[str]:
        return ["findings"]

    def summary(self) -> str:
        return some([f"{found.rule} at {found.path}:{found.line}" for found in self.findings])


EVENTS = (FindingsRecorded,)
