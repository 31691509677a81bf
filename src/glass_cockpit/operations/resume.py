"""`cockpit resume`."""

from typing import Annotated, Any

from glass_cockpit.base.clock import seconds_since
from glass_cockpit.evidence.history import run_status
from glass_cockpit.handoff.events import Check
from glass_cockpit.handoff.since import Since, since
from glass_cockpit.handoff.state import Handoff
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.fleet_option import Folder, Slug
from glass_cockpit.operations.resume_wording import resume_lines
from glass_cockpit.project.deciding import current_decisions, next_step
from glass_cockpit.project.handing import has_handoff, refresh_handoff
from glass_cockpit.project.own_files import without_own_files
from glass_cockpit.project.view import Project
lazy from glass_cockpit.operations.fleet_handoff import FleetHandoff

RESUME_CHARACTERS = 3800
_MOST_LISTED = 100


def resume(
    project: Project,
    *,
    full: Annotated[bool, Doc("Cut nothing, however long.")] = False,
    project_: Slug = None,
    fleet: Folder = None,
) -> Reply:
    """Show the last checkpoint, whether what it verified still holds, and what has happened since.

    It serves even when the last agent was cut off without a checkpoint, and is under 4,000 characters.
    """
    if project_ is not None:
        return FleetHandoff(project, project_, fleet).resume(full)
    return resume_reply(current_resume(project, full), full)


def current_resume(project: Project, full: bool = False) -> dict[str, Any]:
    project.require_project()
    if not has_handoff(project):
        return resume_json(project, Handoff(None, None, None, [], [], None, project.config.stale_after_minutes))
    project.start_git_status()
    return resume_json(project, refresh_handoff(project), full)


def resume_reply(data: dict[str, Any], full: bool) -> Reply:
    return Reply(data, resume_lines(data, None if full else RESUME_CHARACTERS))


def resume_json(project: Project, handoff: Handoff, full: bool = False) -> dict[str, Any]:
    owner, started, last, marker = handoff.owner, handoff.started, handoff.last, handoff.marker
    checkout, most = project.checkout, None if full else _MOST_LISTED + 1
    with project.hasher.hurrying(True):
        after = since(marker, project.ledger.history, checkout.git, project.work, most) if marker else Since([], [], [])
    answered = [decision for decision in current_decisions(project) if decision.status == "answered"]
    return {
        "owner": owner and owner.name,
        "stale": bool(owner and owner.is_silent),
        "summary": started and started.summary(),
        "started_at": started and started.time,
        "ended": handoff.ended and {"agent": handoff.ended.actor, "why": handoff.ended.text, "at": handoff.ended.time},
        "before": [{"agent": entry.actor, "work": entry.text, "at": entry.time} for entry in handoff.left[:2]],
        "checkpoint": last and {"at": last.time, "kind": last.kind, "agent": last.actor, "branch": last.branch},
        "other_branch": bool(last and last.branch != project.log.branch),
        "age_seconds": marker and int(seconds_since(marker.time)),
        "done": last and last.text,
        "state": last and last.state,
        "next": last and last.next,
        "closed_since": handoff.closed_since,
        "verified": [
            {
                "run": now.run,
                "status": now.status,
                "command": check.text,
                "reasons": now.reasons,
                "output": check.output,
            }
            for check, now in handoff.verified
        ],
        "attempted": list(map(attempt_json, last.attempted if last else ())),
        "blockers": last.blockers if last else [],
        "commits_since": [{"commit": commit.id, "subject": commit.subject} for commit in after.commits],
        "changed_since": without_own_files(project, after.changed),
        "runs_since": [
            {"run": run.run, "status": run_status(run, checkout.host), "command": run.command_line}
            for run in after.runs
        ],
        "cut": not full and max(len(after.commits), len(after.runs)) > _MOST_LISTED,
        "decisions": [
            {"id": d.id, "question": d.asked.question, "answer": d.chosen, "next": next_step(project, d)}
            | {"comment": d.answer and d.answer.comment}
            for d in answered
        ],
        "trail": [{"at": e.time, "kind": e.kind, "agent": e.actor, "work": e.text} for e in handoff.trail],
    }


def attempt_json(check: Check) -> dict[str, Any]:
    return {"text": check.text, "run": check.run or None, "why": check.objection or None, "output": check.output}
