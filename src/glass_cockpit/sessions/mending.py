"""`check --fix`: the failures that have one right answer."""

from collections.abc import Collection, Iterator

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.sessions.history import head_commit
from glass_cockpit.sessions.migrations import compare_migrations
from glass_cockpit.sessions.record import Record
from glass_cockpit.sessions.saving import planned, save
from glass_cockpit.sessions.state import Changes, at_commit


def mend(checkout: Checkout, rules: Collection[str]) -> list[str]:
    """Mends what these rules found, and says what it did."""
    with planned(checkout, lambda record: record) as record:
        mends = dict(_mends(checkout, record, rules))
        changes = {key: value for mended in mends.values() for key, value in mended.items()}
        save(checkout, {record.state_path: record.state.edited(changes)} if changes else {})
    return list(mends)


def _mends(checkout: Checkout, record: Record, rules: Collection[str]) -> Iterator[tuple[str, Changes]]:
    state = record.state
    if "phase-duplicated" in rules:
        firsts = {record.key(phase): phase for phase in reversed(state.shipped)}
        changes: Changes = {"phases_shipped": [firsts[key] for key in dict.fromkeys(map(record.key, state.shipped))]}
        changes |= {"phases_queued": record.without(state.queued, state.shipped)} if state.queued else {}
        yield "each phase is listed once", changes
    if "migrations-mismatch" in rules and not (found := compare_migrations(record)).is_gone:
        yield f"migrations_applied is as in {found.folder}", {"migrations_applied": [*found.kept, *found.unlisted]}
    if "last-commit-unknown" in rules and (head := head_commit(checkout)):
        yield f"last_commit is {head[:8]}", at_commit(head, state.last_session_id)
