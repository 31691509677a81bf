"""Finding the things of the research record by id, and merging their updates."""

from collections.abc import Sequence

import msgspec

from glass_cockpit.base.ids import id_prefix, only_match
from glass_cockpit.log.event import Event
from glass_cockpit.log.index import Index

LETTERS = {
    "claim": "C",
    "run": "R",
    "stage": "S",
    "task": "T",
    "hypothesis": "H",
    "premise": "P",
    "decision": "D",
    "note": "N",
    "diagram": "G",
}
_LISTINGS = {"claim": "claims", "run": "runs", "stage": "plan", "note": "canvas", "diagram": "canvas"}


def find_id(index: Index, noun: str, typed: str) -> str:
    return only_match(typed, index.names(noun, id_prefix(typed, LETTERS[noun])), noun, _LISTINGS.get(noun, noun))


def histories[E: Event](index: Index, noun: str, kind: type[E]) -> list[list[E]]:
    """Each thing's events, oldest thing first."""
    found = (index.keyed(kind, f"{noun} {name}") for name in index.names(noun))
    return sorted(filter(None, found), key=lambda events: events[0].order)


def merged[E: Event](updates: Sequence[E]) -> E:
    """The last update, with each field that it left alone taken from the latest that set it."""
    fields = [msgspec.structs.asdict(update) for update in updates]
    return msgspec.structs.replace(
        updates[-1], **{name: value for given in fields for name, value in given.items() if value is not None}
    )
