"""Following claims back through their runs to the files that those used."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Code, File, Folder, Need, Notebook, Produced
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.verdict import Verdict

_RECENT_RUNS = 200


class Version(NamedTuple):
    """A file's content as a run used or wrote it. The digest may be cut short."""

    run: RunFinished
    path: str
    digest: str


def claim_runs(ledger: Ledger, verdict: Verdict) -> list[RunFinished]:
    """The runs behind a claim, then those upstream of them."""
    # A run that contradicts the claim is not what the claim rests on, so the cited one comes first.
    cited = [citation.run for citation in verdict.citations if verdict.status == "contradicted"]
    latest = [citation.latest_run for citation in verdict.citations]
    return with_upstream(ledger, filter(None, map(ledger.history.finished, [*cited, *latest])))


def with_upstream(ledger: Ledger, runs: Iterable[RunFinished]) -> list[RunFinished]:
    found: dict[str, RunFinished] = {}
    waiting = list(runs)
    while waiting:
        if (run := waiting.pop(0)).run not in found:
            found[run.run] = run
            waiting += upstream_runs(ledger, run)
    return list(found.values())


def upstream_runs(ledger: Ledger, run: RunFinished) -> list[RunFinished]:
    history = ledger.history
    named = [resumed.run for resumed in run.resumed] + [c.run for c in ledger.staleness.changes(run) if c.via]
    produced = [need for need in needs_of(ledger, run) if isinstance(need, Produced)]
    writers = [next(history.writers_of(need.path, need.digest), None) for need in produced]
    return list({up.run: up for up in [*writers, *map(history.finished, named)] if up and up.run != run.run}.values())


def needs_of(ledger: Ledger, run: RunFinished) -> list[Need]:
    manifest = ledger.staleness.manifest(run)
    return list(manifest.needs) if manifest else []


def recent_runs(ledger: Ledger) -> Iterator[RunFinished]:
    return (run for run in islice(ledger.history.runs(), _RECENT_RUNS) if isinstance(run, RunFinished))


def used_version(ledger: Ledger, run: RunFinished, name: str) -> Version | None:
    needs = needs_of(ledger, run)
    for need in needs:
        if need.path == name and isinstance(need, Code | File | Notebook):
            return Version(run, name, need.digest)
    for need in needs:
        if isinstance(need, Folder) and not need.names_only and (members := _members(ledger, need)):
            inside = os.path.relpath(ledger.checkout.path(name), ledger.checkout.path(need.path))
            if inside in members:
                return Version(run, name, members[inside])
    return None


def cited_version(ledger: Ledger, verdict: Verdict, name: str) -> Version | None:
    """The output that a claim cites, as its run wrote it."""
    for cited in verdict.citations:
        run = ledger.history.finished(cited.latest_run)
        if cited.path == name and run and (output := run.output(name)) and output.path == name:
            return Version(run, name, output.digest)
    return None


def claim_version(ledger: Ledger, verdict: Verdict, name: str) -> Version | None:
    """The version of a file that a claim rests on, if it rests on the file."""
    used = (used_version(ledger, run, name) for run in claim_runs(ledger, verdict))
    return next(filter(None, used), None) or cited_version(ledger, verdict, name)


def _members(ledger: Ledger, need: Folder) -> dict[str, str] | None:
    return Snapshots(ledger.checkout).members(need.digest) if need.members is None else need.members
