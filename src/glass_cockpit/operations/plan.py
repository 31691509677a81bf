"""`cockpit plan` and `stage`."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import Styled
from glass_cockpit.log.event import Event
from glass_cockpit.operations.card_wording import cards_reply
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.cards import cards
from glass_cockpit.project.gate import write
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import Stage, StageNeed, StageStatus
from glass_cockpit.research.plan import current_plan, move_stage, replan

_STAGE_HELP = "A title, or {title: T, deliverable: T, needs: [run, claim, report, decision, task], sign_off: true}."


class WantedStage(Struct, forbid_unknown_fields=True, frozen=True):
    title: str
    deliverable: str = ""
    needs: tuple[StageNeed, ...] = ()
    sign_off: bool = False
    id: str = ""


def plan(
    project: Project,
    title: Annotated[str | None, Doc("What the work is for.")] = None,
    *,
    stages: Annotated[Sequence[WantedStage], Doc(_STAGE_HELP, "STAGE", flag="stage")] = (),
) -> Reply:
    """Show the plan, or set its stages.

    Give every stage each time. One with the title or id of an earlier stage keeps its progress and its sign-off.
    """
    project.require_project()

    def decide() -> list[Event]:
        old_title, before = current_plan(project.log.index)
        if not (wanted := [_checked(project, stage) for stage in stages] or [progress.stage for progress in before]):
            raise Refused("plan-empty", "A plan needs a stage. Nothing was saved.", "Add --stage TITLE for each.")
        return replan(
            project.log.index, project.actor, project.text(title, "The title") if title else old_title, wanted
        )

    if title is not None or stages:
        write(project, "plan", decide)
    return _shown(project)


def stage(
    project: Project,
    stage: Annotated[str, Doc("Its title, number or id.")],
    status: Annotated[StageStatus, Doc("Closing one opens the next.")] = "done",
) -> Reply:
    """Close a stage, or open it.

    It closes only once its needs were met while it was open, and a sign-off stage only by a person.
    """
    write(project, "stage", lambda: move_stage(project.ledger.history, project.actor, stage, status))
    return _shown(project)


def _checked(project: Project, wanted: WantedStage) -> Stage:
    deliverable = project.optional_text(wanted.deliverable, "A deliverable")
    needs = list(dict.fromkeys(wanted.needs))
    return Stage(wanted.id, project.text(wanted.title, "A stage's title"), deliverable, needs, wanted.sign_off)


def _shown(project: Project) -> Reply:
    title = current_plan(project.log.index)[0] if project.has_log else ""
    stages = cards_reply("stages", cards(project, ["stage"]), "No plan yet: cockpit plan TITLE --stage A --stage B")
    return Reply({"title": title, **stages.data}, [*([Styled(title, "title")] if title else []), *stages.lines])
