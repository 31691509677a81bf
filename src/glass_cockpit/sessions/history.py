"""What git knows of the session files."""

import os
from functools import cache

from glass_cockpit.base.checkout import EVENTS_FOLDER, FOLDER, Checkout
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import is_under
from glass_cockpit.base.git import Git
from glass_cockpit.sessions.record import Record
from glass_cockpit.sessions.state import State


def is_commit_id(value: str) -> bool:
    return 4 <= len(value) <= 64 and not value.strip("0123456789abcdef")


def head_commit(checkout: Checkout) -> str:
    """Empty where there is no git, or no commit yet."""
    try:
        return checkout.git.commit_id("HEAD") if checkout.git else ""
    except CockpitError:
        return ""


def committed_state(checkout: Checkout, path: str) -> State | None:
    state = State(checkout.git.committed(path)) if checkout.git and head_commit(checkout) else None
    return state if state and not state.problems else None


class History:
    """The calls start at once, and run while the files are read. Without git, each answer raises CockpitError."""

    def __init__(self, checkout: Checkout, record: Record, commit: str | None) -> None:
        """With no `commit`, the record is the work tree's."""
        self._checkout, self._record, self.commit = checkout, record, commit
        self._tip, state = commit or "HEAD", record.state
        self._folders = [record.home, state.sessions_dir, state.logs_dir]
        self.watched = [*self._folders, EVENTS_FOLDER]
        if not (git := checkout.git):
            return
        if not commit:
            self._changes = cache(git.start_changes(self.watched))
        path = f":(literal){record.state_path}"
        self._last_change = git.start("rev-list", "-1", "--format=%P", "--ignore-missing", self._tip, "--", path)
        if is_commit_id(state.last_commit) and not state.is_sealed:
            self._base = git.start("merge-base", state.last_commit, self._tip, allowed=(1, 128))

    def require_git(self) -> Git:
        if not self._checkout.git:
            raise CockpitError("no-git", "no git repository holds this folder", "git init")
        return self._checkout.git

    def uncommitted(self) -> list[str]:
        self.require_git()
        return [] if self.commit else self._ours(self._changes()[0].uncommitted)

    def ignored(self) -> list[str]:
        self.require_git()
        return [] if self.commit else self._ours(self._changes()[1])

    def _ours(self, from_top: list[str]) -> list[str]:
        paths = (os.path.relpath(f"/{path}", f"/{self._checkout.prefix}") for path in from_top)
        return list(filter(self._is_ours, paths))

    def _is_ours(self, path: str) -> bool:
        """git names an ignored folder, not its files. Editors' litter and other tools' folders are not ours."""
        is_above = not path.strip("./") or any(is_under(folder, path) for folder in self.watched)
        return is_above or path == self._record.state_path or path.lower().endswith((".md", ".jsonl"))

    def last_change(self) -> list[str]:
        """The commit that last changed the state, then its parents."""
        self.require_git()
        return self._last_change(b"").decode().split()[1:]

    def holds_last_commit(self) -> bool:
        """A branch may be named like a commit id, so the answer itself must be that id."""
        self.require_git()
        return self._base(b"").decode().startswith(self._record.state.last_commit)

    def work_since(self, commit: str) -> int:
        if commit == (self.commit or self._changes()[0].commit):
            return 0
        ours = [f":(exclude,literal){folder}" for folder in (*self._folders, FOLDER) if folder != "."]
        options = ("--count", "--no-merges", "--full-history")
        return int(self.require_git().call("rev-list", *options, f"{commit}..{self._tip}", "--", ".", *ours))

    def hides_change(self, first: str) -> bool:
        """A shallow clone's first commit seems to change every file. A child of `last_commit` did change the state."""
        if not self.require_git().is_shallow:
            return False
        header = self.require_git().call("cat-file", "commit", first).partition(b"\n\n")[0].decode(errors="replace")
        return "\nparent " in header and f"\nparent {self._record.state.last_commit}" not in header
