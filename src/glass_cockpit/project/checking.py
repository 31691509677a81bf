"""Every rule of every part that a project uses."""

from collections.abc import Iterator

from glass_cockpit.base.config import CONFIG_FILE
from glass_cockpit.base.findings import WORST_FIRST, Finding, Rule, at_levels
from glass_cockpit.project.view import Project

_OWN_RULES = (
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


def all_rules() -> tuple[Rule, ...]:
    from glass_cockpit.evidence.rules import RULES

    return (*RULES, *_OWN_RULES)


def check_project(project: Project, hurried: bool = False) -> list[Finding]:
    """Worst first."""
    findings = [*_settings(project), *log_findings(project)]
    if verdicts := project.verdicts(hurried):
        from glass_cockpit.evidence.rules import claim_findings

        findings += claim_findings(verdicts)
    return sorted(at_levels(findings, project.config.rules), key=lambda finding: WORST_FIRST.index(finding.status))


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
