"""`cockpit restore`."""

import os
import shlex
from typing import Annotated

from glass_cockpit.base.text import Line
from glass_cockpit.changes.events import Aliases
from glass_cockpit.evidence.events import FileRestored
from glass_cockpit.evidence.restoring import Restoration, carry_out, plan_restore
from glass_cockpit.log.event import Event
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import claim_counts, counts_line
from glass_cockpit.project.gate import report_own, write
from glass_cockpit.project.view import Project


def restore(
    project: Project,
    file: Annotated[str, Doc("The file to put back.")],
    *,
    run: Annotated[str | None, Doc("The run whose version is wanted. By default, the cited one.", "ID")] = None,
) -> Reply:
    """Put back the content of a file that the cited run used.

    The content comes from a local snapshot or from git. What is there now is saved first.
    """
    plans: list[Restoration] = []
    saved: list[str | None] = [None]

    def decide() -> list[Event]:
        plans.append(plan := plan_restore(project.ledger, file, run))
        name = Aliases(project.log.index, project.redact).to_log(plan.version.path)
        return [] if plan.content is None else [FileRestored(name, plan.version.run.run)]

    def act() -> None:
        if (content := plans[-1].content) is not None:
            saved.append(carry_out(project.ledger, plans[-1].version.path, content))

    changed = bool(write(project, "restore", decide, act))
    name, source = plans[-1].version.path, plans[-1].version.run.run
    if changed:
        report_own(project, "restore", f"restored it as in {source}", [name])
    lines: list[Line] = [f"Restored {name} as in {source}." if changed else f"{name} is already as in {source}."]
    undo = saved[-1] and shlex.join(["cp", os.path.relpath(saved[-1]), os.path.relpath(project.checkout.path(name))])
    lines += [f"What was there is saved. To get it back: {undo}"] if undo else []
    lines += [("Claims: ", *counts)] if (counts := counts_line(claim_counts(project.verdicts(hurried=True)))) else []
    return Reply({"path": name, "run": source, "changed": changed, "saved": saved[-1], "undo": undo}, lines)
