"""The rules that hold the state to git."""

from collections.abc import Iterator
lazy import shlex

from glass_cockpit.base.files import is_under
from glass_cockpit.base.findings import Finding
from glass_cockpit.base.text import count, some
from glass_cockpit.sessions.history import History, is_commit_id
from glass_cockpit.sessions.names import PENDING
from glass_cockpit.sessions.record import Record
from glass_cockpit.sessions.state_rules import MEND, at_key

NOT_COMMITTED = "Not committed"
_DEEPEN = "git fetch --unshallow"


def last_commit_unknown(record: Record, history: History) -> Iterator[Finding]:
    """A squash or a rebase drops the commit through no fault of the state, so one that `close` sealed passes."""
    state, key, rule = record.state, "last_commit", "last-commit-unknown"
    if state.is_sealed:
        return
    if state.last_commit == PENDING:
        if state.has_session:
            yield at_key(record, key, rule, "last_commit is still pending", MEND, "warn")
        else:
            yield Finding(rule, "na", "No session has recorded a commit yet")
    elif not is_commit_id(state.last_commit):
        yield at_key(record, key, rule, f"last_commit is {state.values[key]!r}, which is not a commit id", MEND)
    elif history.holds_last_commit():
        return
    elif history.require_git().is_shallow:
        message = f"last_commit {state.last_commit} is not in the part of history that this shallow clone has"
        yield at_key(record, key, rule, message, _DEEPEN, "unknown")
    else:
        yield at_key(record, key, rule, f"last_commit {state.last_commit} is not in this branch's history", MEND)


def unrecorded_work(record: Record, history: History) -> Iterator[Finding]:
    rule, path = "unrecorded-work", record.state_path
    if not (change := history.last_change()) or path in history.uncommitted():
        return
    if commits := history.work_since(change[0]):
        message = f"{count(commits, 'commit')} of work came after the last change to {path}"
        fix = "cockpit new log SLUG, then cockpit close, with --unfinished if the phase is still open"
        yield Finding(rule, "warn", message, fix, path)
    elif not change[1:] and history.hides_change(change[0]):
        yield Finding(rule, "unknown", f"This shallow clone does not show when {path} last changed", _DEEPEN, path)


def uncommitted_state(record: Record, history: History) -> Iterator[Finding]:
    rule = "uncommitted-state"
    if history.commit:
        yield Finding(rule, "na", "A commit has no uncommitted files")
    if ignored := history.ignored():
        fix = f"Delete the pattern that this shows, and commit: git check-ignore -v {shlex.quote(ignored[0])}"
        yield Finding(rule, "warn", f"git ignores {some(ignored)}, so no other clone has it", fix, ignored[0])
    if paths := history.uncommitted():
        folders = [top for top in history.watched if any(is_under(path, top) for path in paths)]
        fix = f"git add -- {shlex.join(folders or paths)} && git commit -m 'Record the session'"
        yield Finding(rule, "warn", f"{NOT_COMMITTED}: {some(paths)}", fix, paths[0])
