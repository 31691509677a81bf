"""Deriving a claim's status from its runs and the disk."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.hashing import NotHashedYet, short_digest
from glass_cockpit.evidence.change import Change, distinct, is_stale, is_unhashed, said
from glass_cockpit.evidence.checks import unhashed
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.events import NOT_WRITTEN, Citation, ClaimMade, ClaimStatus, RunFinished, Text, Value
from glass_cockpit.evidence.history import Claim, History
from glass_cockpit.evidence.needs import Code, File
from glass_cockpit.evidence.staleness import Staleness
from glass_cockpit.evidence.values import Redact, as_value, plain, same, shown, whole_file, written_value
from glass_cockpit.evidence.verdict import Cited, Verdict
lazy from glass_cockpit.evidence.agreement import Agreement
lazy from glass_cockpit.evidence.documents import NoSuchField, find_field, overlaps

_MISSING = Text("missing", "missing")


class Witness(NamedTuple):
    """A run of a citation's recipe that wrote the cited field."""

    run: RunFinished
    value: Value
    changes: list[Change]


class Judge:
    def __init__(self, history: History, disk: Disk, staleness: Staleness, redact: Redact) -> None:
        self._history, self._disk, self._staleness, self._redact = history, disk, staleness, redact

    def verdict(self, claim: Claim) -> Verdict:
        made = claim.made
        witnesses = [[] if claim.retired else self._witnesses(citation) for citation in made.citations]
        best = [min(found, key=partial(_rank, made, place), default=None) for place, found in enumerate(witnesses)]
        changes = [] if claim.retired else self._doubts(made, witnesses, best)
        state = short_digest(str(sorted({(c.path, c.now or c.what) for c in changes if c.kind != "unknown"})))
        status, note = _status(claim, changes, state)
        if contradictions := list(self._contradictions(made, witnesses)):
            status, changes, note = "contradicted", contradictions, ""
            best = [
                next((w for w in ws if w.run.run == changes[0].run), b) for ws, b in zip(witnesses, best, strict=True)
            ]
        return Verdict(
            id=made.claim,
            text=made.text,
            status=status,
            citations=list(map(_cited, made.citations, best, strict=True)),
            changes=said(changes),
            warnings=[
                *self._version_warnings([witness.run for witness in best if witness]),
                *(_dissent(made, witnesses) if status in ("recheck", "accepted") else ()),
            ],
            note=note,
            state=state,
            expect=made.expect,
            tolerance=made.tolerance,
            clock=claim.first_clock,
        )

    def _witnesses(self, citation: Citation) -> list[Witness]:
        """Newest first. Older runs that could add nothing are left out, so a long history costs little."""
        if not (cited := self._history.finished(citation.run)):
            return []
        found: dict[object, Witness] = {}
        for run in self._history.repeats(cited):
            if not run.output(citation.path):
                continue
            value, doubts = self._value(citation, cited, run)
            alike = (run.manifest, value, type(value), run.run if run.resumed or doubts else "")
            if alike in found or (value == NOT_WRITTEN and not doubts):
                continue
            known = [witness for witness in found.values() if witness.value != NOT_WRITTEN]
            repeated = any(not witness.changes and same(witness.value, value) for witness in known)
            needed = not known or (same(value, citation.value) and not any(same(w.value, value) for w in known))
            if needed or not (repeated or self._staleness.read_other_data(run)):
                shared = [] if citation.field else self._staleness.carried_changes(run, citation.path)
                found[alike] = Witness(run, value, self._staleness.changes(run) + shared + doubts)
        return list(found.values())

    def _value(self, citation: Citation, cited: RunFinished, run: RunFinished) -> tuple[Value, list[Change]]:
        value, doubts = self._written(citation, cited, run)
        wrote_all_of_it = getattr(run.output(citation.path), "credited", ()) is None
        return _MISSING if value == NOT_WRITTEN and wrote_all_of_it and not doubts else value, doubts

    def _written(self, citation: Citation, cited: RunFinished, run: RunFinished) -> tuple[Value, list[Change]]:
        output, original = run.output(citation.path), cited.output(citation.path)
        assert output
        if run.run == cited.run or (original and output.digest == original.digest and output.credited is None):
            return citation.value, []
        if run.run in citation.later:
            return citation.later[run.run], []
        if citation.field in output.values:
            return output.values[citation.field], []
        if output.path == citation.path and not citation.field:
            return whole_file(output.digest), []
        try:
            if self._disk.digest(citation.path) == output.digest:
                return written_value(self._disk.document(citation.path), output, citation.field, self._redact), []
        except NotHashedYet, OSError:
            pass
        what = f"the log does not say what a later run wrote at {citation.field or 'it'}"
        return NOT_WRITTEN, [Change(citation.path, what, kind="unknown", run=run.run)]

    def _doubts(self, made: ClaimMade, witnesses: list[list[Witness]], best: list[Witness | None]) -> list[Change]:
        changes: list[Change] = []
        for citation, found, witness in zip(made.citations, witnesses, best, strict=True):
            if not witness:
                changes.append(Change("", f"{citation.run} is not in the log", kind="unknown"))
                continue
            changes += witness.changes
            # A later run that may be fresh, and wrote who knows what, could contradict the claim.
            changes += [c for w in found if w.value == NOT_WRITTEN and not is_stale(w.changes) for c in w.changes]
            try:
                changes += self._hand_edit(citation, found)
            except NotHashedYet:
                changes.append(unhashed(citation.path))
            except OSError as error:
                changes.append(Change(citation.path, f"cannot be read: {error.strerror}", kind="unknown"))
        return distinct(changes)

    def _hand_edit(self, citation: Citation, witnesses: list[Witness]) -> list[Change]:
        """The file may be absent, or hold what another run wrote there. It may not hold what no run wrote."""
        path, newest = citation.path, witnesses[0].run
        if not (digest := self._disk.digest(path)) or digest == getattr(newest.output(path), "digest", ""):
            return []
        author = next(self._history.writers_of(path, digest), None)
        if author and getattr(author.output(path), "credited", None) is None:
            return []
        keys, now = self._on_disk(citation, digest)
        if any(same(now, witness.value) for witness in witnesses):
            return []
        for writer in self._history.writers(path):
            if writer.order <= newest.order:
                break
            if (output := writer.output(path)) and (overlaps(output.credited, keys) or not citation.field):
                return []
        if self._disk.run_writing(path):
            return []
        was = "" if isinstance(now, Text) else f"; it was {shown(witnesses[0].value)}, and is {shown(now)}"
        what = f"{citation.field or 'it'} was edited by hand{was}"
        return [Change(path, what, short_digest(repr(now)), run=newest.run, dated=False)]

    def _on_disk(self, citation: Citation, digest: str) -> tuple[tuple[str, ...], Value]:
        if not citation.field:
            return (), whole_file(digest)
        try:
            keys, raw = find_field(self._disk.document(citation.path), citation.field)
        except NoSuchField:
            return (), NOT_WRITTEN
        return keys, as_value(raw, citation.field, self._redact)

    def _contradictions(self, made: ClaimMade, witnesses: list[list[Witness]]) -> Iterator[Change]:
        fresh = [[witness for witness in found if not witness.changes] for found in witnesses]
        cited = [citation.value for citation in made.citations]
        movers = {
            w.run.run: w.run for found, old in zip(fresh, cited, strict=True) for w in found if not same(w.value, old)
        }
        places = [place for place, found in enumerate(fresh) if found]
        for run in movers.values():
            values = [
                self._seen_with(run, citation, found) for citation, found in zip(made.citations, fresh, strict=True)
            ]
            if objection := _objection(made, values, places):
                moved = [(c, new) for c, new in zip(made.citations, values, strict=True) if not same(c.value, new)]
                what = ", ".join(_move(citation, new, moved[0][0].path) for citation, new in moved)
                origin = self._history.finished(moved[0][0].run)
                unchanged = origin and not self._staleness.changes(origin)
                verdict = "; nothing had changed, so the result does not reproduce" if unchanged else ""
                yield Change(moved[0][0].path, f"{what}; {objection}{verdict}", run=run.run, dated=False)
                return

    def _seen_with(self, run: RunFinished, citation: Citation, fresh: list[Witness]) -> Value:
        """A citation's value alongside one run: that run's own if it is of the same recipe, else the newest."""
        cited = self._history.finished(citation.run)
        if fresh and cited and cited.recipe == run.recipe and cited.order <= run.order and run.output(citation.path):
            value = self._value(citation, cited, run)[0]
            return fresh[0].value if value == NOT_WRITTEN else value
        return fresh[0].value if fresh else citation.value

    def _version_warnings(self, runs: list[RunFinished]) -> Iterator[str]:
        unlike = list({run.manifest: run for run in runs}.values())
        versions = [(run.run, self._versions(run)) for run in unlike] if unlike[1:] else []
        warned = set()
        for (one, first), (other, second) in combinations(versions, 2):
            for path in first:
                if first[path] != second.get(path, first[path]) and path not in warned:
                    warned.add(path)
                    yield f"{one} and {other} used different versions of {path[1]}"

    def _versions(self, run: RunFinished) -> dict[tuple[type, str], str]:
        manifest = self._staleness.manifest(run)
        needs = [need for need in (manifest.needs if manifest else ()) if isinstance(need, Code | File)]
        return {(type(need), need.path): need.whole if isinstance(need, Code) else need.digest for need in needs}


def _move(citation: Citation, new: Value, file: str) -> str:
    """`file` is the one that the message has named."""
    name = citation.field or "it" if citation.path == file else citation.label
    return f"{name} was {shown(citation.value)} and is now {shown(new)}"


def _cited(citation: Citation, witness: Witness | None) -> Cited:
    run, value = (witness.run.run, witness.value) if witness else (citation.run, citation.value)
    return Cited(citation.run, citation.path, citation.field, plain(citation.value), run, plain(value))


def _rank(made: ClaimMade, place: int, witness: Witness) -> tuple[bool, ...]:
    """Fresh runs first, then those in doubt, then stale ones; of those, one that agreed with the claim."""
    stale = is_stale(witness.changes)
    return witness.value == NOT_WRITTEN, stale, bool(witness.changes), stale and _disagrees(made, place, witness)


def _disagrees(made: ClaimMade, place: int, witness: Witness) -> bool:
    values = [witness.value if other == place else cited.value for other, cited in enumerate(made.citations)]
    return not same(witness.value, made.citations[place].value) and bool(_objection(made, values, [place]))


def _dissent(made: ClaimMade, witnesses: list[list[Witness]]) -> Iterator[str]:
    """Whoever vouches for a claim should know that the last run did not bear it out."""
    for place, found in enumerate(witnesses):
        if found and found[0].value != NOT_WRITTEN and _disagrees(made, place, found[0]):
            label = made.citations[place].label
            yield f"{found[0].run.run}, which is stale too, wrote {shown(found[0].value)} at {label}"


def _status(claim: Claim, changes: list[Change], state: str) -> tuple[ClaimStatus, str]:
    if claim.retired:
        return "retired", claim.retired.why
    if not is_stale(changes):
        return ("unknown" if changes else "valid"), ""
    if claim.accepted and claim.accepted.changes == state:
        return "accepted", claim.accepted.why
    cannot_tell = claim.accepted and is_unhashed(changes)
    return ("unknown" if cannot_tell else "recheck"), ""


def _objection(made: ClaimMade, values: list[Value], fresh: list[int]) -> str | None:
    try:
        return Agreement(made).objection(values, fresh)
    except Refused:
        # Someone else's log may hold an --expect that the gate would not have let in.
        return "it differs"
