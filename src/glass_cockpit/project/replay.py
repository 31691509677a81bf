"""A project as it was seen at an earlier moment. It comes from the log alone, so it is the same in any clone."""

import re
from collections import defaultdict
from functools import cached_property, partial

from msgspec.structs import replace

from glass_cockpit.base.hashing import NotHashedYet
from glass_cockpit.base.regex import regex
from glass_cockpit.evidence.change import Change
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.events import Citation, RunFinished, VerdictChanged
from glass_cockpit.evidence.history import History
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Produced
from glass_cockpit.evidence.staleness import Staleness
from glass_cockpit.evidence.trail import Question, Trail
from glass_cockpit.evidence.values import plain, same
from glass_cockpit.evidence.verdict import Cited, Verdict
from glass_cockpit.log.index import Order
from glass_cockpit.project.view import Project

# The inverse of `Change.reason`, after the path.
_REASON = regex(r"(.*?)(?: since (R-\w{8})| \((R-\w{8})\))?(?:, which wrote (.*))?", re.DOTALL)


class Past(Project):
    """Only for reading. Moving it costs what happened between the two moments."""

    def __init__(self, present: Project) -> None:
        super().__init__(present.checkout, present.actor)
        self.work = None
        self._verdicts: dict[str, tuple[Verdict | None, set[Question]]] = {}
        self.log.index.before = (0, "")

    def move_to(self, before: Order) -> Past:
        index = self.log.index
        keys = index.keys_between(index.before, before)
        index.before, changed = before, {("log", key) for key in keys}
        outdated = {claim for claim, (_, asked) in self._verdicts.items() if not asked.isdisjoint(changed)}
        history = History(index, trail := Trail())
        for claim in outdated | {key[6:] for key in keys if key.startswith("claim ")}:
            self._verdicts[claim] = trail.follow(partial(_logged_verdict, history, claim))
        self.ledger = ledger = Ledger(self.checkout, index, self.hasher, self.redact)
        ledger.verdicts = sorted((v for v, _ in self._verdicts.values() if v), key=lambda v: (v.clock, v.id))
        ledger.disk = _NoDisk(self.checkout, self.hasher, trail)
        ledger.staleness = _LoggedStaleness(ledger)
        return self


class _NoDisk(Disk):
    def digest(self, name: str) -> str | None:
        raise NotHashedYet(name)


class _LoggedStaleness(Staleness):
    """The log has only claims' verdicts, so it speaks only of the runs behind claims."""

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger.history, ledger.disk, Trail())
        self._ledger = ledger
        self._found: dict[str, list[Change]] = {}

    @cached_property
    def _blamed(self) -> dict[str, list[Change]]:
        """A verdict names one run for a cause that all its runs may share."""
        blamed = defaultdict(list)
        for verdict in self._ledger.verdicts:
            for change in verdict.changes if verdict.status != "contradicted" else ():
                for run in {change.run, *(cited.latest_run for cited in verdict.citations if not change.via)}:
                    blamed[run].append(change)
        return blamed

    def changes(self, run: RunFinished) -> list[Change]:
        if run.run not in self._found:
            # Set first, since a run may be upstream of itself.
            self._found[run.run] = []
            self._found[run.run] = self._logged_changes(run)
        return self._found[run.run]

    def _logged_changes(self, run: RunFinished) -> list[Change]:
        history, needs = self._ledger.history, getattr(self.manifest(run), "needs", [])
        used = {need.path for need in needs}
        # An output that was edited by hand breaks its claim, and leaves the run fresh.
        blamed = self._blamed.get(run.run, ())
        own = [c for c in blamed if c.path in used or (c.run == run.run and not (c.path and run.output(c.path)))]
        changes = [replace(change, run=run.run, via="") for change in own]
        for need in needs:
            if isinstance(need, Produced) and (writer := next(history.writers_of(need.path, need.digest), None)):
                changes += [replace(change, via=change.via or need.path) for change in self.changes(writer)]
        return list(dict.fromkeys(changes))


def _logged_verdict(history: History, claim_id: str) -> Verdict | None:
    claim, logged = history.claim(claim_id), history.logged_verdict(claim_id)
    if not claim:
        return None
    made, status = claim.made, logged.status if logged else "unknown"
    vouched = {"accepted": claim.accepted, "retired": claim.retired}.get(status)
    return Verdict(
        id=claim_id,
        text=made.text,
        status=status,
        citations=[
            Cited(c.run, c.path, c.field, plain(c.value), _witness(history, c, status != "contradicted"))
            for c in made.citations
        ],
        changes=[_change(reason, logged) for reason in logged.reasons] if logged else [],
        note=getattr(vouched, "why", ""),
        expect=made.expect,
        tolerance=made.tolerance,
        clock=claim.first_clock,
    )


def _witness(history: History, cited: Citation, agreeing: bool) -> str:
    """The newest run of the recipe that agreed with a citation, or that did not."""
    first = history.finished(cited.run)
    for run in history.repeats(first) if first else ():
        if output := run.output(cited.path):
            value = cited.later.get(run.run, output.values.get(cited.field, cited.value))
            if same(value, cited.value) == agreeing:
                return run.run
    return cited.run


def _change(reason: str, logged: VerdictChanged) -> Change:
    path = next((path for path in logged.paths if reason.startswith(f"{path}: ")), "")
    found = _REASON.fullmatch(reason.removeprefix(f"{path}: "))
    assert found
    what, since, run, via = found.groups("")
    change = Change(path, what, run=since or run, via=via, dated=bool(since))
    return replace(change, kind="unknown") if logged.status == "unknown" else change
