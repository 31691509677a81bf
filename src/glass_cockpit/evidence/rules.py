"""Claims as findings: one for each cause, however many claims it breaks."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from glass_cockpit.base.findings import Finding, Rule
from glass_cockpit.base.text import count, some
from glass_cockpit.evidence.change import Change, is_restorable
from glass_cockpit.evidence.verdict import Verdict, rerun_command

RULES = (
    Rule(
        "claim-stale",
        "stale",
        "Code or data that a claim's run used has changed, or the cited value was edited by hand.",
        "`cockpit rerun`, undo the change (`cockpit restore FILE`), or have a person `cockpit accept` it.",
    ),
    Rule(
        "claim-contradicted",
        "fail",
        "A fresh run of the same recipe wrote a value that does not agree with the claim.",
        "Amend the claim (`cockpit claim TEXT --amend ID`), or `cockpit retire` it.",
    ),
    Rule(
        "claim-unknown",
        "unknown",
        "An input of the claim's run is not on this machine or cannot be read, or its run is not in the log.",
        "Fetch the input, `cockpit rerun ID` if a run wrote it, or pull the commits that hold the run.",
    ),
    Rule(
        "claim-accepted",
        "warn",
        "The claim is stale, and a person vouched that the change does not matter.",
        "`cockpit rerun ID`, when you can.",
    ),
    Rule(
        "claim-mixes-versions",
        "warn",
        "A claim compares runs that used different versions of one file.",
        "Run the older command again.",
    ),
)


def claim_findings(verdicts: Sequence[Verdict]) -> Iterator[Finding]:
    for verdict in verdicts:
        if verdict.status == "valid":
            yield Finding("claim-stale", "pass", f"{verdict.id} is valid: {verdict.text}")
        elif verdict.status == "contradicted":
            fix = f"cockpit claim 'NEW TEXT' --amend {verdict.id}, or: cockpit retire {verdict.id} --why 'REASON'"
            message = f"{verdict.id} is contradicted: {verdict.reasons[0]}"
            yield Finding("claim-contradicted", "fail", message, fix, verdict.changes[0].path)
        elif verdict.status == "accepted":
            message = f"{verdict.id} is stale, and was accepted: {verdict.note}"
            yield Finding("claim-accepted", "warn", message, verdict.rerun)
        for warning in verdict.warnings:
            yield Finding("claim-mixes-versions", "warn", f"{verdict.id}: {warning}", f"cockpit why {verdict.id}")
    for path, changes, claims in _by_cause(verdicts, "recheck"):
        restorable = path and is_restorable(changes)
        undo = f", or undo it: cockpit restore {shlex.quote(path)}" if restorable else ""
        fix = rerun_command([claim.id for claim in claims]) + undo
        yield Finding(
            "claim-stale", "stale", f"{_cause(path, changes)}; {_affected(claims)} to recheck", fix, path or None
        )
    for path, changes, claims in _by_cause(verdicts, "unknown"):
        message = f"{_cause(path, changes)}; {_affected(claims)} cannot be checked"
        yield Finding("claim-unknown", "unknown", message, _unknown_fix(changes[0], claims), path or None)


def _unknown_fix(change: Change, claims: list[Verdict]) -> str:
    if change.can_be_made:
        return " ".join(["cockpit rerun", *(claim.id for claim in claims[:6])])
    if change.what.endswith("not on this machine"):
        return f"Put {change.path} back on this machine"
    return f"cockpit why {claims[0].id}" if change.path else "git pull, or: cockpit log --recover"


def _by_cause(verdicts: Sequence[Verdict], status: str) -> Iterator[tuple[str, list[Change], list[Verdict]]]:
    changes: dict[str, dict[str, Change]] = defaultdict(dict)
    claims: dict[str, dict[str, Verdict]] = defaultdict(dict)
    for verdict in verdicts:
        for change in verdict.changes if verdict.status == status else ():
            changes[change.path or change.what][change.what] = change
            claims[change.path or change.what][verdict.id] = verdict
    for cause, found in changes.items():
        listed = list(found.values())
        yield listed[0].path, listed, list(claims[cause].values())


def _cause(path: str, changes: list[Change]) -> str:
    return (f"{path}: " if path else "") + some([change.what for change in changes])


def _affected(claims: list[Verdict]) -> str:
    return f"{count(len(claims), 'claim')} ({some([claim.id for claim in claims], 6)})"
