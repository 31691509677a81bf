"""One checkout, as one command sees it. Each part is loaded only when something asks for it."""

import os
from collections.abc import Callable
from functools import cached_property
from importlib import import_module

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import EVENTS_FOLDER, Checkout
from glass_cockpit.base.config import Config, read_config
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.git import WorkTree
from glass_cockpit.base.limits import require_text
lazy from glass_cockpit.base.cache import Cache
lazy from glass_cockpit.base.hashing import Hasher
lazy from glass_cockpit.changes.work import Work
lazy from glass_cockpit.evidence.events import ClaimMade
lazy from glass_cockpit.evidence.ledger import Ledger
lazy from glass_cockpit.evidence.verdict import Verdict
lazy from glass_cockpit.log.redaction import Redactor
lazy from glass_cockpit.log.store import Log
lazy from glass_cockpit.project.own_files import differing_files

_PARTS_WITH_EVENTS = ("evidence", "changes", "research", "handoff", "review")


class Project:
    def __init__(
        self,
        checkout: Checkout,
        actor: Actor,
        progress: Callable[[str, int, int], None] | None = None,
        stdout: int = 1,
        patience: float | None = None,
    ) -> None:
        """`stdout` is where a recorded command's own standard output goes.

        `patience` is how long a surface with a time limit waits for an answer or a run, by default and at most.
        """
        self.checkout, self.actor, self.stdout, self.patience = checkout, actor, stdout, patience
        self._progress = progress
        self._git_status: Callable[[], WorkTree] | None = None

    def require_project(self) -> None:
        if not self.checkout.is_project:
            message = f"{self.checkout.root} is not in a git repository. Nothing was changed."
            raise Refused("no-project", message, "git init, or give --repo the project's folder")

    def prepare_to_write(self) -> None:
        if self.checkout.git:
            self.checkout.git.ask_ahead()

    @cached_property
    def config(self) -> Config:
        return read_config(self.checkout.root)

    @property
    def has_log(self) -> bool:
        return os.path.isdir(f"{self.checkout.root}/{EVENTS_FOLDER}")

    @cached_property
    def log(self) -> Log:
        parts = [import_module(f"glass_cockpit.{part}.events") for part in _PARTS_WITH_EVENTS]
        return Log(self.checkout, [kind for part in parts for kind in part.EVENTS])

    @property
    def uses_evidence(self) -> bool:
        if "evidence" in self.config.parts or not self.has_log:
            return "evidence" in self.config.parts

        return self.log.index.has_any(ClaimMade)

    @cached_property
    def hasher(self) -> Hasher:
        return Hasher(Cache(self.checkout), self._progress)

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(os.environ, home=self.checkout.home)

    def redact(self, text: str) -> str:
        return self._redactor.text(text)

    def text(self, text: str, what: str) -> str:
        """What someone wrote, as the log may hold it."""
        return self.redact(require_text(text, what))

    def optional_text[Given: (str, str | None)](self, text: Given, what: str) -> Given:
        return self.text(text, what) if text else text

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.checkout, self.log.index, self.hasher, self.redact)

    def verdicts(self, hurried: bool = False) -> list[Verdict]:
        """A hurried caller gets `unknown` where it would have to wait for hashing."""
        if not self.has_log:
            return []
        with self.hasher.hurrying(hurried):
            return self.ledger.verdicts

    def start_git_status(self) -> None:
        """It can be slow, so it runs while we do something else."""
        if self.checkout.git and not self._git_status and "work_tree" not in vars(self):
            self._git_status = self.checkout.git.start_work_tree()

    @cached_property
    def work_tree(self) -> WorkTree | None:
        self.start_git_status()
        finish, self._git_status = self._git_status, None
        return finish() if finish else None

    @cached_property
    def differing(self) -> list[str]:
        """The git-visible files that differ from HEAD, apart from Cockpit's own."""
        return differing_files(self)

    @cached_property
    def work(self) -> Work | None:
        """None without git."""
        return Work(self.ledger, self.checkout.git, self.differing) if self.checkout.git else None

    def look_again(self) -> None:
        """Forget what was read from the log and the disk."""
        self.log.index.refresh()
        for part in ("ledger", "work_tree", "differing", "work"):
            vars(self).pop(part, None)

    def close(self) -> None:
        if "hasher" in vars(self):
            self.hasher.cache.save()
