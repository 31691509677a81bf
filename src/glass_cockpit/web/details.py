"""What opens beside a selected card. A kind of card is a function here, and a macro in `board/details.html`."""

from itertools import islice
from typing import Any

from glass_cockpit.base.errors import Refused
from glass_cockpit.changes.events import ChangesReported
from glass_cockpit.evidence import chain
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.history import run_status
from glass_cockpit.evidence.values import shown
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.project.cards import cards, find_card, links
from glass_cockpit.project.chains import Chains
from glass_cockpit.project.contents import Diff, diff_from, image_of, is_image, why_withheld
from glass_cockpit.project.replay import Past
from glass_cockpit.project.research import with_flags
from glass_cockpit.project.reviewing import file_findings
from glass_cockpit.project.structure import Structure
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import DecisionAsked
from glass_cockpit.web.canvas import FILE, FOLDER, OTHER_RUNS, RECORD_KINDS, layer_of
from glass_cockpit.web.pages import Denied, macro
from glass_cockpit.web.pictures import diagram_picture
from glass_cockpit.web.plots import value_plot
from glass_cockpit.web.run_details import MOST_IMAGES, MOST_RUNS, reached, run_details


def details(project: Project, card: str, against: str = "") -> str:
    """`against` is a run to compare a run with."""
    if not (project.has_log or card.startswith(FILE)):
        raise Refused("card-not-found", f"No card has the id {card!r}.", "cockpit canvas")
    with project.hasher.hurrying(True):
        if card.startswith(FILE):
            kind, facts = "file", _file(project, card.removeprefix(FILE))
        elif card.startswith(FOLDER):
            kind, facts = "folder", _folder(project, card.removeprefix(FOLDER))
        elif card == OTHER_RUNS:
            kind, facts = "runs", _other_runs(project)
        elif card.startswith("R-"):
            kind, facts = "run", run_details(project, card, against)
        elif card.startswith("C-"):
            kind, facts = "claim", _claim(project, card)
        else:
            kind, facts = "record", _record(project, card)
        name = card.removeprefix(FILE)
        remarks = [link for link in links(project) if name in (link.source, link.target)]
        linked = [(link.target if link.source == name else link.source, link.label) for link in remarks]
        return macro("board/details.html", kind, **facts) + macro("board/details.html", "links", linked=linked)


def find_verdict(project: Project, typed: str) -> Verdict:
    claim = project.ledger.history.find_claim(typed).made.claim
    return with_flags(project, [verdict for verdict in project.verdicts() if verdict.id == claim])[0]


def _standing_claims(project: Project) -> list[Verdict]:
    return [verdict for verdict in project.verdicts() if verdict.status != "retired"]


def _claim(project: Project, typed: str) -> dict[str, Any]:
    ledger, verdict = project.ledger, find_verdict(project, typed)
    made = ledger.history.find_claim(verdict.id).made
    pictured = (chain.cited_version(ledger, verdict, c.path) for c in verdict.citations if is_image(c.path))
    return {
        "claim": verdict,
        "made": made,
        "values": [(cited, value_plot(ledger.history, cited), shown(cited.value)) for cited in made.citations],
        "images": [image_of(project, version) for version in islice(filter(None, pictured), MOST_IMAGES)],
        "chains": Chains(ledger, [verdict]),
    }


def _file(project: Project, name: str) -> dict[str, Any]:
    ledger, verdicts = project.ledger, _standing_claims(project)
    chains, index = Chains(ledger, verdicts), project.log.index
    users = [link for link in chains.runs.values() if name in link.recorded.inputs]
    changes = chains.blamed.get(name, [])
    if "\0" in name or not (users or changes or project.checkout.contains(project.checkout.path(name))):
        raise Denied(403, "path-outside", f"{name} is not in the project.", "Choose a card on the board.")
    users.sort(key=lambda link: all(change.path != name for change in link.changes))
    resting = chains.resting_on(name)
    reports = (index.latest(ChangesReported, key) for key in index.keys_starting(f"reported {name}\n"))
    needs = [n for link in users[:MOST_RUNS] for n in chain.needs_of(ledger, link.recorded.run) if n.path == name]
    return {
        "name": name,
        "summary": _summary(project, name),
        "findings": file_findings(project, name),
        "changes": list(dict.fromkeys(change.what for change in changes)),
        "report": max(filter(None, reports), key=lambda report: report.order, default=None),
        "diff": _file_diff(project, name, [link.recorded.run for link in users[:1]], verdicts),
        "functions": list(dict.fromkeys(label for need in needs for label in reached(need))),
        "writer": next(ledger.history.writers(name), None),
        "users": users,
        "claims": [v for v in verdicts if any(c.latest_run in resting or c.path == name for c in v.citations)],
    }


def _summary(project: Project, name: str) -> str:
    is_shown = not (isinstance(project, Past) or why_withheld(project, name))
    return project.redact(Structure(project).summary(name)) if is_shown else ""


def _file_diff(project: Project, name: str, users: list[RunFinished], verdicts: list[Verdict]) -> Diff:
    ledger = project.ledger
    used = [chain.used_version(ledger, run, name) for run in users]
    if not (old := next(filter(None, [*used, *(chain.cited_version(ledger, v, name) for v in verdicts)]), None)):
        return Diff()
    if not isinstance(project, Past):
        return diff_from(project, old)
    asked = project.log.index.latest(DecisionAsked, f"decisions broken {name}")
    is_broken = any(change.path == name for verdict in verdicts for change in verdict.changes)
    return diff_from(project, old, asked.digest) if asked and asked.digest and is_broken else Diff()


def _folder(project: Project, layer: str) -> dict[str, Any]:
    chains, named = Chains(project.ledger, _standing_claims(project)), Structure(project).named_layers
    names = {name for link in chains.runs.values() for name in link.recorded.inputs}
    return {"layer": layer, "names": sorted(name for name in names if layer_of(name, named) == layer)}


def _other_runs(project: Project) -> dict[str, Any]:
    cited, host = Chains(project.ledger, _standing_claims(project)).runs, project.checkout.host
    others = islice((run for run in project.ledger.history.runs() if run.run not in cited), MOST_RUNS)
    is_past = isinstance(project, Past)
    return {
        "listed": [(run, getattr(run, "status", "running") if is_past else run_status(run, host)) for run in others]
    }


def _record(project: Project, typed: str) -> dict[str, Any]:
    card = find_card(project, typed, RECORD_KINDS)
    return {
        "card": card,
        "picture": diagram_picture(card.fields["diagram"]) if card.kind == "diagram" else None,
        "named": {found.id: found for found in cards(project, ("claim", "hypothesis", "task", "stage"))},
        "past": isinstance(project, Past),
    }
