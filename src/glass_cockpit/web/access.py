"""Who may use the server: the person's token, and one that only views."""

import hashlib
import secrets
from contextlib import suppress

from glass_cockpit.base.files import read_bytes, write_atomically

_TOKEN_BYTES = 24


class Access:
    def __init__(self, token_file: str | None) -> None:
        """The token is kept in the file, so that an open page outlives a restart."""
        self.person = _kept_token(token_file) if token_file else secrets.token_hex(_TOKEN_BYTES)
        self.viewer = hashlib.sha256(self.person.encode()).hexdigest()[: 2 * _TOKEN_BYTES]
        self._ticket = ""

    def ticket(self) -> str:
        """Stands for the person's token, once: anyone on the machine can read a browser's arguments."""
        self._ticket = secrets.token_hex(_TOKEN_BYTES)
        return self._ticket

    def admit(self, *offered: str) -> str | None:
        """The strongest token that any of these stands for."""

        def holds(token: str) -> bool:
            return any(given and secrets.compare_digest(given.encode(), token.encode()) for given in offered)

        if holds(self._ticket):
            self._ticket = ""
            return self.person
        return next(filter(holds, (self.person, self.viewer)), None)


def _kept_token(path: str) -> str:
    with suppress(OSError, ValueError):
        if len(kept := bytes.fromhex(read_bytes(path, 1000).decode())) == _TOKEN_BYTES:
            return kept.hex()
    token = secrets.token_hex(_TOKEN_BYTES)
    with suppress(OSError):
        write_atomically(path, token.encode(), mode=0o600, durable=False)
    return token
