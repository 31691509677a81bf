"""The writes of a handoff: taking a checkout, recording a checkpoint, and freeing it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from glass_cockpit.base.errors import Refused
from glass_cockpit.changes.events import ChangesReported
from glass_cockpit.evidence.proof import objections
from glass_cockpit.handoff.events import Check, Checkpointed, Entry, Released, Started
from glass_cockpit.handoff.owner import has_just_closed, is_owner, owned, require_owner, silent_for
from glass_cockpit.handoff.pinned import pin
from glass_cockpit.handoff.since import uncommitted_now
from glass_cockpit.log.event import Event
from glass_cockpit.project.gate import write
from glass_cockpit.project.handing import current_owner, refresh_handoff
from glass_cockpit.project.reporting import report_events
from glass_cockpit.project.turns import Turns
from glass_cockpit.project.view import Project


class Takeover(NamedTuple):
    owner: str
    reason: str


class Progress(NamedTuple):
    """What a checkpoint is asked to say, not yet checked."""

    operation: str
    """`checkpoint` or `finish`."""
    done: str
    actions: Sequence[str]
    runs: Sequence[str]
    attempted: Sequence[str]
    blockers: Sequence[str]
    state: str

    @property
    def is_last(self) -> bool:
        return self.operation == "finish"


def take_checkout(project: Project, summary: str, reason: str | None, outsider: Takeover | None = None) -> None:
    """`outsider` is for a project that is held through another tool."""

    def decide() -> list[Event]:
        text = project.text(summary, "The summary")
        if not (takeover := _takeover(project, text, reason, outsider)):
            return [Started(text, **_where(project))]
        name, why = (project.text(said, "The reason for a takeover") for said in takeover)
        return [Started(text, taken_from=name, takeover=why, **_where(project))]

    _pinned(project, write(project, "start", decide))


def _takeover(project: Project, summary: str, reason: str | None, outsider: Takeover | None) -> Takeover | None:
    if not (owner := current_owner(project)):
        return outsider
    if is_owner(project.log.index, owner, project.actor):
        return None
    if reason is None and not owner.is_silent:
        raise owned(owner, project.actor, summary)
    return Takeover(owner.name, silent_for(project.config.stale_after_minutes) if reason is None else reason)


def rehearse_checkpoint(project: Project, progress: Progress, commands: Sequence[str]) -> None:
    """No test suite should run for a checkpoint that will be refused."""

    def decide() -> list[Event]:
        _checkpoint(project, progress)
        for command in commands:
            project.text(command, "--verify")
        return []

    write(project, progress.operation, decide)


def record_checkpoint(project: Project, progress: Progress) -> tuple[Checkpointed, list[str]]:
    """The entry, and the files that it reported."""

    def decide() -> list[Event]:
        entry = _checkpoint(project, progress)
        return [entry, *report_events(project, entry.text, own_changes(project))]

    entry, *reports = _pinned(project, write(project, progress.operation, decide))
    assert isinstance(entry, Checkpointed)
    refresh_handoff(project)
    return entry, [edit.path for report in reports if isinstance(report, ChangesReported) for edit in report.edits]


def _checkpoint(project: Project, progress: Progress) -> Checkpointed:
    _require_words(progress)
    # `close` and `finish` may come in either order.
    if (owner := current_owner(project)) or not (progress.is_last and has_just_closed(project.ledger, project.actor)):
        require_owner(project.log.index, owner, project.actor)
    checks = [_check(project, run) for run in dict.fromkeys(progress.runs)]
    unproved = [Check(project.text(text, "--attempted")) for text in progress.attempted]
    return Checkpointed(
        project.text(progress.done, "--done"),
        project.text(progress.actions[0], "--next"),
        state=project.optional_text(progress.state, "--state"),
        verified=[check for check in checks if not check.objection],
        attempted=[check for check in checks if check.objection] + unproved,
        blockers=[project.text(blocker, "--blocker") for blocker in progress.blockers],
        finished=progress.is_last,
        **_where(project),
    )


def _require_words(progress: Progress) -> None:
    usage = f"cockpit {progress.operation} --done 'WHAT WAS DONE' --next 'THE ONE NEXT ACTION'"
    if not progress.done.strip():
        raise Refused("done-missing", "A checkpoint must say what was done. Nothing was saved.", usage)
    if len(actions := progress.actions) != 1 or not actions[0].strip():
        message = "A checkpoint needs exactly one next action. Nothing was saved."
        raise Refused("next-action-missing" if len(actions) < 2 else "next-action-repeated", message, usage)


def _check(project: Project, typed: str) -> Check:
    run = project.ledger.history.find_run(typed)
    objection = next(iter(objections(project.ledger, run)), "")
    return Check(run.command_line, run.run, getattr(run, "output_tail", "").strip(), objection)


def own_changes(project: Project) -> list[str]:
    """What was unreported before the agent's session began is not for it to report in passing."""
    return list(Turns(project).own(project.work.unreported)) if project.work else []


def release_on_close(project: Project, why: str) -> None:
    """Frees the checkout, if the actor owns it."""

    def decide() -> list[Event]:
        return [Released(project.redact(why), by_close=True)] if _is_actors(project) else []

    if current_owner(project):
        _pinned(project, write(project, "close", decide))
        refresh_handoff(project)


def record_cut_off(project: Project, why: str) -> None:
    """Frees the checkout too, if the actor owns it. One who is cut off can neither wait for the lock nor try again."""
    _pinned(project, project.log.append([Released(project.redact(why), _is_actors(project))], project.actor))
    refresh_handoff(project)


def _is_actors(project: Project) -> bool:
    return is_owner(project.log.index, current_owner(project), project.actor)


def _where(project: Project) -> dict[str, Any]:
    if not (project.checkout.git and project.work):
        return {}
    return {"commit": project.checkout.git.head.commit, "uncommitted": uncommitted_now(project.work)}


def _pinned(project: Project, written: list[Event]) -> list[Event]:
    if written and isinstance(written[0], Entry):
        pin(project.checkout, written[0])
    return written
