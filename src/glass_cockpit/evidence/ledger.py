"""Every claim's verdict. One is kept until something that it rested on changes, so the cost follows the changes."""

from collections import defaultdict
from functools import cached_property, partial

import msgspec
from msgspec import Struct

from glass_cockpit.base.actor import COCKPIT
from glass_cockpit.base.cache import code_stamp
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.hashing import Hasher
from glass_cockpit.evidence.change import is_unhashed
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.events import VerdictChanged
from glass_cockpit.evidence.history import History
from glass_cockpit.evidence.trail import Question, Trail
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.log.index import Index, Position
lazy from glass_cockpit.evidence.judge import Judge
lazy from glass_cockpit.evidence.secret_names import masked_name
lazy from glass_cockpit.evidence.staleness import Staleness
lazy from glass_cockpit.evidence.values import Redact
lazy from glass_cockpit.log.redaction import MASK


class _Kept(Struct):
    """Each question lists the verdicts that asked it, as a bit mask of their places, in hex."""

    position: Position
    verdicts: list[Verdict | None] = []
    disk: list[tuple[Question, str | None, str]] = []
    log: dict[str, str] = {}


class Ledger:
    """One look at the log and the disk. After either changes, make a new one."""

    def __init__(self, checkout: Checkout, index: Index, hasher: Hasher, redact: Redact) -> None:
        self.checkout, self.redact = checkout, redact
        self._index, self._cache, self._trail = index, hasher.cache, Trail()
        self.history = History(index, self._trail)
        self.disk = Disk(checkout, hasher, self._trail)

    @cached_property
    def staleness(self) -> Staleness:
        return Staleness(self.history, self.disk, self._trail)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.history, self.disk, self.staleness, self.redact)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """Oldest claim first."""
        position = self._index.position()
        stamp = f"{code_stamp('evidence', 'source', 'recorder')} {self.checkout.root} {self.checkout.home}"
        stored = self._cache.get("verdicts", f"{stamp} {position.epoch}")
        kept = msgspec.msgpack.decode(stored, type=_Kept) if stored else _Kept(Position(position.epoch, 0))
        added = self._index.keys_added_since(kept.position) if stored else set()
        outdated = self._outdated(kept, added)
        known = {verdict.id: place for place, verdict in enumerate(kept.verdicts) if verdict}
        claim_ids = [key[6:] for key in added if key.startswith("claim ")] if stored else self.history.claim_ids()
        new = sorted(set(claim_ids) - known.keys())
        if outdated or new or (known and kept.position != position):
            redone = {name: place for name, place in known.items() if outdated >> place & 1}
            redone |= {name: place for place, name in enumerate(new, len(kept.verdicts))}
            kept = self._redo(kept, redone, outdated, position)
            self._cache.put("verdicts", f"{stamp} {position.epoch}", msgspec.msgpack.encode(kept))
        return sorted(filter(None, kept.verdicts), key=lambda verdict: (verdict.clock, verdict.id))

    def verdict_events(self) -> list[VerdictChanged]:
        """For each verdict that differs from the last one logged."""
        return [self._as_event(verdict) for verdict in self.verdicts if verdict.unlogged]

    def _outdated(self, kept: _Kept, added_keys: set[str]) -> int:
        masks = [mask for question, token, mask in kept.disk if token is None or self.disk.token(question) != token]
        outdated = 0
        for mask in [*masks, *(kept.log[key] for key in added_keys & kept.log.keys())]:
            outdated |= int(mask, 16)
        return outdated

    def _redo(self, kept: _Kept, places: dict[str, int], outdated: int, position: Position) -> _Kept:
        if not places:
            return msgspec.structs.replace(kept, position=position)
        verdicts = kept.verdicts + [None] * (max(places.values()) + 1 - len(kept.verdicts))
        asked: dict[Question, int] = defaultdict(int)
        for claim_id, place in places.items():
            verdicts[place], questions = self._trail.follow(partial(self._verdict, claim_id))
            for question in questions:
                asked[question] |= 1 << place
        disk = {question: (token, int(mask, 16) & ~outdated) for question, token, mask in kept.disk}
        # A log key that a verdict no longer asks only costs a needless second look, so those are not cleared.
        log = dict(kept.log)
        for question, mask in asked.items():
            if question[0] == "log":
                log[question[1]] = f"{mask | int(log.get(question[1], '0'), 16):x}"
            else:
                disk[question] = self.disk.token(question), mask | disk.get(question, (None, 0))[1]
        return _Kept(position, verdicts, [(q, token, f"{mask:x}") for q, (token, mask) in disk.items() if mask], log)

    def _verdict(self, claim_id: str) -> Verdict | None:
        if not (claim := self.history.claim(claim_id)):
            return None
        verdict, logged = self.judge.verdict(claim), self.history.logged_verdict(claim_id)
        if is_unhashed(verdict.changes):
            return verdict
        same = logged and logged.status == verdict.status and self._are_logged(verdict.reasons, logged.reasons)
        return msgspec.structs.replace(verdict, unlogged=not same)

    def _are_logged(self, reasons: list[str], logged: list[str]) -> bool:
        """Only a mask in the log makes it worth compiling the redactor's patterns."""
        return reasons[:10] == logged or (MASK in "".join(logged) and self._masked(reasons) == logged)

    def _as_event(self, verdict: Verdict) -> VerdictChanged:
        paths = self._masked(sorted({change.path for change in verdict.changes if change.path}))
        return VerdictChanged(verdict.id, verdict.status, self._masked(verdict.reasons), paths, actor=COCKPIT)

    def _masked(self, texts: list[str]) -> list[str]:
        """A reason may name a new file, which no run has had the chance to mask."""
        return [masked_name(text, self.redact) for text in texts[:10]]
