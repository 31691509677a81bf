"""`cockpit check` and `explain`."""

from typing import Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.findings import Finding, is_failing
from glass_cockpit.base.text import Line, nearest
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import findings_json, fix_line, report_lines, status_word
from glass_cockpit.project.checking import all_rules, check_project
from glass_cockpit.project.session_checking import check_commit, check_sessions
from glass_cockpit.project.view import Project
lazy from glass_cockpit.sessions.mending import mend
lazy from glass_cockpit.sessions.state_rules import MEND


def check(
    project: Project,
    *,
    strict: Annotated[bool, Doc("Exit 1 on warn and unknown too.")] = False,
    verbose: Annotated[bool, Doc("Show the passes too.")] = False,
    quiet: Annotated[bool, Doc("Print nothing unless the check fails.")] = False,
    no_git: Annotated[bool, Doc("Leave out the session rules that ask git.")] = False,
    at: Annotated[str | None, Doc("Run the session rules on this commit's files, not the work tree.", "REV")] = None,
    fix: Annotated[bool, Doc("First mend migrations, duplicated phases and a lost last_commit.")] = False,
) -> Reply:
    """Check every rule, and exit 1 if anything fails or is stale."""
    project.require_project()
    if fix and at is not None:
        raise CockpitError("usage", "--fix cannot change a commit. Nothing was changed.", "cockpit check --fix")
    mended = _mend(project, no_git) if fix else []
    findings = check_project(project, no_git=no_git) if at is None else _at_commit(project, at, no_git)
    failing = is_failing(findings, strict)
    report = report_lines(findings, verbose) if findings else ["Nothing to check yet: no sessions, and no claims."]
    lines = [*(f"Mended: {what}" for what in mended), *(report if failing or not quiet else [])]
    return Reply(findings_json(findings) | ({"mended": mended} if fix else {}), lines, exit_status=int(failing))


def _at_commit(project: Project, revision: str, no_git: bool) -> list[Finding]:
    absent = Finding(
        "state-invalid", "unknown", f"{revision} has no session state to check", "Give --at a later commit"
    )
    return check_commit(project.checkout, revision, no_git) or [absent]


def _mend(project: Project, no_git: bool) -> list[str]:
    """A state that is not well formed is never written over."""
    findings = check_sessions(project.checkout, project.config, no_git)
    if any(finding.rule == "state-invalid" and finding.status != "pass" for finding in findings):
        return []
    rules = {finding.rule for finding in findings if finding.fix == MEND}
    return mend(project.checkout, rules) if rules else []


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
