"""The plan and its stages."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from glass_cockpit.base.actor import PERSON, Actor
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import id_prefix, new_id, only_match
from glass_cockpit.changes.events import ChangesReported
from glass_cockpit.evidence.events import ClaimMade, RunFinished
from glass_cockpit.evidence.history import History
from glass_cockpit.log.event import Event, type_name
from glass_cockpit.log.index import Index
from glass_cockpit.research.events import (
    DecisionAnswered,
    PlanSet,
    Stage,
    StageMoved,
    StageNeed,
    StageStatus,
    TaskUpdated,
)
from glass_cockpit.research.lookup import merged

_HOW_TO_MEET: dict[StageNeed, str] = {
    "run": "cockpit run -- COMMAND",
    "claim": "cockpit claim TEXT --cite FILE#FIELD",
    "report": "cockpit report SUMMARY",
    "decision": "cockpit decide QUESTION --option A --option B, and wait for the answer",
    "task": "cockpit task --id TASK --status done",
}


class Progress(NamedTuple):
    stage: Stage
    status: StageStatus
    opened: int
    """The clock at which it became active."""
    signed_off: bool


def current_plan(index: Index) -> tuple[str, list[Progress]]:
    plan = index.latest(PlanSet, "plan")
    return (plan.title, [_progress(index, stage) for stage in plan.stages]) if plan else ("", [])


def _progress(index: Index, stage: Stage) -> Progress:
    if not (last := index.latest(StageMoved, f"stage {stage.id}")):
        return Progress(stage, "todo", 0, False)
    signed_off = stage.sign_off and last.status == "done" and last.actor == PERSON
    # A person who asks for a sign-off later gets one, though an agent had closed the stage.
    status = "active" if stage.sign_off and last.status == "done" and not signed_off else last.status
    opened = (move.clock for move in index.newest_keyed(StageMoved, f"stage {stage.id}") if move.status == "active")
    return Progress(stage, status, next(opened, 0), signed_off)


def find_stage(stages: Sequence[Progress], typed: str) -> Progress:
    """By its title, its number or its id."""
    for number, progress in enumerate(stages, 1):
        if typed.strip().casefold() in (progress.stage.title.casefold(), str(number)):
            return progress
    matches = {found.stage.id: found for found in stages if found.stage.id.startswith(id_prefix(typed, "S"))}
    return matches[only_match(typed, matches, "stage", "plan")]


def replan(index: Index, actor: Actor, title: str, wanted: Sequence[Stage]) -> list[Event]:
    """A stage with the title or id of an earlier one keeps its progress. No agent can take a sign-off away."""
    before = current_plan(index)[1]
    stages = [_kept(stage, before, actor) for stage in wanted]
    if len({stage.id for stage in stages}) < len(stages) or len({s.title.casefold() for s in stages}) < len(stages):
        raise Refused("stage-repeated", "Two stages have one title or id. Nothing was saved.", "Name each stage once.")
    kept = {stage.id for stage in stages}
    for old in before:
        if old.stage.sign_off and old.stage.id not in kept and not actor.is_person:
            message = f"Only a person may drop the sign-off stage {old.stage.title!r}. Nothing was saved."
            raise Refused(
                "person-only", message, f"Keep that stage in the plan. To rename it, give its id, {old.stage.id}."
            )
    statuses = {old.stage.id: old.status for old in before}
    return [PlanSet(title, stages), *_open_next({stage.id: statuses.get(stage.id, "todo") for stage in stages})]


def _kept(stage: Stage, before: Sequence[Progress], actor: Actor) -> Stage:
    titled = (old for old in before if old.stage.title.casefold() == stage.title.casefold())
    if not (old := find_stage(before, stage.id) if stage.id else next(titled, None)):
        return Stage(new_id("S"), stage.title, stage.deliverable, stage.needs, stage.sign_off)
    # What was signed off, and what a closed stage needed, are facts about the past.
    if old.signed_off and not actor.is_person:
        return old.stage
    sign_off = stage.sign_off or (old.stage.sign_off and (old.signed_off or not actor.is_person))
    return Stage(
        old.stage.id, stage.title, stage.deliverable, (old.stage if old.status == "done" else stage).needs, sign_off
    )


def _open_next(statuses: dict[str, StageStatus]) -> list[Event]:
    waiting = [stage for stage, status in statuses.items() if status == "todo"]
    return [] if "active" in statuses.values() else [StageMoved(stage, "active") for stage in waiting[:1]]


def move_stage(history: History, actor: Actor, typed: str, status: StageStatus) -> list[Event]:
    stages = current_plan(history.index)[1]
    stage, was, *_ = progress = find_stage(stages, typed)
    if status == was:
        return []
    if progress.signed_off:
        actor.require_person("reopen a stage that was signed off", f"cockpit stage {stage.id} {status}")
    if status != "done":
        return [StageMoved(stage.id, status)]
    if stage.sign_off:
        actor.require_person("sign off a stage", f"cockpit stage {stage.id} done")
    if was == "todo" and stage.needs:
        message = f"{stage.title!r} is not open, so nothing was done in it. Nothing was changed."
        raise Refused("stage-not-open", message, f"cockpit stage {stage.id} active")
    if unmet := unmet_needs(history, progress):
        message = f"{stage.title!r} has had no {' and no '.join(unmet)} since it opened. Nothing was changed."
        raise Refused("stage-needs-unmet", message, _HOW_TO_MEET[unmet[0]])
    return [StageMoved(stage.id, status), *_open_next({p.stage.id: p.status for p in stages} | {stage.id: status})]


def unmet_needs(history: History, progress: Progress) -> list[StageNeed]:
    index, stage = history.index, progress.stage
    if progress.status != "active":
        return list(stage.needs) if progress.status == "todo" else []

    def since_opening[E: Event](kind: type[E]) -> Iterator[E]:
        events = takewhile(lambda event: event.clock > progress.opened, index.newest([type_name(kind)]))
        return (event for event in events if isinstance(event, kind))

    def is_done_here(update: TaskUpdated) -> bool:
        task = merged(index.keyed(TaskUpdated, f"task {update.task}"))
        return update.status == task.status == "done" and task.stage in (None, stage.id)

    is_met: dict[StageNeed, Callable[[], bool]] = {
        "run": lambda: any(run.status == "succeeded" for run in since_opening(RunFinished)),
        "claim": lambda: any((c := history.claim(made.claim)) and not c.retired for made in since_opening(ClaimMade)),
        "report": lambda: any(since_opening(ChangesReported)),
        "decision": lambda: any(since_opening(DecisionAnswered)),
        "task": lambda: any(map(is_done_here, since_opening(TaskUpdated))),
    }
    return [need for need in stage.needs if not is_met[need]()]
