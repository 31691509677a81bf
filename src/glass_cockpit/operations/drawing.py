"""`cockpit canvas note`, `link`, `diagram`, `move` and `remove`."""

import math
import os
import re
from typing import Annotated, Any

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import new_id
from glass_cockpit.base.limits import NESTING, require_text
from glass_cockpit.evidence.secret_names import require_no_secret
from glass_cockpit.log.event import Event
from glass_cockpit.operations.card_wording import card_line
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.cards import card_or_file, find_card
from glass_cockpit.project.gate import Decide, write
from glass_cockpit.project.view import Project
from glass_cockpit.research.diagrams import diagram_problems
from glass_cockpit.research.events import CardMoved, CardRemoved, CardsLinked, DiagramDrawn, NoteKind, NoteWritten

CardId = Annotated[str, Doc("A card's id, or a file.", "CARD")]
_DIAGRAM_HELP = "md² JSON, or a file that holds it: meta, nodes, edges and groups."


def note(
    project: Project,
    title: Annotated[str, Doc("Its heading.")],
    text: Annotated[str, Doc("Markdown. A table is a Markdown table.")] = "",
    *,
    kind: Annotated[NoteKind, Doc("By default, note.")] = "note",
    url: Annotated[str, Doc("Where a paper or web page is.")] = "",
    id: Annotated[str | None, Doc("The note to replace.")] = None,
) -> Reply:
    """Put a note on the canvas. It is never evidence: claims, runs and decisions have their own commands."""

    def decide() -> list[Event]:
        address = project.optional_text(url, "The address")
        if address and not re.fullmatch(r"https?://\S+", address):
            raise Refused("url-invalid", f"{url!r} is not a web address. Nothing was saved.", "Start it with https://")
        name = new_id("N") if id is None else find_card(project, id, ["note"]).id
        return [
            NoteWritten(name, kind, project.text(title, "The title"), project.optional_text(text, "The text"), address)
        ]

    return _drawn(project, "note", decide)


def link(
    project: Project,
    from_: CardId,
    to: CardId,
    label: Annotated[str, Doc("What the link means.")] = "",
    *,
    remove: Annotated[bool, Doc("Take the link away.")] = False,
) -> Reply:
    """Link two cards. A link is a remark, and changes no verdict."""

    def decide() -> list[Event]:
        if (source := _card(project, from_)) == (target := _card(project, to)):
            raise Refused("link-to-itself", f"Both ends are {source}. Nothing was saved.", "Name two cards.")
        return [CardsLinked(source, target, project.optional_text(label, "The label"), remove)]

    (event,) = write(project, "canvas link", decide)
    assert isinstance(event, CardsLinked)
    return Reply({"from": event.source, "to": event.target, "label": event.label, "removed": remove}, [event.summary()])


def diagram(
    project: Project,
    diagram: Annotated[dict[str, Any], Doc(_DIAGRAM_HELP)],
    *,
    paths: Annotated[dict[str, str] | None, Doc("Maps node ids to files or folders.", "JSON")] = None,
    id: Annotated[str | None, Doc("The diagram to replace.")] = None,
) -> Reply:
    """Put a diagram on the canvas. A refusal lists every problem."""

    def decide() -> list[Event]:
        document, found = (
            _redacted(project, diagram, 0),
            {node: _inside(project, path) for node, path in (paths or {}).items()},
        )
        problems = diagram_problems(document, found)
        problems += [
            f"paths: {path!r} is not in the project" for node, path in (paths or {}).items() if not found[node]
        ]
        if problems:
            message = f"The diagram was not saved: {'; '.join(problems)}."
            raise Refused("diagram-invalid", message, "Correct each of these, and send the whole diagram again.")
        return [DiagramDrawn(new_id("G") if id is None else find_card(project, id, ["diagram"]).id, document, found)]

    return _drawn(project, "diagram", decide)


def move(
    project: Project,
    card: CardId,
    x: Annotated[float, Doc("From the left.")],
    y: Annotated[float, Doc("From the top.")],
) -> Reply:
    """Give a card a place of its own on the board."""

    def decide() -> list[Event]:
        if not math.isfinite(x + y):
            raise Refused("position-invalid", f"({x}, {y}) is nowhere. Nothing was saved.", "Give two numbers.")
        return [CardMoved(_card(project, card), x, y)]

    (event,) = write(project, "canvas move", decide)
    return Reply({"card": event.summary(), "x": x, "y": y}, [f"{event.summary()} is at ({x:g}, {y:g})."])


def remove(project: Project, id: Annotated[str, Doc("A note or a diagram.")]) -> Reply:
    """Take a note or a diagram off the canvas. It stays in the history."""
    (event,) = write(project, "canvas remove", lambda: [CardRemoved(find_card(project, id, ["note", "diagram"]).id)])
    return Reply({"removed": event.summary()}, [f"Removed {event.summary()}."])


def _drawn(project: Project, kind: str, decide: Decide) -> Reply:
    card = find_card(project, getattr(write(project, f"canvas {kind}", decide)[0], kind), [kind])
    return Reply(card.as_json(), [card_line(card)])


def _card(project: Project, typed: str) -> str:
    return require_no_secret(card_or_file(project, typed), project.redact)


def _inside(project: Project, typed: str) -> str:
    checkout = project.checkout
    places = ((name, checkout.path(name)) for name in checkout.names_for(typed))
    found = (name for name, path in places if checkout.contains(path) and os.path.exists(path))
    return require_no_secret(next(found, ""), project.redact)


def _redacted(project: Project, value: Any, depth: int) -> Any:
    if depth > NESTING:
        raise Refused("diagram-invalid", f"The diagram nests over {NESTING} deep. Nothing was saved.", "Flatten it.")
    if isinstance(value, dict):
        return {project.redact(key): _redacted(project, item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(project, item, depth + 1) for item in value]
    return (
        project.redact(require_text(value, "A diagram's text")) if isinstance(value, str) and value.strip() else value
    )
