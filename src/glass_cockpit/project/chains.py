"""The graph behind a set of claims: their runs, the runs upstream, and the files that those used."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from glass_cockpit.evidence.chain import needs_of
from glass_cockpit.evidence.change import Change, is_stale, said
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Code, Field, File, Folder, Notebook, Produced, Rewritten
from glass_cockpit.evidence.verdict import Verdict

_MOST_WRITERS = 5


class Recorded(NamedTuple):
    """What never changes about a run."""

    run: RunFinished
    command: str
    inputs: dict[str, str]
    """Each file or folder, and `code` or `data`."""
    produced: list[Produced]


class Link(NamedTuple):
    """A run in a chain."""

    recorded: Recorded
    changes: list[Change]

    @property
    def status(self) -> str:
        return "fresh" if not self.changes else "stale" if is_stale(self.changes) else "unknown"


class Chains:
    def __init__(self, ledger: Ledger, verdicts: Iterable[Verdict], known: dict[str, Recorded] | None = None) -> None:
        """`known` keeps what was read of the runs, for the next look."""
        self._ledger, self._known = ledger, {} if known is None else known
        self.runs: dict[str, Link] = {}
        self.writers: dict[str, dict[str, None]] = {}
        """For each input that a run made, those runs."""
        self.blamed: dict[str, list[Change]] = {}
        """Each file that a verdict names."""
        # The runs of a valid claim are fresh, so only the others are judged again.
        for verdict in sorted(verdicts, key=lambda verdict: verdict.status == "valid"):
            for cited in verdict.citations:
                self._add(cited.latest_run, is_fresh=verdict.status == "valid")
            for change in verdict.changes if verdict.status != "contradicted" else ():
                self._blame(change)

    def resting_on(self, name: str) -> set[str]:
        """The runs that used a file, or what was made from it."""
        runs: set[str] = set()
        files = {name}
        while more := {run for run, link in self.runs.items() if not files.isdisjoint(link.recorded.inputs)} - runs:
            runs |= more
            files = {made for made, writers in self.writers.items() if not more.isdisjoint(writers)}
        return runs

    def _blame(self, change: Change) -> None:
        if change.path:
            self.blamed.setdefault(change.path, []).append(change)
        if change.via and change.run:
            self._add(change.run)
            self.writers.setdefault(change.via, {})[change.run] = None

    def _add(self, run_id: str, is_fresh: bool = False) -> None:
        if run_id in self.runs or not (recorded := self._recorded(run_id)):
            return
        self.runs[run_id] = Link(recorded, [] if is_fresh else said(self._ledger.staleness.changes(recorded.run)))
        for need in recorded.produced:
            if writer := self._writer(need):
                self.writers.setdefault(need.path, {})[writer.run] = None
                self._add(writer.run)

    def _writer(self, need: Produced) -> RunFinished | None:
        """One fresh writer is enough."""
        writers = list(islice(self._ledger.history.writers_of(need.path, need.digest), _MOST_WRITERS))
        return min(writers, key=lambda run: bool(self._ledger.staleness.changes(run)), default=None)

    def _recorded(self, run_id: str) -> Recorded | None:
        if run_id not in self._known and (run := self._ledger.history.finished(run_id)):
            needs = needs_of(self._ledger, run)
            used = (n for n in needs if isinstance(n, Code | Notebook | File | Field | Rewritten | Produced | Folder))
            inputs = {need.path: "code" if isinstance(need, Code | Notebook) else "data" for need in used}
            self._known[run_id] = Recorded(run, run.command_line, inputs, [n for n in needs if isinstance(n, Produced)])
        return self._known.get(run_id)
