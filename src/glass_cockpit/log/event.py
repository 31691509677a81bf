"""The envelope that every event shares, and turning a line of the log into an event."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from glass_cockpit.base.limits import EVENT_BYTES

FORMAT = 1

EventId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Clock = Annotated[int, Meta(ge=0, le=2**53)]


class Event(Struct, tag_field="type", kw_only=True, frozen=True, omit_defaults=True, gc=False):
    """A part builds an event with a blank envelope, and the log fills that in as it appends."""

    format: int = 0
    id: EventId = ""
    clock: Clock = 0
    time: str = ""
    actor: str = ""
    session: str = ""
    checkout: str = ""
    branch: str = ""

    @property
    def order(self) -> tuple[int, str]:
        return self.clock, self.id

    def keys(self) -> Iterable[str]:
        """What the index finds this event by."""
        return ()

    def summary(self) -> str:
        """One line for `cockpit log`."""
        return ""


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """A part of an event."""


class WriteRefused(Event, tag="write_refused", frozen=True):
    operation: str
    code: str
    message: str

    def summary(self) -> str:
        return f"{self.operation}: {self.message}"


def type_name(kind: type[Event]) -> str:
    return str(kind.__struct_config__.tag)


class Unreadable(NamedTuple):
    """Why a line gave no event. A newer release may be able to read it."""

    cause: str
    newer: bool = False


class _Envelope(Struct):
    format: int
    type: str


@cache
def _decoder(kind: type) -> msgspec.json.Decoder[Any]:
    """One a type, since building one takes long and a command reads few types."""
    return msgspec.json.Decoder(kind)


class Codec:
    """Reads the event types that the parts declare."""

    def __init__(self, kinds: Sequence[type[Event]]) -> None:
        self._kinds: dict[str, type] = {type_name(kind): kind for kind in kinds}
        self._kinds[type_name(WriteRefused)] = WriteRefused
        self.names = sorted(self._kinds)

    def decode(self, name: str, line: bytes) -> Event:
        event: Event = _decoder(self._kinds[name]).decode(line)
        return event

    def read(self, line: bytes) -> Event | Unreadable:
        if len(line) > EVENT_BYTES:
            return Unreadable("it is longer than 4 MB")
        try:
            envelope = _decoder(_Envelope).decode(line)
        except msgspec.ValidationError:
            return Unreadable("it is not a Cockpit event")
        except ValueError, RecursionError:
            return Unreadable("it is torn, or is not JSON")
        if envelope.format > FORMAT:
            return Unreadable(f"it has format {envelope.format}, and this release reads format {FORMAT}", newer=True)
        if envelope.type not in self._kinds:
            return Unreadable(f"this release does not know the type {envelope.type[:50]!r}", newer=True)
        try:
            event = self.decode(envelope.type, line)
        except (ValueError, RecursionError) as error:
            return Unreadable(str(error))
        is_whole = event.format == FORMAT and event.id and event.clock
        return event if is_whole else Unreadable("it lacks a format, an id or a clock")
