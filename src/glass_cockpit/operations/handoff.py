"""`cockpit start`, `checkpoint` and `finish`."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import Line, some
from glass_cockpit.changes.events import ChangesReported
from glass_cockpit.evidence.events import RunEvent
from glass_cockpit.evidence.proof import objections
from glass_cockpit.handoff.events import Check, Checkpointed, Entry, Released, Started
from glass_cockpit.handoff.owner import has_just_closed, is_owner, owned, require_owner
from glass_cockpit.handoff.pinned import pin
from glass_cockpit.handoff.since import uncommitted_now
from glass_cockpit.handoff.views import describe
from glass_cockpit.log.event import Event
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.fleet_option import Folder, Slug
from glass_cockpit.operations.resume import attempt_json, in_fleet, resume
from glass_cockpit.operations.wording import status_word
from glass_cockpit.project.gate import write
from glass_cockpit.project.handing import current_owner, refresh_handoff
from glass_cockpit.project.reporting import report_events
from glass_cockpit.project.turns import Turns
from glass_cockpit.project.view import Project
lazy from glass_cockpit.operations.run import record_line

Done = Annotated[str, Doc("What was done.", "TEXT")]
Next = Annotated[Sequence[str], Doc("The one next action.", "TEXT", once=True)]
Verify = Annotated[Sequence[str], Doc("A shell line to run and record now. It verifies only if it passes.", "CMD")]
Verified = Annotated[Sequence[str], Doc("A recorded run that succeeded and is fresh.", "RUN")]
Attempted = Annotated[Sequence[str], Doc("Something tried, or believed with no run behind it.", "TEXT")]
Blockers = Annotated[Sequence[str], Doc("Something in the way.", "TEXT", flag="blocker")]
State = Annotated[str, Doc("How things stand.", "TEXT")]


def start(
    project: Project,
    summary: Annotated[str, Doc("What you are about to do.")],
    *,
    takeover: Annotated[str | None, Doc("Take the checkout from an owner who is not silent.", "REASON")] = None,
    project_: Slug = None,
    fleet: Folder = None,
) -> Reply:
    """Take ownership of this checkout, and see where the last agent stopped.

    It succeeds when nobody owns it, or the owner has been silent for 30 minutes (a setting).
    """
    if project_ is None:
        return _start(project, summary, takeover)
    there = in_fleet(project, project_, fleet)
    there.write(partial(_start, summary=summary, takeover=takeover, outsider=there.outsider(takeover)))
    return there.resume()


def _start(project: Project, summary: str, takeover: str | None, outsider: tuple[str, str] | None = None) -> Reply:
    """`outsider` holds it through another tool: their name, and why it is taken from them."""

    def decide() -> list[Event]:
        text, owner = project.text(summary, "The summary"), current_owner(project)
        if outsider and not owner:
            name, why = (project.text(said, "The reason for a takeover") for said in outsider)
            return [Started(text, taken_from=name, takeover=why, **_where(project))]
        if not owner or is_owner(project.log.index, owner, project.actor):
            return [Started(text, **_where(project))]
        if takeover is None and not owner.is_silent:
            raise owned(owner, project.actor, text)
        silence = f"silent for over {project.config.stale_after_minutes:g} minutes"
        reason = silence if takeover is None else project.text(takeover, "The reason for a takeover")
        return [Started(text, taken_from=owner.name, takeover=reason, **_where(project))]

    _pinned(project, write(project, "start", decide))
    return resume(project)


def checkpoint(
    project: Project,
    *,
    done: Done = "",
    next: Next = (),
    verify: Verify = (),
    verified: Verified = (),
    attempted: Attempted = (),
    blockers: Blockers = (),
    state: State = "",
    project_: Slug = None,
    fleet: Folder = None,
) -> Reply:
    """Record, as the owner, what was done, what a run verified, and the one next action.

    --done and --next are needed. It also reports every unreported change.
    """
    record = partial(_record, False, done, next, verify, verified, attempted, blockers, state)
    return record(project) if project_ is None else in_fleet(project, project_, fleet).write(record, bool(verify))


def finish(
    project: Project,
    *,
    done: Done = "",
    next: Next = (),
    verify: Verify = (),
    verified: Verified = (),
    attempted: Attempted = (),
    blockers: Blockers = (),
    state: State = "",
    project_: Slug = None,
    fleet: Folder = None,
) -> Reply:
    """Record a last checkpoint, and release the checkout."""
    record = partial(_record, True, done, next, verify, verified, attempted, blockers, state)
    return record(project) if project_ is None else in_fleet(project, project_, fleet).write(record, bool(verify))


def _record(
    finished: bool,
    done: str,
    actions: Sequence[str],
    verify: Sequence[str],
    verified: Sequence[str],
    attempted: Sequence[str],
    blockers: Sequence[str],
    state: str,
    project: Project,
) -> Reply:
    name, recorded = "finish" if finished else "checkpoint", list[str]()

    def decide() -> list[Event]:
        _require_words(name, done, actions)
        # `close` and `finish` may come in either order.
        if (owner := current_owner(project)) or not (finished and has_just_closed(project.ledger, project.actor)):
            require_owner(project.log.index, owner, project.actor)
        for line in verify:
            project.text(line, "--verify")
        checks = [
            _check(project, project.ledger.history.find_run(run)) for run in dict.fromkeys([*verified, *recorded])
        ]
        entry = Checkpointed(
            project.text(done, "--done"),
            project.text(actions[0], "--next"),
            state=project.optional_text(state, "--state"),
            verified=[check for check in checks if not check.objection],
            attempted=[
                *(c for c in checks if c.objection),
                *(Check(project.text(t, "--attempted")) for t in attempted),
            ],
            blockers=[project.text(blocker, "--blocker") for blocker in blockers],
            finished=finished,
            **_where(project),
        )
        return [entry, *report_events(project, entry.text, _own_changes(project))]

    if verify:
        # No test suite should run for a checkpoint that will be refused.
        write(project, name, lambda: decide()[:0])
        recorded += [record_line(project, line) for line in verify]
    entry, *reports = _pinned(project, write(project, name, decide))
    assert isinstance(entry, Checkpointed)
    refresh_handoff(project)
    return _reply(
        entry, [edit.path for report in reports if isinstance(report, ChangesReported) for edit in report.edits]
    )


def _own_changes(project: Project) -> list[str]:
    """What was unreported before the agent's session began is not for it to report in passing."""
    return list(Turns(project).own(project.work.unreported)) if project.work else []


def _require_words(name: str, done: str, actions: Sequence[str]) -> None:
    usage = f"cockpit {name} --done 'WHAT WAS DONE' --next 'THE ONE NEXT ACTION'"
    if not done.strip():
        raise Refused("done-missing", "A checkpoint must say what was done. Nothing was saved.", usage)
    if len(actions) != 1 or not actions[0].strip():
        message = "A checkpoint needs exactly one next action. Nothing was saved."
        raise Refused("next-action-missing" if len(actions) < 2 else "next-action-repeated", message, usage)


def _check(project: Project, run: RunEvent) -> Check:
    objection = next(iter(objections(project.ledger, run)), "")
    return Check(run.command_line, run.run, getattr(run, "output_tail", "").strip(), objection)


def _where(project: Project) -> dict[str, Any]:
    if not (project.checkout.git and project.work):
        return {}
    return {"commit": project.checkout.git.head.commit, "uncommitted": uncommitted_now(project.work)}


def _reply(entry: Checkpointed, reported: list[str]) -> Reply:
    lines: list[Line] = ["Finished; the checkout is free." if entry.finished else "Checkpoint recorded."]
    lines += [("  ", status_word("verified", 11), describe(check)) for check in entry.verified]
    for check in entry.attempted:
        lines += [
            ("  ", status_word("attempted", 11), describe(check)),
            *(f"    {t}" for t in check.output.splitlines() if t.strip()),
        ]
    lines += [f"  {'reported':<11}{some(reported, 10)}"] if reported else []
    data: dict[str, Any] = {"kind": entry.kind, "done": entry.text, "next": entry.next, "reported": reported}
    data["verified"] = [{"run": check.run, "status": "valid", "command": check.text} for check in entry.verified]
    data["attempted"] = list(map(attempt_json, entry.attempted))
    return Reply(data, lines)


def release(project: Project, operation: str, why: str, is_cut_off: bool = False) -> None:
    """Frees the checkout, if the actor owns it. One who is cut off can neither wait for the lock nor try again."""

    def decide() -> list[Event]:
        was_owner = is_owner(project.log.index, current_owner(project), project.actor)
        return [Released(project.redact(why), was_owner, by_close=not is_cut_off)] if was_owner or is_cut_off else []

    if is_cut_off or current_owner(project):
        _pinned(
            project, project.log.append(decide(), project.actor) if is_cut_off else write(project, operation, decide)
        )
        refresh_handoff(project)


def _pinned(project: Project, written: list[Event]) -> list[Event]:
    if written and isinstance(written[0], Entry):
        pin(project.checkout, written[0])
    return written
