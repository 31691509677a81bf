"""The cards of the canvas, and the edges between them. The page decides where they go."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from glass_cockpit.base.text import count, shorten, some
from glass_cockpit.evidence.change import is_stale
from glass_cockpit.evidence.events import RunStarted
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.project import cards as record
from glass_cockpit.project.chains import Chains, Link
from glass_cockpit.project.replay import Past
from glass_cockpit.project.structure import Structure
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import CardMoved
from glass_cockpit.web.pages import markdown, render
from glass_cockpit.web.pictures import diagram_picture

FILE, FOLDER, OTHER_RUNS = "file:", "folder:", "runs"
RECORD_KINDS = ("stage", "task", "hypothesis", "premise", "note", "diagram")
_MOST_FILES, _MOST_IN_A_LAYER = 20, 3
_TITLE_CHARACTERS = 400


class Card(Struct, omit_defaults=True, gc=False):
    id: str
    kind: str
    title: str
    status: str
    order: int = 0
    detail: str = ""
    edges: dict[str, str] = {}
    """What it rests on, each with `holds`, `broken`, `doubted` or, if it is no evidence, `remark`."""
    layer: str = ""
    html: str = ""
    position: tuple[float, float] | None = None


def canvas_cards(
    project: Project, verdicts: list[Verdict], chains: Chains, records: list[record.Card]
) -> dict[str, Card]:
    files, folded = _file_cards(chains, Structure(project).named_layers)
    found = [
        *(_record_card(project, card, order) for order, card in enumerate(records)),
        *(_claim_card(verdict, chains) for verdict in verdicts),
        *(_run_card(link, folded) for link in chains.runs.values()),
        *files,
        *_other_runs(project, chains),
    ]
    cards = {card.id: card for card in found}
    for link in record.links(project):
        if source := cards.get(link.source) or cards.get(FILE + link.source):
            source.edges.setdefault(link.target if link.target in cards else FILE + link.target, "remark")
    for name in project.log.index.names("position"):
        card, moved = cards.get(name) or cards.get(FILE + name), project.log.index.latest(CardMoved, f"position {name}")
        if card and moved:
            card.position = moved.x, moved.y
    return cards


def layer_of(name: str, named: Mapping[str, str]) -> str:
    """A file's heading on the canvas."""
    folder = "Outside the project" if name.startswith(("/", "~", "../")) else name[: name.rfind("/") + 1]
    return named.get(name, folder)


def _edge(status: str) -> str:
    if status in ("recheck", "contradicted", "stale", "changed"):
        return "broken"
    return "doubted" if status in ("unknown", "accepted") else "holds"


def _claim_card(verdict: Verdict, chains: Chains) -> Card:
    edges = {cited.latest_run: _edge(verdict.status) for cited in verdict.citations}
    detail = shorten(verdict.warnings[0].partition(": ")[0], 200) if verdict.warnings else ""
    if verdict.status in ("recheck", "accepted", "unknown"):
        runs = [run for run in edges if run in chains.runs]
        edges |= {run: "holds" for run in runs if not chains.runs[run].changes}
        # A cited file that was edited by hand breaks the claim, and no run.
        explained = {change.path for run in runs for change in chains.runs[run].changes}
        edges |= {FILE + c.path: _edge(verdict.status) for c in verdict.changes if c.path and c.path not in explained}
    title = shorten(verdict.text, _TITLE_CHARACTERS)
    return Card(verdict.id, "claim", title, verdict.status, verdict.clock, detail, edges)


def _run_card(link: Link, folded: dict[str, str]) -> Card:
    run = link.recorded.run
    edges = {folded.get(name) or FILE + name: "holds" for name in link.recorded.inputs}
    for change in link.changes:
        if name := change.via or change.path:
            edges[FILE + name] = "broken" if change.kind == "changed" else "doubted"
    return Card(run.run, "run", shorten(link.recorded.command, _TITLE_CHARACTERS), link.status, run.clock, edges=edges)


def _file_cards(chains: Chains, named: Mapping[str, str]) -> tuple[list[Card], dict[str, str]]:
    """And the card of each folded file. Among many, a layer's quiet files share one card."""
    kinds = dict.fromkeys([*chains.blamed, *chains.writers], "data")
    for link in chains.runs.values():
        kinds |= link.recorded.inputs
    quiet = {name: layer_of(name, named) for name in kinds.keys() - chains.blamed.keys() - chains.writers.keys()}
    sizes = Counter(quiet.values() if len(quiet) > _MOST_FILES else ())
    crowded = {layer: number for layer, number in sizes.items() if number > _MOST_IN_A_LAYER}
    folded = {name: FOLDER + layer for name, layer in quiet.items() if layer in crowded}
    cards = [
        _file_card(name, kind, layer_of(name, named), chains) for name, kind in kinds.items() if name not in folded
    ]
    cards += [
        Card(FOLDER + layer, "folder", count(n, "file"), "folded", 1, layer=layer) for layer, n in crowded.items()
    ]
    return cards, folded


def _file_card(name: str, kind: str, layer: str, chains: Chains) -> Card:
    title = name.removeprefix(layer) if layer.endswith("/") else name
    card = Card(FILE + name, "file", title if name != "." else "the whole project", kind, layer=layer)
    if writers := {run: chains.runs[run].status for run in chains.writers.get(name, ()) if run in chains.runs}:
        card.edges = {run: _edge(status) for run, status in writers.items()}
        card.status = "stale" if "stale" in writers.values() else "output"
    if changes := chains.blamed.get(name):
        card.status = "changed" if is_stale(changes) else "unknown"
        card.detail = shorten(some(list(dict.fromkeys(change.what for change in changes)), 2), 200)
    return card


def _other_runs(project: Project, chains: Chains) -> Iterator[Card]:
    if (number := project.log.index.total(RunStarted) - len(chains.runs)) > 0:
        hint = "" if chains.runs else "No claim cites a run yet. To state a result: cockpit claim"
        yield Card(OTHER_RUNS, "runs", count(number, "other run" if chains.runs else "run"), "folded", detail=hint)


def _record_card(project: Project, source: record.Card, order: int) -> Card:
    card = Card(source.id, source.kind, shorten(source.title, _TITLE_CHARACTERS), source.status, order)
    # The log does not say whether a task's runs still held.
    fields: dict[str, Any] = source.fields | ({"runs": []} if isinstance(project, Past) else {})
    _DRESSERS[source.kind](card, fields)
    card.detail = shorten(next(iter(fields.get("warnings", ())), card.detail), 200)
    return card


def _stage(card: Card, fields: dict[str, Any]) -> None:
    card.detail = "Needs your sign-off" if fields["sign_off"] and card.status == "active" else ""


def _task(card: Card, fields: dict[str, Any]) -> None:
    card.edges = {run["run"]: "remark" for run in fields["runs"]}
    if card.status == "done" and fields["runs"]:
        card.detail = "Verified by a run" if fields["verified"] else "Its run no longer verifies it"
        card.status = "done" if fields["verified"] else "unverified"
    elif card.status != "done" and fields["progress"] is not None:
        card.detail = f"{fields['progress']}% done"


def _hypothesis(card: Card, fields: dict[str, Any]) -> None:
    sides = fields["for"] | fields["against"]
    card.edges = {claim: "holds" if status == "valid" else "doubted" for claim, status in sides.items()}


def _premise(card: Card, fields: dict[str, Any]) -> None:
    card.edges = dict.fromkeys([*fields["supports"], *(FILE + name for name in fields["grounds"])], "remark")
    changed = f": {some(fields['changed'])} changed" if fields["changed"] else ""
    card.detail = f"{fields['risk'].capitalize()} risk{changed}"


def _note(card: Card, fields: dict[str, Any]) -> None:
    card.html = str(markdown(shorten(fields["text"], 1200)))


def _diagram(card: Card, fields: dict[str, Any]) -> None:
    card.html = render("board/picture.html", picture=diagram_picture(fields["diagram"]))
    card.edges = {FILE + os.path.normpath(name): "remark" for name in fields["paths"].values()}


_DRESSERS: dict[str, Callable[[Card, dict[str, Any]], None]] = {
    "stage": _stage,
    "task": _task,
    "hypothesis": _hypothesis,
    "premise": _premise,
    "note": _note,
    "diagram": _diagram,
}
