"""The events that say who changed a file, and whether they said so."""

from collections.abc import Callable, Iterable
from functools import cached_property

from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.text import some
from glass_cockpit.evidence.needs import Name
from glass_cockpit.log.event import Event, Record
lazy from glass_cockpit.evidence.secret_names import holds_secret
lazy from glass_cockpit.log.index import Index

_ALIAS_START = "[secret name "


class Edit(Record, frozen=True):
    path: Name
    """Or its alias, if it holds a secret."""
    content: str
    """A hash of the file, or `gone`."""
    lines: str = ""
    """A hash of the lines added and removed, then one of the file that they were added to."""


class ChangesReported(Event, tag="changes_reported", frozen=True):
    text: str
    edits: list[Edit]
    why: str = ""
    task: str = ""

    def keys(self) -> Iterable[str]:
        yield from [f"reports {self.task}"] if self.task else []
        yield from (f"reported {edit.path}\n{edit.content}" for edit in self.edits)

    def summary(self) -> str:
        return f"{self.text} ({some([edit.path for edit in self.edits])})"


class ChangesNoticed(Event, tag="changes_noticed", frozen=True):
    """A hook found that the actor had not reported these."""

    edits: list[Edit]

    def keys(self) -> Iterable[str]:
        return (f"noticed {edit.path}\n{edit.content}" for edit in self.edits)

    def summary(self) -> str:
        return f"unreported: {some([edit.path for edit in self.edits])}"


EVENTS = (ChangesReported, ChangesNoticed)


class Aliases:
    """What these events call a file whose name holds a secret. Unlike a mask, an alias can be found by the name."""

    def __init__(self, index: Index, redact: Callable[[str], str]) -> None:
        self._index, self._redact = index, redact

    def logged(self, path: str) -> str:
        """The name to seek a file's events by."""
        return _alias(path) if self._in_use and _alias(path) in self._in_use else path

    def to_log(self, path: str) -> str:
        """An alias stays in use where the environment no longer shows that the name is secret."""
        return _alias(path) if holds_secret(path, self._redact) else self.logged(path)

    @cached_property
    def _in_use(self) -> set[str]:
        names = (name for how in ("reported", "noticed") for name in self._index.names(how, _ALIAS_START))
        return {name.partition("\n")[0] for name in names}


def _alias(path: str) -> str:
    return f"{_ALIAS_START}{short_digest(path)}]"
