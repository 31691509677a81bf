"""Tasks, and whether the runs that verify them still hold."""

from collections.abc import Sequence
from typing import NamedTuple

from glass_cockpit.base.errors import Refused
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.proof import Standing, objections, standing
from glass_cockpit.log.index import Index
from glass_cockpit.research.decisions import blocking
from glass_cockpit.research.events import TaskStatus, TaskUpdated
from glass_cockpit.research.lookup import histories, merged


class Task(NamedTuple):
    fields: TaskUpdated
    runs: list[Standing]
    blocked_by: list[str]

    @property
    def status(self) -> TaskStatus:
        return "blocked" if self.blocked_by else self.fields.status or "doing"

    @property
    def verified(self) -> bool:
        return bool(self.runs) and all(run.status == "valid" for run in self.runs)


def task_from(ledger: Ledger, updates: Sequence[TaskUpdated]) -> Task:
    fields = merged(updates)
    return Task(
        fields, [standing(ledger, run) for run in fields.runs or ()], blocking(ledger.history.index, fields.task)
    )


def unfinished_tasks(index: Index) -> list[TaskUpdated]:
    return [task for task in map(merged, histories(index, "task", TaskUpdated)) if task.status != "done"]


def require_sound(ledger: Ledger, update: TaskUpdated) -> None:
    if update.status == "done" and (waiting := blocking(ledger.history.index, update.task)):
        message = f"{update.task} cannot be done while {waiting[0]} waits for an answer. Nothing was changed."
        raise Refused("task-blocked", message, f"Wait for the person: cockpit decisions {waiting[0]} --wait 40")
    for run in map(ledger.history.find_run, update.runs or ()):
        if reasons := objections(ledger, run):
            message = f"{run.run} verifies nothing: {reasons[0]}. Nothing was changed."
            raise Refused("run-not-proof", message, "Record a run that passes, and name that: cockpit run -- COMMAND")
