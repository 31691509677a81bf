"""The events that say who changed a file, and whether they said so."""

from collections.abc import Iterable

from glass_cockpit.base.text import some
from glass_cockpit.evidence.needs import Name
from glass_cockpit.log.event import Event, Record


class Edit(Record, frozen=True):
    path: Name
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
