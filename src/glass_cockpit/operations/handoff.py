"""`cockpit start`, `checkpoint` and `finish`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Any

from glass_cockpit.base.text import Line, some
from glass_cockpit.handoff.events import Checkpointed
from glass_cockpit.handoff.views import describe
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.fleet_option import Folder, Slug
from glass_cockpit.operations.resume import attempt_json, resume
from glass_cockpit.operations.wording import status_word
from glass_cockpit.project.handing_over import Progress, record_checkpoint, rehearse_checkpoint, take_checkout
from glass_cockpit.project.view import Project
lazy from glass_cockpit.operations.fleet_handoff import FleetHandoff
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
    if project_ is not None:
        return FleetHandoff(project, project_, fleet).start(summary, takeover)
    take_checkout(project, summary, takeover)
    return resume(project)


def _checkpoint_operation(name: str, description: str) -> Callable[..., Reply]:
    """`checkpoint` and `finish` take the same options."""

    def operation(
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
        record = partial(_record, Progress(name, done, next, verified, attempted, blockers, state), verify)
        if project_ is None:
            return record(project)
        return FleetHandoff(project, project_, fleet).write(record, runs=bool(verify))

    operation.__doc__ = description
    return operation


checkpoint = _checkpoint_operation(
    "checkpoint",
    """Record, as the owner, what was done, what a run verified, and the one next action.

    --done and --next are needed. It also reports the session's changes.
    """,
)
finish = _checkpoint_operation("finish", "Record a last checkpoint, and release the checkout.")


def _record(progress: Progress, commands: Sequence[str], project: Project) -> Reply:
    if commands:
        rehearse_checkpoint(project, progress, commands)
    runs = [*progress.runs, *(record_line(project, command) for command in commands)]
    return _reply(*record_checkpoint(project, progress._replace(runs=runs)))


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
