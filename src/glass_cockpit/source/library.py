"""Outlines by content, so that each version of a file is parsed once."""

import sys
from collections.abc import Callable

import msgspec

from glass_cockpit.base.cache import Cache, code_stamp
from glass_cockpit.base.hashing import digest
lazy from glass_cockpit.source.outline import Outline
lazy from glass_cockpit.source.outliner import outline_source


class Library:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._loaded: dict[str, Outline] = {}

    def outline(self, content_digest: str, read: Callable[[], bytes]) -> Outline:
        if content_digest not in self._loaded:
            self._loaded[content_digest] = self._load(f"outline {content_digest}", read)
        return self._loaded[content_digest]

    def _load(self, key: str, read: Callable[[], bytes]) -> Outline:
        # What parses at all depends on the Python that runs Cockpit.
        stamp = f"{code_stamp('source')} {sys.hexversion}"
        if kept := self._cache.get(key, stamp):
            return msgspec.msgpack.decode(kept, type=Outline)

        outline = outline_source(content := read())
        # The file may have been saved again since it was hashed.
        self._cache.put(f"outline {digest(content)}", stamp, msgspec.msgpack.encode(outline))
        return outline
