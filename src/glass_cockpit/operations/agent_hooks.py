"""`cockpit hook session-start`, `stop` and `stop-failure`. They exit 0 whatever goes wrong."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import count, printable, some
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.hook_protocol import Client, Hook, answer, hook_call
from glass_cockpit.operations.review_wording import serious_lines
from glass_cockpit.project.gate import log_verdicts
from glass_cockpit.project.handing import current_owner
from glass_cockpit.project.reporting import notice_events, report_command, unreported
from glass_cockpit.project.reviewing import note_findings
from glass_cockpit.project.turns import Turns
from glass_cockpit.project.view import Project
from glass_cockpit.review.events import Remark
lazy from glass_cockpit.handoff.events import SessionContinued
lazy from glass_cockpit.handoff.owner import first_session, is_owner
lazy from glass_cockpit.operations.status import overview
lazy from glass_cockpit.operations.wording import plain_text
lazy from glass_cockpit.project.handing_over import record_cut_off

ClientName = Annotated[Client, Doc("Whose shape the answer takes. By default, claude.")]


def session_start(project: Project, *, client: ClientName = "claude") -> Reply:
    """For an agent's client: put the overview into a new session."""
    with hook_call(project, client) as hook:
        if not hook.project.checkout.is_project:
            return answer({})
        context = plain_text(overview(hook.project).lines)
        if os.path.isdir(hook.project.checkout.folder):
            with suppress(CockpitError, OSError):
                _begin_session(hook)
        return hook.inject(context)


def _begin_session(hook: Hook) -> None:
    project, turns, source = hook.project, Turns(hook.project), hook.text("source")
    if turns.is_new and source in ("clear", "compact"):
        _continue_session(project, previous := turns.previous_session())
        turns.continue_from(previous)
    elif turns.is_new or not (project.actor.session or source in ("clear", "compact", "resume")):
        turns.begin(unreported(project))


def _continue_session(project: Project, previous: str) -> None:
    """The client does not say which session was cleared. If the owner's may have been, take it to be that."""
    owner = current_owner(project)
    if earlier := project.actor.session and (
        owner.started.session if owner and owner.name == project.actor.name else previous
    ):
        project.log.append([SessionContinued(first_session(project.log.index, earlier))], project.actor)


def stop(project: Project, *, client: ClientName = "claude") -> Reply:
    """For an agent's client: keep a turn from ending while changes are unreported, or a checkpoint is overdue.

    It blocks three times at most for one set of changes, and logs each verdict that changed.
    """
    with hook_call(project, client) as hook:
        project = hook.project
        if not (project.has_log or project.uses_evidence):
            return answer({})
        project.start_git_status()
        with suppress(CockpitError, OSError):
            log_verdicts(project)
        turns, overdue = Turns(project), _overdue(project)
        own, findings = turns.own(unreported(project)), note_findings(project) if project.uses_evidence else []
        # Cursor says so when the person stopped the turn.
        is_cut_short = hook.text("status") in ("aborted", "error")
        call = hook.text("generation_id") and f"{hook.text('generation_id')} {hook.text('loop_count')}"
        if not turns.may_block(None if is_cut_short else own or overdue, call):
            return answer({})
        reason = "\n".join(map(printable, _demands(project, list(own), findings, bool(overdue))))
        if own:
            with suppress(CockpitError, OSError):
                project.log.append(notice_events(project, list(own)), project.actor)
        return hook.block(reason)


def _overdue(project: Project) -> str:
    """The id of the entry that this agent has let grow old."""
    if not ((owner := current_owner(project)) and owner.is_overdue):
        return ""

    return owner.last.id if is_owner(project.log.index, owner, project.actor) else ""


def _demands(project: Project, paths: list[str], findings: list[Remark], is_overdue: bool) -> Iterator[str]:
    if paths:
        yield f"Cockpit: you changed {count(len(paths), 'file')} with no report: {some(paths, 10)}."
        broken = [v.id for v in project.verdicts(hurried=True) if any(change.path in paths for change in v.changes)]
        yield from [f"That broke {count(len(broken), 'claim')}: {some(broken, 6)}."] if broken else []
        yield from (f"Review, {line}" for line in serious_lines([f for f in findings if f.path in paths]))
        yield f"Before you stop, call cockpit_report, or run: {report_command(project, paths)}"
    if is_overdue:
        yield f"Cockpit: you have made no checkpoint for over {project.config.stale_after_minutes:g} minutes."
        yield "Call cockpit_handoff, or run: cockpit checkpoint --done 'WHAT' --verify 'TEST COMMAND' --next 'ACTION'"


def stop_failure(project: Project, *, client: ClientName = "claude") -> Reply:
    """For an agent's client: record that the agent hit a limit, and free its handoff."""
    with hook_call(project, client) as hook:
        if os.path.isdir(hook.project.checkout.folder):
            why = f"was cut off: {hook.text('error', 'error_type')[:100] or 'it hit a limit'}"
            record_cut_off(hook.project, why)
        return answer({})
