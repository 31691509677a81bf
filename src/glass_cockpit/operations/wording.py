"""How findings and verdicts read, wherever they are shown."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.findings import WORST_FIRST, Finding
from glass_cockpit.base.git import Commit
from glass_cockpit.base.text import Line, Styled, printable, shorten
lazy from glass_cockpit.evidence.verdict import Verdict

_CLAIM_STATUSES = ("valid", "recheck", "contradicted", "accepted", "unknown", "retired")
_MOST_REASONS = 5


def status_word(status: str, width: int = 0) -> Styled:
    return Styled(status.ljust(width), status)


def fix_line(fix: str, indent: str = "  ") -> Line:
    return (indent, Styled("→ fix", "fix"), " ", fix)


def error_lines(error: CockpitError) -> list[Line]:
    return [(Styled("cockpit:", "fail"), " ", error.message), fix_line(error.fix, "")]


def plain_text(lines: Iterable[Line]) -> str:
    return "\n".join(printable("".join(line)) for line in lines)


def finding_lines(findings: Iterable[Finding]) -> Iterator[Line]:
    for finding in findings:
        yield status_word(finding.status, 8), finding.message, Styled(f"  [{finding.rule}]", "quiet")
        if finding.fix:
            yield fix_line(finding.fix, " " * 8)


def _summary(findings: Iterable[Finding]) -> dict[str, int]:
    counts = Counter(finding.status for finding in findings)
    return {status: counts[status] for status in WORST_FIRST}


def report_lines(findings: Sequence[Finding], verbose: bool = False) -> list[Line]:
    """A check as it is printed: the counts, then each problem."""
    return [counts_line(_summary(findings)), *finding_lines(found for found in findings if verbose or found.is_problem)]


def findings_json(findings: Sequence[Finding]) -> dict[str, Any]:
    return {"summary": _summary(findings), "findings": [finding.as_json() for finding in findings]}


def commit_line(commit: Commit) -> tuple[str, ...]:
    return Styled(f"{commit.id[:8]} {commit.date}", "quiet"), " ", shorten(commit.subject, 80)


def claim_counts(verdicts: Iterable[Verdict]) -> dict[str, int]:
    counts = Counter[str](verdict.status for verdict in verdicts)
    return {status: counts[status] for status in _CLAIM_STATUSES}


def counts_line(counts: dict[str, int]) -> tuple[str, ...]:
    words = [(", ", Styled(f"{number:,} {status}", status)) for status, number in counts.items() if number]
    return tuple(part for pair in words for part in pair)[1:]


def verdict_lines(verdict: Verdict) -> Iterator[Line]:
    yield f"{verdict.id}  ", status_word(verdict.status, 12), "  ", verdict.text
    reasons = verdict.reasons
    more = [f"and {len(reasons) - _MOST_REASONS} more: cockpit why {verdict.id}"] if reasons[_MOST_REASONS:] else []
    notes = [f"{verdict.status} because: {verdict.note}"] if verdict.note else []
    for detail in [*reasons[:_MOST_REASONS], *more, *notes, *(f"warning: {warning}" for warning in verdict.warnings)]:
        yield " " * 12, detail


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    return {
        "id": verdict.id,
        "text": verdict.text,
        "status": verdict.status,
        "reasons": verdict.reasons,
        "warnings": verdict.warnings,
        "citations": [
            {"run": c.run, "path": c.path, "field": c.field, "value": c.value, "latest_run": c.latest_run}
            for c in verdict.citations
        ],
        "expect": verdict.expect or None,
        "tolerance": verdict.tolerance,
        "why": verdict.note or None,
    }
