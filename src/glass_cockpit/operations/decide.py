"""`cockpit decide`, `decisions` and `answer`."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import new_id
from glass_cockpit.log.event import Event
from glass_cockpit.operations.card_wording import decision_lines
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.cards import find_card
from glass_cockpit.project.deciding import (
    current_decisions,
    decision_json,
    decisions_everywhere,
    find_decision,
    next_step,
)
from glass_cockpit.project.gate import write
from glass_cockpit.project.view import Project
from glass_cockpit.project.waiting import wait_until
from glass_cockpit.research.decisions import Decision
from glass_cockpit.research.events import DecisionAnswered, DecisionAsked, DecisionClosed
from glass_cockpit.research.incidents import as_answered
from glass_cockpit.research.lookup import find_id

Wait = Annotated[float | None, Doc("Wait this long for an answer.", "SECONDS")]
_MOST_DONE = 5


def decide(
    project: Project,
    question: Annotated[str, Doc("What the person should decide.")],
    *,
    options: Annotated[Sequence[str], Doc("Two to five.", "TEXT", flag="option")],
    recommend: Annotated[int | None, Doc("The option that you would choose, counted from 1.", "N")] = None,
    reason: Annotated[str, Doc("Why.", "TEXT")] = "",
    grounds: Annotated[Sequence[str], Doc("A claim, run or file to look at.", "ID", flag="ground")] = (),
    task: Annotated[str | None, Doc("The task that it blocks.", "ID")] = None,
    wait: Wait = None,
) -> Reply:
    """Ask the person to decide. Only a person can answer."""

    def ask() -> list[Event]:
        choices = [project.text(option, "An option") for option in options]
        if not 2 <= len(choices) <= 5 or len({choice.casefold() for choice in choices}) < len(choices):
            message = "A decision needs two to five different options. Nothing was saved."
            raise Refused("options-invalid", message, "Give --option TEXT for each.")
        if recommend is not None:
            _require_option(recommend, choices)
        asked = DecisionAsked(
            new_id("D"),
            project.text(question, "The question"),
            choices,
            recommendation=recommend or 0,
            reason=project.optional_text(reason, "The reason"),
            grounds=[_ground(project, ground) for ground in grounds],
            task="" if task is None else find_id(project.log.index, "task", task),
        )
        return [asked]

    (asked,) = write(project, "decide", ask)
    assert isinstance(asked, DecisionAsked)
    _wait_for_answer(project, {asked.decision}, wait)
    return _one(project, asked.decision)


def decisions(
    project: Project,
    id: Annotated[str | None, Doc("Show this one alone.")] = None,
    *,
    wait: Wait = None,
    done: Annotated[bool, Doc("Say that the answer to ID has been carried out.")] = False,
    note: Annotated[str, Doc("With --done: what was done.", "TEXT")] = "",
) -> Reply:
    """List the decisions, those of linked worktrees too; wait for an answer; or mark one done."""
    project.require_project()
    if done:
        return _mark_done(project, id or "", note)
    if id is not None:
        decision, home = find_decision(project, id)
        _wait_for_answer(home, {decision.id}, wait)
        return _listed(project, [(_in_log(home, decision.id), home)])
    waiting = current_decisions(project)
    # Unless told to, wait only for one's own questions, and not while an answer is there to carry out.
    if wait is None and any(decision.status == "answered" for decision in waiting):
        waiting = []
    _wait_for_answer(project, {d.id for d in waiting if wait is not None or d.asked.actor == project.actor.name}, wait)
    return _listed(project, decisions_everywhere(project, finished_too=True))


def answer(
    project: Project,
    id: Annotated[str, Doc("The decision.")],
    option: Annotated[int, Doc("The option's number, counted from 1.", "N")],
    *,
    comment: Annotated[str, Doc("Anything that the agent should know.", "TEXT")] = "",
) -> Reply:
    """Answer a decision, as a person. Until it is done, a later answer replaces an earlier one."""
    project.require_project()
    decision, home = find_decision(project, id)

    def give() -> list[Event]:
        project.actor.require_person("answer a decision", f"cockpit answer {decision.id} N")
        if (now := _in_log(home, decision.id)).status == "done":
            raise Refused("decision-done", f"{now.id} is done. Nothing was changed.", "cockpit decisions")
        _require_option(option, now.asked.options)
        about = as_answered(home.ledger, now.asked.path) if now.asked.kind == "broken" else ("", "")
        return [DecisionAnswered(now.id, option, project.optional_text(comment, "The comment"), *about)]

    write(home, "answer", give)
    return _one(home, decision.id)


def _mark_done(project: Project, typed: str, note: str) -> Reply:
    decision, home = find_decision(project, typed)

    def close() -> list[Event]:
        if (now := _in_log(home, decision.id)).status == "open":
            message = f"{now.id} has no answer yet, and only a person can give one. Nothing was changed."
            raise Refused("decision-open", message, f"cockpit decisions {now.id} --wait 40")
        if now.asked.kind == "broken" and now.status != "done":
            message = f"{now.id} is done when its claims recover or are retired. Nothing was changed."
            raise Refused("claims-still-broken", message, next_step(home, now))
        return [] if now.closed else [DecisionClosed(now.id, project.optional_text(note, "The note"))]

    write(home, "decisions", close)
    return _one(home, decision.id)


def _ground(project: Project, typed: str) -> str:
    """Words will do, but what looks like an id must be one."""
    return find_card(project, typed).id if re.fullmatch(r"[CRSTHPDNG]-\w+", typed) else project.text(typed, "A ground")


def _require_option(number: int, options: Sequence[str]) -> None:
    if not 1 <= number <= len(options):
        fix = "Choose one: " + "; ".join(f"{place}. {option}" for place, option in enumerate(options, 1))
        raise Refused("option-invalid", f"There is no option {number}. Nothing was saved.", fix)


def _wait_for_answer(project: Project, ids: set[str], seconds: float | None) -> None:
    def still_open() -> set[str]:
        return {decision.id for decision in current_decisions(project) if decision.status == "open"} & ids

    if waiting := still_open() if ids else set():
        wait_until(project, lambda: still_open() != waiting, seconds)


def _in_log(home: Project, decision_id: str) -> Decision:
    for decision in current_decisions(home, finished_too=True):
        if decision.id == decision_id:
            return decision
    raise Refused("decision-not-found", f"{decision_id} is gone: its claims recovered.", "cockpit decisions")


def _one(home: Project, decision_id: str) -> Reply:
    data = decision_json(home, _in_log(home, decision_id))
    return Reply(data, list(decision_lines(data)))


def _listed(project: Project, found: list[tuple[Decision, Project]]) -> Reply:
    """Open ones first, and the newest of those that are done."""
    described: list[dict[str, Any]] = [
        decision_json(home, decision) | {"worktree": None if home is project else home.checkout.root}
        for decision, home in found
    ]
    by_status = {status: [d for d in described if d["status"] == status] for status in ("open", "answered", "done")}
    shown = [*by_status["open"], *by_status["answered"], *by_status["done"][::-1][:_MOST_DONE]]
    lines = [line for decision in shown for line in decision_lines(decision)]
    return Reply({"decisions": [d for listed in by_status.values() for d in listed]}, lines or ["No decisions."])
