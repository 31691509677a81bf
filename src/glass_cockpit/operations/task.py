"""`cockpit task`."""

from collections.abc import Sequence
from typing import Annotated

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import new_id
from glass_cockpit.log.event import Event
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.records import Subject
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import TaskStatus, TaskUpdated
from glass_cockpit.research.plan import current_plan, find_stage
from glass_cockpit.research.tasks import require_sound


def task(
    project: Project,
    title: Annotated[str | None, Doc("What is to be done.")] = None,
    *,
    id: Annotated[str | None, Doc("The task to update.")] = None,
    status: Annotated[TaskStatus | None, Doc("A new task is doing.")] = None,
    stage: Annotated[str | None, Doc("By default, the active one.")] = None,
    progress: Annotated[int | None, Doc("From 0 to 100.", "PERCENT")] = None,
    summary: Annotated[str | None, Doc("What was done so far.", "TEXT")] = None,
    why: Annotated[str | None, Doc("Why it was done that way.", "TEXT")] = None,
    next: Annotated[str | None, Doc("What comes next.", "TEXT")] = None,
    runs: Annotated[Sequence[str], Doc("The runs that verify it, in place of any earlier.", "RUN", flag="run")] = (),
) -> Reply:
    """Add a task, update one, or list them.

    A task shows as verified only while its runs are fresh, and cannot be done while a decision blocks it.
    """
    subject = Subject(project, "task", "tasks", id, title)

    def decide() -> list[Event]:
        if progress is not None and not 0 <= progress <= 100:
            raise Refused("progress-invalid", f"Progress cannot be {progress}. Nothing was saved.", "Give 0 to 100.")
        stages = current_plan(project.log.index)[1]
        active = [] if subject.typed_id else [found for found in stages if found.status == "active"]
        update = TaskUpdated(
            subject.existing() or new_id("T"),
            title=subject.checked_title(),
            stage=find_stage(stages, stage).stage.id if stage is not None else active[0].stage.id if active else None,
            status=status,
            progress=100 if status == "done" and progress is None else progress,
            text=project.optional_text(summary, "The summary"),
            why=project.optional_text(why, "--why"),
            next=project.optional_text(next, "--next"),
            runs=[project.ledger.history.find_run(run).run for run in runs] or None,
        )
        require_sound(project.ledger, update)
        return [update]

    return subject.reply(decide, given=[status, stage, progress, summary, why, next, runs or None])
