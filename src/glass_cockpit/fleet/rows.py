"""A project's row: its facts, its answers, and how far up the list they put it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glass_cockpit.base.findings import Finding
from glass_cockpit.base.text import count
from glass_cockpit.fleet.checks import Check
from glass_cockpit.fleet.far import Reading
from glass_cockpit.fleet.folder import Entry
from glass_cockpit.fleet.probe import Container
from glass_cockpit.fleet.standards import Facts

# Worst first, each with the status whose colour it takes.
LEVELS = {
    "unreadable": "fail",
    "down": "fail",
    "failing": "fail",
    "waiting": "warn",
    "stale": "warn",
    "unknown": "unknown",
    "lacking": "quiet",
    "healthy": "pass",
    "paused": "quiet",
    "archived": "quiet",
}
_RANKS = {level: rank for rank, level in enumerate(LEVELS)}
_URGENT = _RANKS["failing"]


class Reason(NamedTuple):
    level: str
    text: str


class Row(NamedTuple):
    facts: Facts
    reading: Reading
    """Of the host that it runs on."""
    containers: Sequence[Container]
    findings: dict[str, Finding]
    faults: Sequence[Finding]
    reasons: Sequence[Reason] = ()
    level: str = "healthy"

    @property
    def entry(self) -> Entry:
        return self.facts.entry

    @property
    def order(self) -> tuple[int, str]:
        return _RANKS[self.level], self.entry.slug.lower()

    @property
    def needs_someone(self) -> bool:
        return _RANKS[self.level] < _RANKS["unknown"]

    @property
    def leading_reasons(self) -> list[str]:
        """Small gaps are left for later where there is something worse."""
        texts = [reason.text for reason in self.reasons if reason.level != "lacking"]
        return texts or [reason.text for reason in self.reasons]


def ranked(row: Row, checks: Sequence[Check]) -> Row:
    """One cause gives one reason. A project that is set aside rises only for a required failure."""
    distinct: dict[str, Reason] = {}
    for reason in sorted(_reasons(row, checks), key=lambda reason: _RANKS[reason.level]):
        distinct.setdefault(reason.text.partition("; last answer")[0], reason)
    reasons = [Reason(reason.level, text) for text, reason in distinct.items()]
    level = reasons[0].level if reasons else "healthy"
    is_aside = row.entry.stage != "active" and _RANKS[level] > _URGENT
    return row._replace(reasons=reasons, level=row.entry.stage if is_aside else level)


def _reasons(row: Row, checks: Sequence[Check]) -> Iterator[Reason]:
    yield from (Reason("unreadable", fault.message) for fault in row.faults)
    if not row.entry.is_readable:
        return
    state, inspection = row.facts.state, row.facts.inspection
    if row.entry.is_live and state.word in ("down", "degraded", "unknown"):
        yield Reason("failing" if state.word == "degraded" else state.word, state.message)
    elif row.entry.vendored and row.entry.services and row.entry.stage == "active" and state.word != "up":
        # No standard applies to it, and it must not pass for healthy.
        yield Reason("unknown" if state.word == "unknown" else "lacking", state.message)
    if inspection and inspection.broken:
        yield Reason("waiting", count(inspection.broken, "broken claim"))
    if inspection and inspection.questions:
        yield Reason("waiting", f"{count(len(inspection.questions), 'decision')} waiting")
    for check in checks:
        if (finding := row.findings[check.id]).is_problem and check.severity != "info":
            yield Reason(_level(check, finding), finding.message)


def _level(check: Check, finding: Finding) -> str:
    if finding.status == "unknown":
        return "unknown"
    if finding.status == "stale" and (check.type == "handoff-ready" or check.severity == "required"):
        return "stale"
    return "failing" if check.severity == "required" else "lacking"
