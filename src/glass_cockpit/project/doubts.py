"""The claims that rest on code with a high or medium finding. Doubt changes no status."""

from collections.abc import Iterator, Sequence

import msgspec

from glass_cockpit.base.findings import Finding, Rule
from glass_cockpit.base.hashing import digest
from glass_cockpit.base.text import count, some
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.project.reviewing import present_findings
from glass_cockpit.project.view import Project
from glass_cockpit.review.described import RULES as REVIEW_RULES
from glass_cockpit.review.events import Remark
lazy from glass_cockpit.evidence.chain import claim_runs, needs_of, used_version
lazy from glass_cockpit.evidence.needs import Code

RULES = (
    Rule(
        "claim-in-doubt",
        "warn",
        "A claim holds, but rests on a line with a high or medium finding of `cockpit review`.",
        "Mend the line, or end it with the comment `cockpit: ignore[RULE]`.",
    ),
    *REVIEW_RULES,
)


def claims_in_doubt(project: Project, findings: Sequence[Remark] | None = None) -> dict[str, list[Remark]]:
    """Each claim's id, with its findings. By default those of a hurried review."""
    verdicts = [verdict for verdict in project.verdicts(hurried=True) if verdict.status != "retired"]
    if verdicts and findings is None:
        findings = present_findings(project)
    if not (verdicts and (serious := [found for found in findings or () if found.is_serious])):
        return {}
    asked = [(found.path, found.function) for found in serious], [(v.id, v.citations, v.state) for v in verdicts]
    if kept := project.hasher.cache.get("doubts", stamp := digest(msgspec.msgpack.encode(asked))):
        places = msgspec.msgpack.decode(kept, type=dict[str, list[int]])
    else:
        with project.hasher.hurrying(True):
            places = {verdict.id: _resting_on(project, verdict, serious) for verdict in verdicts}
        project.hasher.cache.put("doubts", stamp, msgspec.msgpack.encode(places))
    return {claim: [serious[place] for place in found] for claim, found in places.items() if found}


def _resting_on(project: Project, verdict: Verdict, findings: list[Remark]) -> list[int]:
    ledger, places = project.ledger, set()
    for run in claim_runs(ledger, verdict):
        reached = {need.path: {"", *need.reached} for need in needs_of(ledger, run) if isinstance(need, Code)}
        # Changed code may call what the run never reached.
        called = {(change.path, change.what) for change in ledger.staleness.changes(run)} if verdict.changes else set()
        for place, found in enumerate(findings):
            if found.path not in reached:
                places.update([place] if used_version(ledger, run, found.path) else [])
            elif found.function in reached[found.path] or (found.path, found.function) in called:
                places.add(place)
    return sorted(places)


def claims_by_finding(doubts: dict[str, list[Remark]]) -> dict[Remark, list[str]]:
    found: dict[Remark, list[str]] = {}
    for claim, remarks in doubts.items():
        for remark in remarks:
            found.setdefault(remark, []).append(claim)
    return found


def doubt_findings(project: Project) -> Iterator[Finding]:
    """For `check`. A claim that is broken has a finding already."""
    holding = {verdict.id for verdict in project.verdicts(hurried=True) if verdict.status in ("valid", "accepted")}
    for remark, claims in claims_by_finding(claims_in_doubt(project)).items() if holding else ():
        if claims := [claim for claim in claims if claim in holding]:
            message = f"{remark.said}; {count(len(claims), 'claim')} in doubt ({some(claims)})"
            yield Finding("claim-in-doubt", "warn", message, "cockpit review", remark.path, remark.line)
