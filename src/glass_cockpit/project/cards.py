"""Everything on the canvas, in one shape."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import id_prefix, only_match
from glass_cockpit.evidence.history import run_status
from glass_cockpit.project.deciding import current_decisions, decision_json
from glass_cockpit.project.research import premises, rejected_under, with_flags
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import CardsLinked, DiagramDrawn, HypothesisUpdated, NoteWritten, TaskUpdated
from glass_cockpit.research.hypotheses import hypothesis_from
from glass_cockpit.research.lookup import LETTERS, histories
from glass_cockpit.research.plan import current_plan, unmet_needs
from glass_cockpit.research.tasks import task_from
lazy from glass_cockpit.research.diagrams import diagram_problems


class Card(NamedTuple):
    id: str
    kind: str
    title: str
    status: str
    fields: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {"id": self.id, "kind": self.kind, "title": self.title, "status": self.status, **self.fields}


def cards(project: Project, kinds: Iterable[str] = ()) -> list[Card]:
    """By default, of every kind."""
    if not project.has_log:
        return []
    found = [card for kind in kinds or KINDS for card in KINDS[kind](project)]
    flags = rejected_under(project)
    return [
        c._replace(fields=c.fields | {"warnings": flags[c.id]}) if c.id in flags and c.kind != "claim" else c
        for c in found
    ]


def find_card(project: Project, typed: str, kinds: Iterable[str] = ()) -> Card:
    """By its id, or the start of it, with or without the letter."""
    letter = typed.strip()[:2].upper()
    kinds = list(kinds) or [kind for kind in KINDS if f"{LETTERS[kind]}-" == letter] or list(KINDS)
    matches = {card.id: card for card in cards(project, kinds) if card.id.startswith(id_prefix(typed, card.id[0]))}
    return matches[only_match(typed, matches, "card", "canvas")]


def card_or_file(project: Project, typed: str) -> str:
    """A card's id, or the name of a file in the project."""
    checkout = project.checkout
    for name in checkout.names_for(typed) if typed else ():
        if checkout.contains(checkout.path(name)) and project.ledger.disk.file(name):
            return name
    if "/" in typed or "." in typed:
        raise Refused("file-not-found", f"{typed} is no file of this project. Nothing was saved.", "Check the path.")
    return find_card(project, typed).id


def links(project: Project) -> list[CardsLinked]:
    latest = {(link.source, link.target): link for link in project.log.index.keyed(CardsLinked, "links")}
    removed = set(project.log.index.names("removed"))
    return [link for ends, link in latest.items() if not link.removed and removed.isdisjoint(ends)]


def _stages(project: Project) -> Iterator[Card]:
    for progress in current_plan(project.log.index)[1]:
        stage = progress.stage
        fields = {"deliverable": stage.deliverable, "needs": stage.needs, "sign_off": stage.sign_off}
        fields |= {"unmet": unmet_needs(project.ledger.history, progress), "signed_off": progress.signed_off}
        yield Card(stage.id, "stage", stage.title, progress.status, fields)


def _tasks(project: Project) -> Iterator[Card]:
    for updates in histories(project.log.index, "task", TaskUpdated):
        task = task_from(project.ledger, updates)
        said = task.fields
        fields = {
            "stage": said.stage,
            "progress": said.progress,
            "summary": said.text,
            "why": said.why,
            "next": said.next,
        }
        checked = {
            "verified": task.verified,
            "runs": [run._asdict() for run in task.runs],
            "blocked_by": task.blocked_by,
        }
        yield Card(said.task, "task", said.title or "", task.status, fields | checked | {"actor": said.actor})


def _hypotheses(project: Project) -> Iterator[Card]:
    statuses = claim_statuses(project)
    for updates in histories(project.log.index, "hypothesis", HypothesisUpdated):
        hypothesis = hypothesis_from(updates, statuses)
        fields = {"verdict": hypothesis.verdict, "for": hypothesis.supported_by, "against": hypothesis.opposed_by}
        yield Card(hypothesis.id, "hypothesis", hypothesis.label, hypothesis.status, fields)


def claim_statuses(project: Project) -> dict[str, str]:
    return {verdict.id: verdict.status for verdict in project.verdicts(hurried=True)}


def _premises(project: Project) -> Iterator[Card]:
    for premise in premises(project):
        fields = {"risk": premise.risk, "supports": premise.supports, "comment": premise.comment}
        yield Card(
            premise.id,
            "premise",
            premise.text,
            premise.status,
            fields | {"grounds": premise.grounds, "changed": premise.changed},
        )


def _claims(project: Project) -> Iterator[Card]:
    for verdict in with_flags(project, project.verdicts(hurried=True)):
        cites = [f"{c.latest_run}:{c.path}{'#' * bool(c.field)}{c.field} = {c.value}" for c in verdict.citations]
        fields = {"cites": cites, "reasons": verdict.reasons, "warnings": verdict.warnings}
        yield Card(verdict.id, "claim", verdict.text, verdict.status, fields)


def _runs(project: Project) -> Iterator[Card]:
    for run in project.ledger.history.runs():
        fields = {"actor": run.actor, "outputs": [output.path for output in getattr(run, "outputs", ())]}
        yield Card(run.run, "run", run.command_line, run_status(run, project.checkout.host), fields)


def _decisions(project: Project) -> Iterator[Card]:
    for decision in current_decisions(project, finished_too=True):
        fields = decision_json(project, decision)
        yield Card(fields.pop("id"), "decision", fields.pop("question"), fields.pop("status"), fields)


def _notes(project: Project) -> Iterator[Card]:
    removed = set(project.log.index.names("removed"))
    for *_, note in histories(project.log.index, "note", NoteWritten):
        if note.note not in removed:
            yield Card(
                note.note, "note", note.title, note.kind, {"text": note.text, "url": note.url, "actor": note.actor}
            )


def _diagrams(project: Project) -> Iterator[Card]:
    removed = set(project.log.index.names("removed"))
    for *_, drawn in histories(project.log.index, "diagram", DiagramDrawn):
        # Someone else's log may hold one that the gate would have refused.
        if drawn.diagram not in removed and not diagram_problems(drawn.document):
            meta = drawn.document["meta"]
            yield Card(
                drawn.diagram, "diagram", meta["title"], meta["type"], {"diagram": drawn.document, "paths": drawn.paths}
            )


KINDS: dict[str, Callable[[Project], Iterable[Card]]] = {
    "stage": _stages,
    "task": _tasks,
    "hypothesis": _hypotheses,
    "premise": _premises,
    "decision": _decisions,
    "claim": _claims,
    "note": _notes,
    "diagram": _diagrams,
    "run": _runs,
}
