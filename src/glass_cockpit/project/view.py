"""One checkout, as one command sees it. Each part is loaded only when something asks for it."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import EVENTS_FOLDER, Checkout
from glass_cockpit.base.config import Config, read_config
from glass_cockpit.base.errors import Refused

if TYPE_CHECKING:
    from glass_cockpit.base.hashing import Hasher
    from glass_cockpit.evidence.ledger import Ledger
    from glass_cockpit.evidence.verdict import Verdict
    from glass_cockpit.log.redaction import Redactor
    from glass_cockpit.log.store import Log


class Project:
    def __init__(
        self,
        checkout: Checkout,
        actor: Actor,
        progress: Callable[[str, int, int], None] | None = None,
        stdout: int = 1,
    ) -> None:
        """`stdout` is where a recorded command's own standard output goes."""
        self.checkout, self.actor, self.stdout = checkout, actor, stdout
        self._progress = progress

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
    def log(self) -> "Log":
        from glass_cockpit.evidence.events import EVENTS
        from glass_cockpit.log.store import Log

        return Log(self.checkout, EVENTS)

    @cached_property
    def hasher(self) -> "Hasher":
        from glass_cockpit.base.cache import Cache
        from glass_cockpit.base.hashing import Hasher

        return Hasher(Cache(self.checkout), self._progress)

    @cached_property
    def _redactor(self) -> "Redactor":
        from glass_cockpit.log.redaction import Redactor

        return Redactor(os.environ, home=self.checkout.home)

    def redact(self, text: str) -> str:
        return self._redactor.text(text)

    @cached_property
    def ledger(self) -> "Ledger":
        from glass_cockpit.evidence.ledger import Ledger

        return Ledger(self.checkout, self.log.index, self.hasher, self.redact)

    def verdicts(self, hurried: bool = False) -> "list[Verdict]":
        """A hurried caller gets `unknown` where it would have to wait for hashing."""
        if not self.has_log:
            return []
        with self.hasher.hurrying(hurried):
            return self.ledger.verdicts

    def look_again(self) -> None:
        """Forget what was read from the log and the disk."""
        self.log.index.refresh()
        vars(self).pop("ledger", None)

    def close(self) -> None:
        if "hasher" in vars(self):
            self.hasher.cache.save()
