"""Listening on loopback, and running the application there until a signal comes."""

import errno
import gc
import socket

import uvicorn
from starlette.types import ASGIApp

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.web.streams import end_streams


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        end_streams()
        await super().shutdown(sockets)


def listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise CockpitError("usage", f"There is no port {port}.", "Give --port a number up to 65535, or 0 for any.")
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise
        cause = "is in use, perhaps by another board" if error.errno == errno.EADDRINUSE else "is not yours to use"
        fix = "Choose another with --port, or any free one: cockpit serve --port 0"
        raise Refused("port-in-use", f"Port {port} {cause}.", fix) from None


def run_server(app: ASGIApp, listener: socket.socket) -> None:
    # The command line turns it off, since its commands are short.
    gc.enable()
    # A look makes many small objects and few cycles.
    gc.freeze()
    gc.set_threshold(20_000, 2, 5)
    # Or a small response waits for the acknowledgement of its own headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app, log_level="critical", ws="none", proxy_headers=False, server_header=False, timeout_graceful_shutdown=2
    )
    _Server(config).run([listener])
