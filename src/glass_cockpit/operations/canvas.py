"""`cockpit canvas`, `canvas read` and `canvas search`."""

import json
from collections.abc import Sequence
from typing import Annotated, Literal

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.limits import require_text
from glass_cockpit.base.text import Line
from glass_cockpit.operations.card_wording import card_line, card_lines
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.cards import KINDS, Card, card_or_file, cards, find_card, links
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import CardMoved
lazy from glass_cockpit.operations.why import why

Kind = Literal["stage", "task", "hypothesis", "premise", "decision", "claim", "note", "diagram", "run"]


def list_cards(project: Project, *, kind: Annotated[Kind | None, Doc("By default, all but runs.")] = None) -> Reply:
    """List the cards of the canvas: the research record, claims, notes and diagrams."""
    project.require_project()
    found = cards(project, [kind] if kind else [name for name in KINDS if name != "run"])
    return _listing(found, "No such cards yet.")


def read(project: Project, id: Annotated[str, Doc("Any card's id, or a file.")]) -> Reply:
    """Show one card whole, with its links."""
    project.require_project()
    name = card_or_file(project, id)
    reply = _whole(project, name)
    linked = [link for link in (links(project) if project.has_log else ()) if name in (link.source, link.target)]
    ends = [{"from": link.source, "to": link.target, "label": link.label} for link in linked]
    moved = project.log.index.latest(CardMoved, f"position {name}")
    data = reply.data | {"links": ends, "position": moved and {"x": moved.x, "y": moved.y}}
    return Reply(data, [*reply.lines, *(f"link: {link.summary()}" for link in linked)])


def _whole(project: Project, name: str) -> Reply:
    """Claims, runs and files have their chains."""
    if project.ledger.disk.file(name) or name[:2] in ("C-", "R-"):
        try:
            return why(project, name)
        except Refused:
            return Reply({"path": name}, [f"{name}: no recorded run used or wrote it."])
    card = find_card(project, name)
    return Reply(card.as_json(), list(card_lines(card)))


def search(project: Project, query: Annotated[str, Doc("Words that a card must all hold, in any case.")]) -> Reply:
    """Find cards by their text."""
    project.require_project()
    words = require_text(query, "The query").casefold().split()
    texts = (
        (card, json.dumps([*card[:4], *card.fields.values()], ensure_ascii=False).casefold()) for card in cards(project)
    )
    return _listing([card for card, text in texts if all(word in text for word in words)], "No card holds those words.")


def _listing(found: Sequence[Card], if_none: str) -> Reply:
    lines: list[Line] = [(f"{card.kind:<11}", *card_line(card)) for card in found]
    return Reply({"cards": [card.as_json() for card in found]}, lines or [if_none])
