"""`fleet standards` as text: the grid, then each cause once."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from glass_cockpit.base.findings import Finding
from glass_cockpit.base.text import Line, Styled, count
from glass_cockpit.fleet.survey import Survey
from glass_cockpit.operations.fleet_wording import MARKS, column_width, no_projects
from glass_cockpit.operations.wording import finding_lines


def standards_lines(survey: Survey, quiet: bool) -> Iterator[Line]:
    yield from finding_lines(survey.all_warnings)
    if not quiet:
        yield from _grid(survey) if survey.rows else no_projects(survey)
    yield from finding_lines(_merged(list(_causes(survey, quiet))))


def _causes(survey: Survey, quiet: bool) -> Iterator[tuple[str, Finding]]:
    """By check, the required ones first. A cause that fails several of a project's checks is given once."""
    told = set[tuple[str, str]]()
    for check in sorted(survey.checks, key=lambda check: check.severity != "required"):
        for row in (row for row in survey.rows if row.entry.is_readable):
            found, slug = row.findings[check.id], row.entry.slug
            is_problem, is_waived = found.is_problem, found.message.startswith("waived")
            is_shown = is_problem and check.severity != "info" if quiet else is_problem or is_waived
            if is_shown and (slug, found.message) not in told:
                told.add((slug, found.message))
                yield slug, found._replace(rule=f"{check.id}, {check.severity}")


def _merged(causes: Sequence[tuple[str, Finding]]) -> Iterator[Finding]:
    """Projects with the same answer share a line, and a fix that serves several lines follows the last."""
    groups: dict[Finding, list[tuple[str, Finding]]] = {}
    for slug, found in causes:
        general = found.fix and re.sub(rf"(?:(?<=projects/)|(?<=--project )){re.escape(slug)}", "SLUG", found.fix)
        groups.setdefault(found._replace(fix=general), []).append((slug, found))
    lines = [_for_all(shared, group) for shared, group in groups.items()]
    for line, after in zip_longest(lines, lines[1:]):
        yield line._replace(fix=None) if after and (after.rule, after.fix) == (line.rule, line.fix) else line


def _for_all(shared: Finding, group: Sequence[tuple[str, Finding]]) -> Finding:
    (slug, first), *others = group
    if not others:
        return first._replace(message=f"{slug}: {first.message}")
    return shared._replace(message=f"{count(len(group), 'project')}: {shared.message} ({', '.join(dict(group))})")


def _grid(survey: Survey) -> Iterator[Line]:
    """Each column's name hangs over it, so that any number of checks fits a terminal."""
    slugs = column_width(row.entry.slug for row in survey.rows) + 2
    for place, check in enumerate(survey.checks):
        yield Styled(" " * slugs + "│ " * place + "┌ ", "quiet"), check.label, Styled(f" ({check.severity})", "quiet")
    for row in survey.rows:
        marks = (Styled(f"{MARKS[finding.status]} ", finding.status) for finding in row.findings.values())
        yield row.entry.slug.ljust(slugs), *marks
    yield from ["", Styled("  ".join(f"{mark} {status}" for status, mark in MARKS.items()), "quiet"), ""]
