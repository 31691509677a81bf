"""`cockpit check` and `explain`."""

from collections import Counter
from typing import Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.findings import WORST_FIRST, is_failing
from glass_cockpit.base.text import Line, nearest
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import counts_line, finding_lines, fix_line, status_word
from glass_cockpit.project.checking import all_rules, check_project
from glass_cockpit.project.view import Project


def check(
    project: Project,
    *,
    strict: Annotated[bool, Doc("Exit 1 on warn and unknown too.")] = False,
    verbose: Annotated[bool, Doc("Show the passes too.")] = False,
) -> Reply:
    """Check every rule, and exit 1 if anything fails or is stale."""
    project.require_project()
    findings = check_project(project)
    counts = Counter(finding.status for finding in findings)
    summary: dict[str, int] = {status: counts[status] for status in WORST_FIRST}
    shown = findings if verbose else [finding for finding in findings if finding.is_problem]
    lines = [counts_line(summary) or "Nothing to check yet: the project has no claims.", *finding_lines(shown)]
    data = {"summary": summary, "findings": [finding.as_json() for finding in findings]}
    return Reply(data, lines, exit_status=int(is_failing(findings, strict)))


def explain(
    project: Project, rule: Annotated[str | None, Doc("One rule's name. By default, all of them.")] = None
) -> Reply:
    """Describe the rules of `cockpit check`."""
    rules = [known for known in all_rules() if rule is None or known.name == rule.lower()]
    if not rules:
        near = nearest(rule or "", [known.name for known in all_rules()], 1)
        raise CockpitError("rule-not-found", f"No rule is called {rule!r}.", " ".join(["cockpit explain", *near]))
    lines: list[Line] = []
    for known in rules:
        lines += [(known.name, "  ", status_word(known.status)), f"  {known.when}", fix_line(known.fix)]
    return Reply({"rules": [{"rule": r.name, "status": r.status, "when": r.when, "fix": r.fix} for r in rules]}, lines)
