"""The header and the side panel. A section is a function, a row in SECTIONS and a macro in `board/panel.html`."""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from glass_cockpit.base.actor import COCKPIT, PERSON
from glass_cockpit.base.errors import CockpitError, explained
from glass_cockpit.base.text import storable
from glass_cockpit.changes.events import ChangesNoticed, ChangesReported
from glass_cockpit.evidence.events import ManifestLogged, VerdictChanged
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.handoff.events import Checkpointed
from glass_cockpit.log.event import Event, WriteRefused, type_name
from glass_cockpit.operations.wording import claim_counts
from glass_cockpit.project.cards import Card
from glass_cockpit.project.checking import check_project
from glass_cockpit.project.deciding import decision_json, decisions_everywhere
from glass_cockpit.project.doubts import claims_in_doubt
from glass_cockpit.project.handing import current_handoff, has_handoff
from glass_cockpit.project.manifest import name_and_version
from glass_cockpit.project.moments import moment_name
from glass_cockpit.project.replay import Past
from glass_cockpit.project.reporting import unreported
from glass_cockpit.project.reviewing import present_findings
from glass_cockpit.project.session_checking import work_tree_record
from glass_cockpit.project.view import Project
from glass_cockpit.research.decisions import Decision, logged_decisions, unfinished
from glass_cockpit.research.events import CardMoved, DecisionClosed
from glass_cockpit.web.canvas import FILE
from glass_cockpit.web.pages import macro

_RECENT_EVENTS = 8
_EVENTS_FOR_AGENTS = 2000
# The cards and the other sections say these. The board's own writes would raise the last.
_SHOWN_ELSEWHERE = ("claim-", "premise-", "unreported-change", "uncommitted-state")


class Look(NamedTuple):
    """What the sections share."""

    project: Project
    verdicts: list[Verdict]
    """Without the retired."""
    records: list[Card]
    decisions: list[dict[str, Any]]

    @property
    def is_past(self) -> bool:
        return isinstance(self.project, Past)

    def of_kind(self, kind: str) -> list[Card]:
        return [card for card in self.records if card.kind == kind]


def panel_parts(look: Look) -> dict[str, str]:
    """Each section's HTML, by name. One that cannot be read says so, and spoils no other."""
    parts = {}
    for name, section in SECTIONS.items():
        try:
            facts = section(look)
            parts[name] = macro("board/panel.html", name, past=look.is_past, **facts) if facts else ""
        except (CockpitError, OSError) as error:
            parts[name] = macro("board/panel.html", "unreadable", name=name, error=explained(error))
    return parts


def waiting_decisions(project: Project) -> list[dict[str, Any]]:
    """Open ones first."""
    found: list[tuple[Decision, Project]]
    if isinstance(project, Past):
        found = [(decision, project) for decision in unfinished(project.log.index)]
    else:
        found = decisions_everywhere(project)
    described = [decision_json(home, decision) | {"time": decision.first.time} for decision, home in found]
    return sorted(described, key=lambda decision: decision["status"] != "open")


def _header(look: Look) -> dict[str, Any]:
    checkout, stages = look.project.checkout, look.of_kind("stage")
    if look.is_past:
        branch = getattr(next(look.project.log.index.newest(), None), "branch", "")
    else:
        branch = checkout.git.head.branch or checkout.git.head.commit[:8] if checkout.git else ""
    return {
        "name": storable(name_and_version(checkout.root)[0]),
        "branch": storable(branch),
        "stages": stages,
        "counts": claim_counts(look.verdicts),
        "open": sum(decision["status"] == "open" for decision in look.decisions),
    }


def _standing(look: Look) -> dict[str, Any]:
    causes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for verdict in look.verdicts:
        for change in verdict.changes if verdict.status != "accepted" else ():
            is_file = change.path and verdict.status != "contradicted"
            causes[FILE + change.path if is_file else verdict.id, change.cause][verdict.id] = None
    return {
        "counts": claim_counts(look.verdicts),
        "causes": sorted(causes.items(), key=lambda cause: -len(cause[1])),
        "doubted": sum(verdict.status == "valid" and bool(verdict.warnings) for verdict in look.verdicts),
    }


def _waiting(look: Look) -> dict[str, Any]:
    premises = look.of_kind("premise")
    return {
        "decisions": look.decisions,
        "premises": [p for p in premises if p.status == "open" or (p.status == "verified" and p.fields["changed"])],
        "stages": [stage for stage in look.of_kind("stage") if stage.status == "active" and stage.fields["sign_off"]],
    }


def _unreported(look: Look) -> dict[str, Any]:
    return {"paths": paths} if not look.is_past and (paths := unreported(look.project)) else {}


def _review(look: Look) -> dict[str, Any]:
    serious = [found for found in present_findings(look.project) if found.is_serious]
    return {"findings": serious, "doubted": len(claims_in_doubt(look.project, serious))} if serious else {}


def _problems(look: Look) -> dict[str, Any]:
    findings = [] if look.is_past else check_project(look.project, hurried=True)
    problems = [found for found in findings if found.is_problem and not found.rule.startswith(_SHOWN_ELSEWHERE)]
    return {"findings": problems} if problems else {}


def _handoff(look: Look) -> dict[str, Any]:
    if not has_handoff(project := look.project):
        return {}
    if look.is_past:
        last = project.log.index.latest(Checkpointed, "checkpoint")
        return {"owner": None, "last": last, "next": last.next, "verified": []} if last else {}
    handoff = current_handoff(project)
    action = "" if handoff.closed_since or not handoff.last else handoff.last.next
    return {"owner": handoff.owner, "last": handoff.last, "next": action, "verified": handoff.verified}


def _session(look: Look) -> dict[str, Any]:
    record = None if look.is_past else work_tree_record(look.project.checkout)
    if not record or record.state.unusable & {"next_phase", "next_prompt"}:
        return {}
    return {"state": record.state, "prompt": record.next_prompt}


def _agents(look: Look) -> dict[str, Any]:
    if not look.project.has_log:
        return {}
    index = look.project.log.index

    def recent(kind: type[Event]) -> list[Any]:
        return list(islice(index.newest([type_name(kind)]), _EVENTS_FOR_AGENTS))

    reports, notices, refusals = recent(ChangesReported), recent(ChangesNoticed), recent(WriteRefused)
    events = sorted([*islice(index.newest(), 70), *reports, *notices, *refusals], key=lambda event: event.order)
    latest = {event.actor: event for event in events if event.actor not in (PERSON, COCKPIT)}
    agents = []
    for name, last in latest.items():
        reported, noticed = (
            {(edit.path, edit.content) for event in found if event.actor == name for edit in event.edits}
            for found in (reports, notices)
        )
        refused = [event for event in refusals if event.actor == name]
        counts = {"reported": len(reported), "changes": len(reported | noticed)}
        agents.append({"name": name, "time": last.time, "refusals": refused, **counts})
    return {"agents": sorted(agents, key=lambda agent: agent["time"], reverse=True)} if agents else {}


def _briefs(look: Look) -> dict[str, Any]:
    if not look.project.has_log:
        return {}
    index = look.project.log.index
    closed = islice(index.newest([type_name(DecisionClosed)]), 5)
    done = logged_decisions(index, {event.decision for event in closed if isinstance(event, DecisionClosed)})
    return {"decisions": done[::-1]} if done else {}


def _events(look: Look) -> dict[str, Any]:
    events = look.project.log.index.newest() if look.project.has_log else ()
    shown = list(islice((e for e in events if not isinstance(e, ManifestLogged | CardMoved)), _RECENT_EVENTS))
    return {"events": [event_line(event) for event in shown]} if shown else {}


def event_line(event: Event) -> dict[str, str]:
    what = type_name(type(event)).replace("_", " ").capitalize()
    if isinstance(event, VerdictChanged):
        what = f"Claim now {event.status}" if event.status != "recheck" else "Claim needs a recheck"
        text = " ".join([event.claim, *event.reasons[:1]])
    else:
        text = event.summary()
    return {"what": what, "text": text, "actor": event.actor, "time": event.time, "at": moment_name(event)}


SECTIONS: dict[str, Callable[[Look], dict[str, Any]]] = {
    "header": _header,
    "standing": _standing,
    "waiting": _waiting,
    "unreported": _unreported,
    "review": _review,
    "problems": _problems,
    "handoff": _handoff,
    "session": _session,
    "agents": _agents,
    "briefs": _briefs,
    "events": _events,
}
