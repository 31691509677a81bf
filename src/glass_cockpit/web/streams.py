"""Server-sent events, for `static/live.js`."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator

import msgspec
from starlette.responses import StreamingResponse

# A tunnel drops a quiet connection, and a page cannot tell a dead one from a quiet one.
_BEAT_SECONDS = 15
_BEAT = b"event: beat\ndata: 0\n\n"

Events = AsyncGenerator[tuple[str, object]]
"""Each event's name, and its data as something that JSON can hold."""

_waits: set[asyncio.Future[tuple[str, object]]] = set()


def event_stream(events: Events) -> StreamingResponse:
    """`events` is cancelled when the page goes or the server stops, so it tidies up in a `finally`."""
    return StreamingResponse(_lines(events), media_type="text/event-stream", headers={"cache-control": "no-store"})


def end_streams() -> None:
    """The server would otherwise wait for them for ever."""
    for wait in _waits:
        wait.cancel()


async def _lines(events: Events) -> AsyncIterator[bytes]:
    yield _BEAT
    while True:
        _waits.add(wait := asyncio.ensure_future(anext(events)))
        try:
            while not (await asyncio.wait([wait], timeout=_BEAT_SECONDS))[0]:
                yield _BEAT
        finally:
            _waits.discard(wait)
            wait.cancel()
        if wait.cancelled() or isinstance(wait.exception(), StopAsyncIteration):
            return
        name, data = wait.result()
        yield b"event: %s\ndata: %s\n\n" % (name.encode(), msgspec.json.encode(data))
