"""`cockpit hypothesis`."""

from collections.abc import Sequence
from typing import Annotated

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import new_id
from glass_cockpit.log.event import Event
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.records import Subject
from glass_cockpit.project.cards import claim_statuses
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import HypothesisStatus, HypothesisUpdated
from glass_cockpit.research.hypotheses import hypothesis_from, require_backed
from glass_cockpit.research.lookup import find_id


def hypothesis(
    project: Project,
    label: Annotated[str | None, Doc("What might be true.")] = None,
    *,
    id: Annotated[str | None, Doc("The hypothesis to update.")] = None,
    status: Annotated[HypothesisStatus | None, Doc("A verdict needs a valid claim in its direction.")] = None,
    for_: Annotated[Sequence[str], Doc("A claim that supports it.", "CLAIM")] = (),
    against: Annotated[Sequence[str], Doc("A claim that speaks against it.", "CLAIM")] = (),
) -> Reply:
    """Add a hypothesis, give it claims or a verdict, or list them.

    A verdict shows as pending while no claim in its direction is valid.
    """
    subject = Subject(project, "hypothesis", "hypotheses", id, label)

    def decide() -> list[Event]:
        index, name, text = project.log.index, subject.existing() or new_id("H"), subject.checked_title()
        sides = [[find_id(index, "claim", typed) for typed in side] for side in (for_, against)]
        if both := {*sides[0]} & {*sides[1]}:
            message = f"{both.pop()} cannot be both for and against. Nothing was saved."
            raise Refused("claim-on-both-sides", message, "Name it once.")
        earlier = index.keyed(HypothesisUpdated, f"hypothesis {name}")
        # A verdict was about the old words.
        is_reworded = earlier and text not in (None, hypothesis_from(earlier, {}).label)
        update = HypothesisUpdated(name, text, status or ("open" if is_reworded else None), sides[0], sides[1])
        if status:
            require_backed(hypothesis_from([*earlier, update], claim_statuses(project)))
        return [update]

    return subject.reply(decide, given=[status, for_ or None, against or None])
