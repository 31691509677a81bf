"""`cockpit unship`."""

from typing import Annotated

from glass_cockpit.base.limits import require_text
from glass_cockpit.base.text import Line, count
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.session_wording import afterwards_lines
from glass_cockpit.operations.wording import commit_line, findings_json
from glass_cockpit.project.session_checking import check_sessions
from glass_cockpit.project.view import Project
from glass_cockpit.sessions.record import require_record
from glass_cockpit.sessions.saving import planned, save
from glass_cockpit.sessions.unshipping import commits_of, plan_unship


def unship(
    project: Project,
    phase: Annotated[str, Doc("A shipped phase.")],
    *,
    why: Annotated[str, Doc("What is wrong with it. This goes at the top of its prompt.", "TEXT")],
) -> Reply:
    """Roll the state back, so that a shipped phase is queued and next again.

    It lists the phase's commits, and touches neither code nor history.
    """
    checkout, reason, config = project.checkout, require_text(why, "The reason"), project.config
    with planned(checkout, lambda record: plan_unship(record, phase, reason)) as plan:
        commits = commits_of(checkout, require_record(checkout), plan.phase)
        save(checkout, plan.edits)
    findings = check_sessions(checkout, config)
    lines: list[Line] = [f"{plan.phase} is queued and next again, and {plan.prompt} says why."]
    lines += [
        f"Its code is untouched, in {count(len(commits), 'commit')}:" if commits else "git shows no commits of it."
    ]
    lines += [*(("  ", *commit_line(commit)) for commit in commits)]
    # A revert also takes out the events that its commit held.
    lines += ["If you revert any, then run: cockpit log --recover"] if commits and project.has_log else []
    lines += afterwards_lines(findings)
    data = {"phase": plan.phase, "next_prompt": plan.prompt, "commits": [commit._asdict() for commit in commits]}
    return Reply(data | {"written": list(plan.edits)} | findings_json(findings), lines)
