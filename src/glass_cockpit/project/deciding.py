"""A project's decisions: those in its log, those that the disk raises, and those of its linked worktrees."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

lazy from msgspec.structs import replace

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.clock import seconds_since
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import is_under
from glass_cockpit.base.hashing import NotHashedYet
from glass_cockpit.base.ids import id_prefix, only_match
from glass_cockpit.log.event import Event
from glass_cockpit.log.store import checkout_id
from glass_cockpit.project.view import Project
from glass_cockpit.research.decisions import Decision, logged_decisions, reduce_decisions, unfinished
from glass_cockpit.research.events import DecisionAsked, DecisionEvent
lazy from glass_cockpit.evidence.secret_names import masked_name
lazy from glass_cockpit.evidence.snapshots import Snapshots
lazy from glass_cockpit.research.incidents import incident_events, way_out


def current_decisions(project: Project, finished_too: bool = False) -> list[Decision]:
    """Oldest first."""
    if not project.has_log:
        return []
    index = project.log.index
    waiting = unfinished(index)
    logged = logged_decisions(index, index.names("asked")) if finished_too else waiting
    decisions = reduce_decisions(_incidents(project, waiting), logged)
    return [decision for decision in decisions if finished_too or decision.status != "done"]


def incidents_to_log(project: Project) -> list[DecisionEvent]:
    """Also keeps each breaking version, for its brief."""
    events = _incidents(project, unfinished(project.log.index))
    for event in events:
        if isinstance(event, DecisionAsked) and event.digest and (found := project.ledger.disk.file(event.path)):
            Snapshots(project.checkout).keep_file(project.checkout.path(event.path), event.digest, found.st_size)
    return [_masked(project, event) if isinstance(event, DecisionAsked) else event for event in events]


def _masked(project: Project, asked: DecisionAsked) -> DecisionAsked:
    return replace(asked, reason=masked_name(asked.reason, project.redact))


def _incidents(project: Project, waiting: list[Decision]) -> list[DecisionEvent]:
    verdicts = project.verdicts(hurried=True)
    if not (waiting or any(verdict.status == "recheck" for verdict in verdicts)):
        return []

    with project.hasher.hurrying(True):
        return incident_events(project.ledger, verdicts, waiting)


def decisions_everywhere(project: Project, finished_too: bool = False) -> list[tuple[Decision, Project]]:
    """Each with the checkout whose log an answer belongs in: the asker's."""
    found = {decision.id: (decision, project) for decision in current_decisions(project, finished_too)}
    for other in _linked(project):
        with suppress(CockpitError, OSError):
            for decision in current_decisions(other, finished_too=True):
                is_theirs = decision.first.checkout == checkout_id(other.checkout)
                is_news = decision.status != "done" and not _holds(project, decision)
                if is_theirs if decision.id in found else is_news:
                    found[decision.id] = decision, other
        other.close()
    return [pair for pair in found.values() if finished_too or pair[0].status != "done"]


def _holds(project: Project, decision: Decision) -> bool:
    """Whether this very asking is in our log, where it is done."""
    return project.has_log and project.log.index.holds(decision.first)


def find_decision(project: Project, typed: str) -> tuple[Decision, Project]:
    prefix = id_prefix(typed, "D")
    matches = {pair[0].id: pair for pair in decisions_everywhere(project, True) if pair[0].id.startswith(prefix)}
    return matches[only_match(typed, matches, "decision")]


def decision_json(project: Project, decision: Decision) -> dict[str, Any]:
    """`project` is the checkout whose log it is in."""
    asked, answer = decision.asked, decision.answer
    return {
        "id": decision.id,
        "question": asked.question,
        "options": asked.options,
        "status": decision.status,
        "cause": asked.kind,
        "recommendation": asked.recommendation or None,
        "reason": asked.reason,
        "grounds": asked.grounds,
        "task": asked.task or None,
        "path": asked.path or None,
        "values": asked.values,
        "asked_by": asked.actor,
        "age_seconds": int(_age(project, decision)),
        "answer": answer and {"option": answer.choice, "text": decision.chosen, "comment": answer.comment},
        "next": next_step(project, decision) or None,
        "note": decision.closed.note if decision.closed else None,
        **(_authorship(project, decision) if asked.kind == "broken" else {}),
    }


def _age(project: Project, decision: Decision) -> float:
    """One that is not logged yet is as old as the change."""
    if decision.first.time:
        return seconds_since(decision.first.time)
    found = project.ledger.disk.file(decision.asked.path)
    return max(0, time.time() - found.st_ctime) if found else 0


def next_step(project: Project, decision: Decision) -> str:
    """What an agent does about an answer."""
    if decision.status != "answered":
        return ""
    if decision.asked.kind != "broken":
        return f"Carry it out, then: cockpit decisions {decision.id} --done"

    return way_out(decision, project.verdicts(hurried=True))


def _authorship(project: Project, decision: Decision) -> dict[str, Any]:
    """Whether the breaking version was reported, and by or under whom it was first seen."""
    index, path, work = project.log.index, decision.asked.path, project.work
    is_current = work and decision.status != "done"
    with project.hasher.hurrying(True), suppress(NotHashedYet):
        content = work.content(path) if work and is_current else decision.asked.digest
        report, notice = (index.latest(Event, f"{how} {path}\n{content}") for how in ("reported", "noticed"))
        report = report if not (work and is_current) or work.is_reported(path) else None
        inside = [changed for changed in work.changed if is_under(changed, path)] if work and is_current else []
        reported = bool(report) or bool(work and inside and not {*inside} & {*work.unreported})
        return {"reported": reported, "changed_by": getattr(notice or report, "actor", None)}
    return {"reported": None, "changed_by": None}


def _linked(project: Project) -> Iterator[Project]:
    checkout = project.checkout
    if not (checkout.git and checkout.top):
        return
    if os.path.isdir(f"{checkout.top}/.git") and not os.path.isdir(f"{checkout.top}/.git/worktrees"):
        return
    tops = [line[9:] for line in checkout.git.lines("worktree", "list", "--porcelain") if line.startswith("worktree ")]
    for top in map(os.path.realpath, tops):
        root = top + checkout.root.removeprefix(checkout.top)
        if top != checkout.top and (other := Project(Checkout(root), project.actor)).has_log:
            yield other
