"""Every rule of every part that a project uses."""

import os
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import NamedTuple

from glass_cockpit.base.checkout import STATE_FILES
from glass_cockpit.base.config import CONFIG_FILE
from glass_cockpit.base.findings import Finding, Rule, at_levels, worst_first
from glass_cockpit.project.session_checking import check_sessions
from glass_cockpit.project.view import Project
lazy from glass_cockpit.evidence.rules import claim_findings
lazy from glass_cockpit.project.doubts import doubt_findings
lazy from glass_cockpit.project.papers import paper_findings
lazy from glass_cockpit.project.reporting import unreported_findings
lazy from glass_cockpit.project.research import research_findings

RULES = (
    Rule(
        "log-damaged",
        "warn",
        "A line of an event file is torn or is not an event. The rest of the log still counts.",
        "`cockpit log --recover` brings back this checkout's own events; then delete the line.",
    ),
    Rule(
        "log-newer",
        "unknown",
        "A newer release of Cockpit wrote events that this one cannot read. They are kept.",
        "Upgrade Cockpit.",
    ),
    Rule("config-unknown-key", "warn", f"{CONFIG_FILE} has a key or rule that means nothing.", "Correct its spelling."),
)


class Asked(NamedTuple):
    hurried: bool
    """The caller takes `unknown` over waiting for a hash."""
    no_git: bool


class _Part(NamedTuple):
    rules: str
    """The module whose RULES describe it. Only `explain` and `[rules]` need them."""
    findings: Callable[[Project, Asked], Iterable[Finding]]


def all_rules() -> tuple[Rule, ...]:
    return tuple(rule for part in _PARTS for rule in import_module(part.rules).RULES)


def check_project(project: Project, hurried: bool = False, no_git: bool = False) -> list[Finding]:
    """Worst first."""
    if project.has_log and not no_git:
        project.start_git_status()
    findings = [finding for part in _PARTS for finding in part.findings(project, Asked(hurried, no_git))]
    return worst_first(at_levels(findings, project.config.rules))


def _sessions(project: Project, asked: Asked) -> Iterable[Finding]:
    return check_sessions(project.checkout, project.config, asked.no_git)


def _claims(project: Project, asked: Asked) -> Iterator[Finding]:
    if verdicts := project.verdicts(asked.hurried):
        yield from claim_findings(verdicts)


def _papers(project: Project, asked: Asked) -> Iterable[Finding]:
    """With no claims to cite, the search only finds a log that went missing. `check` alone looks for that."""
    has_sessions = any(os.path.exists(f"{project.checkout.root}/{file}") for file in STATE_FILES)
    if (has_sessions or asked.hurried) and not (project.has_log or project.uses_evidence):
        return []

    return paper_findings(project, asked.hurried)


def _changes(project: Project, asked: Asked) -> Iterator[Finding]:
    if project.uses_evidence and not asked.no_git:
        yield from unreported_findings(project)


def _research(project: Project, asked: Asked) -> Iterator[Finding]:
    if project.has_log:
        with project.hasher.hurrying(asked.hurried):
            yield from research_findings(project)


def _doubts(project: Project, asked: Asked) -> Iterator[Finding]:
    if project.has_log and not asked.no_git:
        yield from doubt_findings(project)


def _own(project: Project, asked: Asked) -> Iterable[Finding]:
    return [*_settings(project), *log_findings(project)]


_PARTS = (
    _Part("glass_cockpit.sessions.rules", _sessions),
    _Part("glass_cockpit.evidence.rules", _claims),
    _Part("glass_cockpit.evidence.papers.rules", _papers),
    _Part("glass_cockpit.project.reporting", _changes),
    _Part("glass_cockpit.research.premises", _research),
    _Part("glass_cockpit.project.doubts", _doubts),
    _Part(__name__, _own),
)


def log_findings(project: Project) -> Iterator[Finding]:
    """One for each file and cause, at the first line that has it."""
    seen = set()
    for path, line, cause, newer in project.log.index.damage() if project.has_log else ():
        if (path, cause) not in seen:
            seen.add((path, cause))
            message = f"{path}, line {line}, was left out: {cause}"
            if newer:
                yield Finding(
                    "log-newer", "unknown", message, "Upgrade Cockpit: git pull and install in its clone", path, line
                )
            else:
                yield Finding(
                    "log-damaged", "warn", message, f"cockpit log --recover, then delete line {line}", path, line
                )


def _settings(project: Project) -> Iterator[Finding]:
    names = [rule.name for rule in all_rules()] if project.config.rules else []
    for key, near in project.config.misspellings(names):
        fix = f"Did you mean {near[0]}?" if near else "Remove it."
        yield Finding("config-unknown-key", "warn", f"{CONFIG_FILE}: {key} has no effect", fix, CONFIG_FILE)
