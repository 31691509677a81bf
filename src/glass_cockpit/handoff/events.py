"""The entries of the handoff."""

from collections.abc import Iterable

from glass_cockpit.evidence.events import Commit
from glass_cockpit.evidence.needs import Name
from glass_cockpit.log.event import Event, Record


class Check(Record, frozen=True):
    """Something that was verified or attempted. With a run, `text` is its command."""

    text: str
    run: str = ""
    output: str = ""
    objection: str = ""
    """Why the run verifies nothing."""


class Entry(Event, frozen=True):
    text: str

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag).removeprefix("handoff_")

    def summary(self) -> str:
        return self.text


class Marker(Entry, frozen=True, kw_only=True):
    """An entry that later changes are counted from."""

    commit: Commit = ""
    uncommitted: dict[Name, str] = {}
    """A hash of each file that differed from the commit."""


class Started(Marker, tag="handoff_started", frozen=True):
    taken_from: str = ""
    takeover: str = ""

    @property
    def kind(self) -> str:
        return "takeover" if self.taken_from else "start"

    def keys(self) -> Iterable[str]:
        return ["handoff", "started", f"started {self.checkout}"]

    def summary(self) -> str:
        return self.text + (f" (took over from {self.taken_from}: {self.takeover})" if self.taken_from else "")


class Checkpointed(Marker, tag="handoff_checkpointed", frozen=True):
    next: str
    state: str = ""
    verified: list[Check] = []
    attempted: list[Check] = []
    blockers: list[str] = []
    finished: bool = False

    @property
    def kind(self) -> str:
        return "finish" if self.finished else "checkpoint"

    def keys(self) -> Iterable[str]:
        yield from ("handoff", "checkpoint", f"checkpoint on {self.branch}", f"checkpoint in {self.checkout}")
        yield from [f"released {self.checkout}"] if self.finished else []


class Released(Entry, tag="handoff_released", frozen=True):
    """The work ended with no checkpoint: the session was closed, or the agent hit a limit."""

    was_owner: bool = True
    by_close: bool = False

    @property
    def kind(self) -> str:
        return "release" if self.was_owner else "stop"

    def keys(self) -> Iterable[str]:
        return ["handoff", *([f"released {self.checkout}"] if self.was_owner else [])]


def is_close(entry: Entry | None) -> bool:
    return isinstance(entry, Released) and entry.by_close


class SessionContinued(Event, tag="session_continued", frozen=True):
    """Clearing a context gives it a new session id, though it is the same agent at the same work."""

    first: str

    def keys(self) -> Iterable[str]:
        return [f"continued {self.session}"]


EVENTS = (Started, Checkpointed, Released, SessionContinued)
