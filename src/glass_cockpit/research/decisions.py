"""Decisions: asked by an agent or by Cockpit, answered by a person, and then carried out."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from glass_cockpit.log.index import Index
from glass_cockpit.research.events import DecisionAnswered, DecisionAsked, DecisionClosed, DecisionEvent


class Decision(NamedTuple):
    asked: DecisionAsked
    first: DecisionAsked
    """The asking that gives its age, and whose log it belongs in."""
    answer: DecisionAnswered | None = None
    closed: DecisionClosed | None = None

    @property
    def id(self) -> str:
        return self.asked.decision

    @property
    def status(self) -> Literal["open", "answered", "done"]:
        return "done" if self.closed else "answered" if self.answer else "open"

    @property
    def chosen(self) -> str:
        return self.asked.options[self.answer.choice - 1] if self.answer else ""


def reduce_decisions(events: Iterable[DecisionEvent], known: Iterable[Decision] = ()) -> list[Decision]:
    found = {decision.id: decision for decision in known}
    for event in events:
        decision = found.get(event.decision)
        if isinstance(event, DecisionAsked):
            found[event.decision] = decision._replace(asked=event) if decision else Decision(event, event)
        elif decision and isinstance(event, DecisionAnswered) and event.choice <= len(decision.asked.options):
            found[event.decision] = decision._replace(answer=event)
        elif decision and isinstance(event, DecisionClosed):
            found[event.decision] = decision._replace(closed=event)
    return list(found.values())


def logged_decisions(index: Index, ids: Iterable[str]) -> list[Decision]:
    """Oldest first."""
    found = reduce_decisions(event for name in ids for event in index.keyed(DecisionEvent, f"decision {name}"))
    return sorted(found, key=lambda decision: decision.first.order)


def unfinished(index: Index) -> list[Decision]:
    return logged_decisions(index, {*index.names("asked")} - {*index.names("closed")})


def blocking(index: Index, task: str) -> list[str]:
    ids = [asked.decision for asked in index.keyed(DecisionAsked, f"decisions question {task}")]
    return [decision.id for decision in logged_decisions(index, ids) if decision.status == "open"]
