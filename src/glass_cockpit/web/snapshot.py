"""Everything that the board shows at one moment, and what differs between two of them."""

import os
from typing import Any, NamedTuple

from glass_cockpit.project.cards import cards
from glass_cockpit.project.chains import Chains, Recorded
from glass_cockpit.project.research import with_flags
from glass_cockpit.project.view import Project
from glass_cockpit.web.canvas import RECORD_KINDS, Card, canvas_cards
from glass_cockpit.web.panel import Look, panel_parts, waiting_decisions

_MOST_KNOWN_RUNS = 20_000


class Snapshot(NamedTuple):
    version: str
    cards: dict[str, Card]
    parts: dict[str, str]
    facts: dict[str, Any]
    """Small, so always sent whole."""

    def since(self, old: Snapshot | None) -> dict[str, Any]:
        """For a page that has `old`."""
        cards, parts = (old.cards, old.parts) if old else ({}, {})
        return {
            "version": self.version,
            "whole": not old,
            "cards": [card for name, card in self.cards.items() if cards.get(name) != card],
            "gone": list(cards.keys() - self.cards.keys()),
            "parts": {name: html for name, html in self.parts.items() if parts.get(name) != html},
            "facts": self.facts,
        }


def take_snapshot(project: Project, known: dict[str, Recorded], **facts: Any) -> Snapshot:
    if len(known) > _MOST_KNOWN_RUNS:
        known.clear()
    with project.hasher.hurrying(True):
        verdicts = [v for v in with_flags(project, project.verdicts()) if v.status != "retired"]
        records = cards(project, RECORD_KINDS)
        drawn = (
            canvas_cards(project, verdicts, Chains(project.ledger, verdicts, known), records) if project.has_log else {}
        )
        parts = panel_parts(Look(project, verdicts, records, waiting_decisions(project)))
    return Snapshot(os.urandom(8).hex(), drawn, parts, facts)
