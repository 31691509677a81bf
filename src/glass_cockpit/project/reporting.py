"""A project's unreported changes, and the events that report them."""

import os
import shlex
from collections.abc import Iterator, Sequence

from glass_cockpit.base.checkout import as_path
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.files import is_under
from glass_cockpit.base.findings import Finding, Rule
from glass_cockpit.base.text import count, nearest, some
from glass_cockpit.project.view import Project
lazy from glass_cockpit.changes.events import ChangesNoticed, ChangesReported
lazy from glass_cockpit.log.event import Event

RULES = (
    Rule(
        "unreported-change",
        "warn",
        "A file differs from HEAD, and no report matches it. Runs' outputs, Cockpit's files and merges do not count.",
        "`cockpit report SUMMARY`, or commit it yourself.",
    ),
)
REPORT_COMMAND = "cockpit report 'WHAT CHANGED' --why 'REASON'"
_EDITS_AN_EVENT = 2000
_MOST_NAMED = 10


def unreported(project: Project) -> list[str]:
    """Never waits for hashing."""
    is_wanted = project.uses_evidence and project.config.rules.get("unreported-change") != "off"
    if not (is_wanted and project.differing and project.work):
        return []
    with project.hasher.hurrying(True):
        return project.work.unreported


def unreported_findings(project: Project) -> Iterator[Finding]:
    try:
        paths = unreported(project)
    except CockpitError as error:
        yield Finding("unreported-change", "unknown", error.message, error.fix)
        return
    if paths:
        message = f"{count(len(paths), 'file')} changed with no report: {some(paths, 5)}"
        yield Finding("unreported-change", "warn", message, REPORT_COMMAND, paths[0])


def report_command(project: Project, paths: Sequence[str]) -> str:
    """Right from any folder. Names the files, unless they are all that is unreported."""
    checkout = project.checkout
    named = [] if paths == unreported(project) or len(paths) > _MOST_NAMED else paths
    is_clear = (
        not (path[0] == "-" or any(other.endswith(f"/{path}") for other in project.differing)) for path in named
    )
    words = [as_path(path) if clear else checkout.path(path) for path, clear in zip(named, is_clear, strict=True)]
    return " ".join(
        [REPORT_COMMAND, *map(shlex.quote, [*words, *(["--repo", checkout.root] if checkout.prefix else [])])]
    )


def report_events(
    project: Project, text: str, paths: Sequence[str] | None = None, why: str = "", task: str = ""
) -> list[Event]:
    """By default, of all that is unreported."""
    if not project.work:
        return []

    edits = project.work.as_logged(project.work.edits(project.work.unreported if paths is None else paths))
    starts = range(0, len(edits), _EDITS_AN_EVENT)
    return [ChangesReported(text, edits[start : start + _EDITS_AN_EVENT], why, task) for start in starts]


def notice_events(project: Project, paths: Sequence[str]) -> list[Event]:
    """Says who left these unreported, once for each version."""
    assert project.work
    edits = project.work.edits(paths[:_EDITS_AN_EVENT])
    new = [edit for edit in edits if not project.work.was_noticed(edit)]
    return [ChangesNoticed(project.work.as_logged(new))] if new else []


def changed_files(project: Project, typed: str) -> list[str]:
    """The changed files that a typed file or folder means."""
    assert project.work
    for name in project.checkout.names_for(typed):
        named = [path for path in project.work.differing if path == name]
        if found := named or [path for path in project.work.changed if name == "." or is_under(path, name)]:
            return found
    near = nearest(os.path.normpath(typed), project.work.changed, 3) or project.work.changed
    fix = (
        f"Name a file that changed: {some(near, 5)}" if near else "Nothing has changed, so there is nothing to report."
    )
    message = f"{typed} does not differ from HEAD, or is a file that needs no report. Nothing was saved."
    raise Refused("file-unchanged", message, fix)
