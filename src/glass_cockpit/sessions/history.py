"""What git knows of the session files."""

import os
from collections.abc import Callable
from functools import cached_property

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
        if not commit:
            options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
            self._status = self._ask("status", *options, "--", *(f":(literal){path}" for path in self.watched))
        path = f":(literal){record.state_path}"
        self._last_change = self._ask("rev-list", "-1", "--format=%P", "--ignore-missing", self._tip, "--", path)
        if is_commit_id(state.last_commit) and not state.is_sealed:
            self._base = self._ask("merge-base", state.last_commit, self._tip, allowed=(1, 128))

    @property
    def git(self) -> Git:
        if not self._checkout.git:
            raise CockpitError("no-git", "no git repository holds this folder", "git init")
        return self._checkout.git

    def _ask(self, *arguments: str, allowed: tuple[int, ...] = ()) -> Callable[[], str]:
        try:
            finish = self.git.start(*arguments, allowed=allowed)
        except CockpitError:
            return lambda: os.fsdecode(self.git.call(*arguments))
        return lambda: os.fsdecode(finish(b""))

    @cached_property
    def changes(self) -> dict[str, str]:
        """git's two letters for each session file or event that is not as committed."""
        entries = [] if self.commit else self._status().split("\0")[:-1]
        found = {os.path.relpath(f"/{entry[3:]}", f"/{self._checkout.prefix}"): entry[:2] for entry in entries}
        return {path: mark for path, mark in found.items() if self._is_ours(path)}

    def _is_ours(self, path: str) -> bool:
        """git names an ignored folder, not its files. Editors' litter and other tools' folders are not ours."""
        is_above = not path.strip("./") or any(is_under(folder, path) for folder in self.watched)
        return is_above or path == self._record.state_path or path.lower().endswith((".md", ".jsonl"))

    @cached_property
    def last_change(self) -> list[str]:
        """The commit that last changed the state, then its parents."""
        return self._last_change().split()[1:]

    def holds_last_commit(self) -> bool:
        """A branch may be named like a commit id, so the answer itself must be that id."""
        return self._base().startswith(self._record.state.last_commit)

    def work_since(self, commit: str) -> int:
        ours = [f":(exclude,literal){folder}" for folder in (*self._folders, FOLDER) if folder != "."]
        options = ("--count", "--no-merges", "--full-history")
        return int(self.git.call("rev-list", *options, f"{commit}..{self._tip}", "--", ".", *ours))

    def hides_change(self, first: str) -> bool:
        """A shallow clone's first commit seems to change every file. A child of `last_commit` did change the state."""
        if not self.git.is_shallow:
            return False
        header = self.git.call("cat-file", "commit", first).partition(b"\n\n")[0].decode(errors="replace")
        return "\nparent " in header and f"\nparent {self._record.state.last_commit}" not in header
