"""`cockpit report`."""

from collections.abc import Sequence
from typing import Annotated

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import Line, count, some
from glass_cockpit.changes.events import ChangesReported
from glass_cockpit.log.event import Event
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.review_wording import serious_lines
from glass_cockpit.project.deciding import current_decisions
from glass_cockpit.project.gate import write
from glass_cockpit.project.reporting import changed_files, report_events, unreported
from glass_cockpit.project.reviewing import note_findings
from glass_cockpit.project.view import Project
from glass_cockpit.research.lookup import find_id


def report(
    project: Project,
    summary: Annotated[str, Doc("What changed.")],
    files: Annotated[Sequence[str], Doc("By default, all that are unreported.", "FILE")] = (),
    *,
    why: Annotated[str, Doc("The reason.", "TEXT")] = "",
    task: Annotated[str | None, Doc("The task that it belongs to.", "ID")] = None,
) -> Reply:
    """Say what you changed. A further edit needs a further report.

    Unreported changes block an agent's commit and the end of its turn.
    """

    def decide() -> list[Event]:
        text, reason = project.text(summary, "The summary"), project.optional_text(why, "--why")
        if not project.work:
            raise Refused("no-git", "Without git, nothing says what changed. Nothing was saved.", "git init")
        paths = sorted({path for typed in files for path in changed_files(project, typed)}) if files else None
        return report_events(
            project, text, paths, reason, "" if task is None else find_id(project.log.index, "task", task)
        )

    events = [event for event in write(project, "report", decide) if isinstance(event, ChangesReported)]
    paths, left = [edit.path for event in events for edit in event.edits], unreported(project)
    lines: list[Line] = [
        f"Reported {count(len(paths), 'file')}: {some(paths, 10)}" if paths else "Nothing is unreported."
    ]
    lines += [f"Still unreported: {some(left, 10)}"] if left else []
    raised = [d for d in current_decisions(project) if d.status == "open" and d.asked.path in paths]
    lines += [f"{d.id} waits for the person: {d.asked.question}" for d in raised if d.asked.kind == "broken"][:10]
    lines += [f"Review, {line}" for line in serious_lines([f for f in note_findings(project) if f.path in paths])]
    return Reply({"reported": paths, "unreported": left}, lines)
