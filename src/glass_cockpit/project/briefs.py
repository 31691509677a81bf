"""The facts for one decision's brief. They come from the log, so they outlast the fix."""

from typing import Any, NamedTuple

from glass_cockpit.changes.events import ChangesReported
from glass_cockpit.evidence import chain
from glass_cockpit.evidence.change import Change
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.project.chains import Chains
from glass_cockpit.project.contents import Diff, diff_from, why_withheld
from glass_cockpit.project.deciding import decision_json, find_decision
from glass_cockpit.project.moments import just_after
from glass_cockpit.project.replay import Past
from glass_cockpit.project.reviewing import findings_between
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import DecisionAsked
from glass_cockpit.review.events import Remark


class Brief(NamedTuple):
    decision: dict[str, Any]
    asked_at: str
    claims: list[Verdict]
    """As they stood when it was asked."""
    statuses_now: dict[str, str]
    chains: Chains
    changes: list[Change]
    report: ChangesReported | None
    diff: Diff | None
    findings: list[Remark]
    """What review makes of the diff."""

    @property
    def reruns(self) -> dict[str, float]:
        """Each stale run, and the seconds that it took."""
        return {name: link.recorded.run.seconds for name, link in self.chains.runs.items() if link.status == "stale"}


def find_brief(project: Project, typed: str) -> Brief:
    project.require_project()
    decision, home = find_decision(project, typed)
    asked = decision.asked
    # One that the disk has only just raised is not in the log yet.
    then = Past(home).move_to(just_after(asked)) if asked.id else home
    claims = [verdict for verdict in then.verdicts(hurried=True) if verdict.id in asked.grounds]
    changes = [change for verdict in claims for change in verdict.changes if change.path == asked.path]
    with then.hasher.hurrying(True):
        diff = _diff(home, then.ledger, asked, claims, changes) if asked.kind == "broken" else None
        return Brief(
            decision=decision_json(home, decision),
            asked_at=decision.first.time,
            claims=claims,
            statuses_now={verdict.id: verdict.status for verdict in home.verdicts(hurried=True)},
            chains=Chains(then.ledger, claims),
            changes=changes,
            report=home.log.index.latest(ChangesReported, f"reported {asked.path}\n{asked.digest or 'gone'}"),
            diff=diff,
            findings=findings_between(home, asked.path, *diff.versions) if diff and diff.versions else [],
        )


def _diff(home: Project, then: Ledger, asked: DecisionAsked, claims: list[Verdict], changes: list[Change]) -> Diff:
    runs = filter(None, map(then.history.finished, dict.fromkeys(change.run for change in changes)))
    used = (chain.used_version(then, run, asked.path) for run in runs)
    cited = (chain.claim_version(then, verdict, asked.path) for verdict in claims)
    old = next(filter(None, used), None) or next(filter(None, cited), None)
    if old and any(need.private for need in chain.needs_of(then, old.run) if need.path == asked.path):
        return Diff(note=why_withheld(home, asked.path) or f"git ignored {asked.path}, so its contents are not shown.")
    if old and (asked.digest or any("deleted" in change.what for change in changes)):
        return diff_from(home, old, asked.digest)
    return Diff(note=f"There is no diff: the log names no two versions of {asked.path} to compare.")
