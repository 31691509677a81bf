"""The decision that Cockpit raises for each file whose change broke claims.

It is derived when asked for, and logged at the next write, so that reading changes nothing.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from glass_cockpit.base.actor import COCKPIT
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.ids import derived_id
from glass_cockpit.base.text import count, some
from glass_cockpit.evidence.change import Change, is_restorable, is_unhashed
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.remaking import present_version, was_remade
from glass_cockpit.evidence.verdict import Verdict, rerun_command
from glass_cockpit.log.store import checkout_id
from glass_cockpit.research.decisions import Decision
from glass_cockpit.research.events import DecisionAnswered, DecisionAsked, DecisionClosed, DecisionEvent

Breakage = dict[str, list[Change]]
"""Each claim that one file broke, and how."""


def incident_events(ledger: Ledger, verdicts: Sequence[Verdict], unfinished: Sequence[Decision]) -> list[DecisionEvent]:
    """What the log lacks to agree with the disk."""
    broken = breakages(ledger, verdicts)
    known = [decision for decision in unfinished if decision.asked.kind == "broken"]
    newest = {decision.asked.path: decision for decision in known}
    blamed = {claim for breakage in broken.values() for claim in breakage}
    unsettled = {v.id for v in verdicts if v.status in ("recheck", "contradicted") or is_unhashed(v.changes)} - blamed
    events: list[DecisionEvent] = []
    for decision in known:
        if newest[decision.asked.path] is not decision:
            events.append(DecisionClosed(decision.id, "A later decision is about the same file.", actor=COCKPIT))
        elif decision.asked.path not in broken and unsettled.isdisjoint(decision.asked.grounds):
            events.append(DecisionClosed(decision.id, "Its claims recovered, or were retired.", actor=COCKPIT))
    for path, breakage in broken.items():
        events += _about_file(ledger, path, breakage, newest.get(path))
    return events


def breakages(ledger: Ledger, verdicts: Sequence[Verdict]) -> dict[str, Breakage]:
    found: dict[str, Breakage] = defaultdict(lambda: defaultdict(list))
    is_remade = cache(lambda path: was_remade(ledger, path))
    for verdict in verdicts:
        for change in verdict.changes if verdict.status == "recheck" else ():
            if change.path and change.kind == "changed" and not is_remade(change.path):
                found[change.path][verdict.id].append(change)
    return dict(found)


def _about_file(ledger: Ledger, path: str, breakage: Breakage, known: Decision | None) -> Iterator[DecisionEvent]:
    version = present_version(ledger, path)
    if known and known.answer:
        if not _was_saved_again(ledger, path, known.answer):
            return
        yield DecisionClosed(known.id, "The file was saved again after the answer.", actor=COCKPIT)
    elif known:
        if known.asked.digest != version or not breakage.keys() <= {*known.asked.grounds}:
            yield _asked(known.id, path, version, {claim: [] for claim in known.asked.grounds} | breakage)
        return
    earlier = {asked.decision for asked in ledger.history.index.keyed(DecisionAsked, f"decisions broken {path}")}
    yield _asked(derived_id("D", short_digest(f"{path} {version} {sorted(earlier)}")), path, version, breakage)


def _asked(decision: str, path: str, version: str, breakage: Breakage) -> DecisionAsked:
    changes = list(dict.fromkeys(change.what for found in breakage.values() for change in found))
    return DecisionAsked(
        decision,
        question=f"A change to {path} broke {count(len(breakage), 'claim')}. Restore it, or accept it?",
        options=[f"Restore {path}", "Accept it and rerun"],
        kind="broken",
        reason=f"{path}: {some(changes)}",
        grounds=list(breakage),
        path=path,
        digest=version,
        actor=COCKPIT,
    )


def as_answered(ledger: Ledger, path: str) -> tuple[str, str]:
    """The version of a file that an answer is about, and a mark of this saving of it."""
    found = ledger.disk.file(path)
    return present_version(ledger, path), short_digest(f"{found.st_mtime_ns} {found.st_ino}") if found else ""


def _was_saved_again(ledger: Ledger, path: str, answer: DecisionAnswered) -> bool:
    """The same bytes count too: the file may have been mended and broken again with no write between."""
    version, saved = as_answered(ledger, path)
    if answer.checkout == checkout_id(ledger.checkout):
        return saved != answer.saved
    return bool(version) and version != answer.digest


def way_out(decision: Decision, verdicts: Sequence[Verdict]) -> str:
    """The command that carries out the answer to one of these decisions."""
    assert decision.answer
    path, claims = decision.asked.path, [v for v in verdicts if v.id in decision.asked.grounds]
    if decision.answer.choice == 1:
        changes = [change for verdict in claims for change in verdict.changes if change.path == path]
        return f"cockpit restore {shlex.quote(path)}" if is_restorable(changes) else f"Undo the change to {path}."
    stale = [verdict.id for verdict in claims if verdict.status == "recheck"]
    reruns = [rerun_command(stale)] if stale else []
    amends = [f"cockpit claim 'NEW TEXT' --amend {v.id}" for v in claims if v.status == "contradicted"]
    return " ; ".join([*reruns, *amends][:10])
