"""The one type in which every rule answers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

Status = Literal["pass", "warn", "fail", "stale", "unknown", "na"]
WORST_FIRST: tuple[Status, ...] = ("fail", "stale", "unknown", "warn", "pass", "na")
Level = Literal["off", "warn", "fail"]


class Finding(NamedTuple):
    rule: str
    status: Status
    message: str
    fix: str | None = None
    path: str | None = None
    line: int | None = None

    @property
    def is_problem(self) -> bool:
        return self.status not in ("pass", "na")

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if value is not None}


class Rule(NamedTuple):
    """What `cockpit explain` says of a rule."""

    name: str
    status: Status
    when: str
    fix: str


def at_levels(findings: Iterable[Finding], levels: Mapping[str, Level]) -> Iterator[Finding]:
    """Apply the project's `[rules]`. A rule that is off is `na`, never a pass."""
    for finding in findings:
        level = levels.get(finding.rule)
        if level == "off":
            yield finding._replace(status="na", fix=None)
        elif level and finding.is_problem:
            yield finding._replace(status=level)
        else:
            yield finding


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: WORST_FIRST.index(finding.status))


def is_failing(findings: Iterable[Finding], strict: bool) -> bool:
    return any(found.is_problem if strict else found.status in ("fail", "stale") for found in findings)
