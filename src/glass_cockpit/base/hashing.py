"""Content hashes, behind a cache keyed on what the file system says of a file."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from blake3 import blake3

from glass_cockpit.base.cache import Cache
from glass_cockpit.base.files import open_regular
from glass_cockpit.base.limits import MB

DIGEST_PATTERN = r"\A[0-9a-f]{32}\Z"
_CHUNK_BYTES = 8 * MB
_HURRIED_SECONDS = 0.5
_HURRIED_FILE_BYTES = 256 * MB

Progress = Callable[[str, int, int], None]


def digest(data: bytes) -> str:
    return blake3(data).hexdigest(16)


def short_digest(text: str) -> str:
    return blake3(text.encode(errors="surrogatepass")).hexdigest(8)


def signature(stat: os.stat_result) -> str:
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def is_settled(stat: os.stat_result) -> bool:
    """A file changed within the clock's last tick could change again and keep its signature."""
    whole_seconds = stat.st_ctime_ns % 10**9 == 0
    return time.time() - stat.st_ctime > (2.0 if whole_seconds else 0.03)


class NotHashedYet(Exception):
    """A hurried caller met more hashing than it can wait for."""


class Hasher:
    def __init__(self, cache: Cache, progress: Progress | None = None) -> None:
        self.cache, self._progress = cache, progress
        self._hurried = False
        self._seconds_spent = 0.0

    @contextmanager
    def hurrying(self, hurried: bool) -> Iterator[None]:
        """Meanwhile, hashing that would take long raises NotHashedYet instead."""
        was_hurried, spent_before = self._hurried, self._seconds_spent
        self._hurried, self._seconds_spent = hurried or was_hurried, 0
        try:
            yield
        finally:
            self._hurried = was_hurried
            self._seconds_spent += spent_before

    def file(self, path: str, stat: os.stat_result) -> str:
        if known := self.cache.get(f"digest {path}", signature(stat)):
            return known.decode()
        if stat.st_size > _HURRIED_FILE_BYTES and not (self._hurried or is_settled(stat)):
            # A moment's wait now saves hashing a large new output a second time.
            time.sleep(0.05)
        settled = is_settled(stat)
        found = self._read(path, stat.st_size)
        if settled:
            self.cache.put(f"digest {path}", signature(stat), found.encode())
        return found

    def _read(self, path: str, size: int) -> str:
        if self._hurried and (size > _HURRIED_FILE_BYTES or self._seconds_spent > _HURRIED_SECONDS):
            raise NotHashedYet(path)
        started, done = time.monotonic(), 0
        hasher = blake3(max_threads=blake3.AUTO if size > _CHUNK_BYTES else 1)
        with open_regular(path) as file:
            while chunk := file.read(min(size + 1, _CHUNK_BYTES)):
                hasher.update(chunk)
                done += len(chunk)
                if self._progress and self._seconds_spent + time.monotonic() - started > 1:
                    self._progress(path, done, size)
        self._seconds_spent += time.monotonic() - started
        return hasher.hexdigest(16)
