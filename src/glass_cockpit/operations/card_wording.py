"""How cards and decisions read."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from glass_cockpit.base.clock import ago
from glass_cockpit.base.text import Line, Styled, shorten, some
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.wording import status_word
lazy from glass_cockpit.project.cards import Card

_INDENT = " " * 12


def card_line(card: Card) -> Line:
    return f"{card.id}  ", status_word(card.status, 12), "  ", shorten(card.title, 200)


def card_lines(card: Card) -> Iterator[Line]:
    yield f"{card.id}  ", status_word(card.status, 12), "  ", card.title
    for name, value in card.fields.items():
        if name == "verdict" and value == card.status:
            continue
        # "Not verified" is worth saying only of a task that names runs, or says that it is done.
        if value or (name == "verified" and (card.fields["runs"] or card.status == "done")):
            first, *rest = _said(value).splitlines() or [""]
            yield _INDENT, Styled(f"{name.replace('_', ' ')}: ", "quiet"), first
            yield from (f"{_INDENT}  {line}" for line in rest)


def _said(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case {"run": run, "status": status, "reasons": reasons}:
            return f"{run} {status}" + (f" ({some(reasons, 2)})" if reasons else "")
        case {"meta": _}:
            return json.dumps(value, ensure_ascii=False)
        case dict():
            return ", ".join(f"{key} {_said(item)}" for key, item in value.items() if item)
        case list():
            return ", ".join(map(_said, value))
    return str(value)


def card_reply(card: Card) -> Reply:
    return Reply(card.as_json(), list(card_lines(card)))


def cards_reply(key: str, found: Sequence[Card], if_none: str) -> Reply:
    lines = [line for card in found for line in card_lines(card)]
    return Reply({key: [card.as_json() for card in found]}, lines or [if_none])


def decision_lines(decision: dict[str, Any]) -> Iterator[Line]:
    """From `decision_json`."""
    yield f"{decision['id']}  ", status_word(decision["status"], 12), "  ", decision["question"]
    about = [f"asked by {decision['asked_by']} {ago(decision['age_seconds'])}"]
    about += [f"in {decision['worktree']}"] if decision.get("worktree") else []
    about += [f"blocks {decision['task']}"] if decision["task"] and decision["status"] == "open" else []
    if decision.get("reported") is not None:
        author = f" by {decision['changed_by']}" if decision["changed_by"] else ""
        about.append(f"the change{author} {'was reported' if decision['reported'] else 'is unreported'}")
    details = ["; ".join(about), *decision["reason"].splitlines()]
    details += [f"grounds: {some(decision['grounds'], 8)}"] if decision["grounds"] else []
    details += [f"{field}: {' → '.join(f'{v:g}' for v in values)}" for field, values in decision["values"].items()]
    if answer := decision["answer"]:
        details.append(
            f"answer: {answer['option']}. {answer['text']}" + (f" ({answer['comment']})" if answer["comment"] else "")
        )
    elif decision["status"] == "open":
        marks = {decision["recommendation"]: "  (recommended)"}
        details += [f"{n}. {option}{marks.get(n, '')}" for n, option in enumerate(decision["options"], 1)]
        details.append(f"A person answers: cockpit answer {decision['id']} N")
    details += filter(None, [decision["next"] and f"next: {decision['next']}", decision["note"]])
    yield from ((_INDENT, detail) for detail in details)
