"""Copies of what runs used and wrote, for diffs and `restore`. No verdict depends on them."""

import os
from contextlib import suppress

import msgspec

from glass_cockpit.base.checkout import FOLDER, Checkout, as_path
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.base.hashing import digest
from glass_cockpit.base.limits import CITED_FILE_BYTES, MB

_FILE_BYTES = 16 * MB
_COMMAND_BYTES = 64 * MB


class Snapshots:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._room = _COMMAND_BYTES

    def _path(self, key: str) -> str:
        """A folder's record has only the start of each digest, so that is what names a snapshot."""
        return f"{self._checkout.root}/{FOLDER}/local/snapshots/{os.path.basename(key)[:16]}"

    def keep(self, key: str, content: bytes) -> None:
        if not os.path.exists(path := self._path(key)):
            with suppress(OSError):
                write_atomically(path, content, scratch=self._checkout.local, mode=0o600, durable=False)

    def keep_file(self, path: str, content_digest: str, size: int) -> None:
        if size <= min(_FILE_BYTES, self._room) and not os.path.exists(self._path(content_digest)):
            self._room -= size
            with suppress(OSError):
                self.keep(content_digest, read_bytes(path))

    def get(self, content_digest: str) -> bytes | None:
        with suppress(OSError):
            if digest(content := read_bytes(self._path(content_digest))).startswith(content_digest):
                return content
        return None

    def version(self, name: str, content_digest: str, commit: str) -> bytes | None:
        """A file's content by its digest: from a snapshot, the disk or git."""
        if (kept := self.get(content_digest)) is not None:
            return kept
        with suppress(OSError):
            if digest(content := read_bytes(self._checkout.path(name), CITED_FILE_BYTES)).startswith(content_digest):
                return content
        if not (self._checkout.git and self._checkout.contains(self._checkout.path(name))):
            return None
        versions = self._checkout.git.versions(as_path(name), commit)
        return next((content for content in versions if digest(content).startswith(content_digest)), None)

    def keep_members(self, key: str, members: dict[str, str]) -> None:
        self.keep(f"m{key}", msgspec.json.encode(members))

    def members(self, key: str) -> dict[str, str] | None:
        """The files behind a folder's one hash."""
        with suppress(OSError, ValueError):
            return msgspec.json.decode(read_bytes(self._path(f"m{key}")), type=dict[str, str])
        return None
