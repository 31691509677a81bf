"""The event files. One never changes once it is written, so branches never conflict."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from glass_cockpit.base.checkout import FOLDER, Checkout, as_name, as_path
from glass_cockpit.base.files import open_regular, write_atomically
from glass_cockpit.base.hashing import signature

EVENTS_FOLDER = f"{FOLDER}/events"
_SMALL_BYTES = 256 * 1024


class EventFiles:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._folder = os.path.join(checkout.root, EVENTS_FOLDER)

    def names(self) -> set[str]:
        try:
            with os.scandir(self._folder) as entries:
                return {as_name(entry.name) for entry in entries if entry.name.endswith(".jsonl") and entry.is_file()}
        except FileNotFoundError:
            return set()

    def listing(self) -> dict[str, str]:
        """Each file's name and signature. Lists again if a writer absorbed one meanwhile."""
        while True:
            with suppress(FileNotFoundError):
                return {name: signature(os.stat(f"{self._folder}/{as_path(name)}")) for name in sorted(self.names())}

    def lines(self, name: str) -> Iterator[tuple[int, bytes]]:
        return numbered_lines(os.path.join(self._folder, as_path(name)))

    def absorbable(self) -> list[str]:
        """The small files that git does not track yet."""
        git = self._checkout.git
        names = map(os.path.basename, git.untracked(EVENTS_FOLDER)) if git else self.names()
        small = []
        for name in names:
            with suppress(FileNotFoundError):
                if name.isascii() and os.path.getsize(os.path.join(self._folder, name)) < _SMALL_BYTES:
                    small.append(name)
        return small

    def write(self, lines: list[bytes], absorbing: Iterable[str]) -> None:
        """The new file is safely on disk before any old one goes, so a crash leaves duplicates at worst."""
        absorbed, earlier = [], []
        for name in absorbing:
            with suppress(FileNotFoundError):
                earlier += [line for _, line in self.lines(name)]
                absorbed.append(name)
        content = b"\n".join(dict.fromkeys([*earlier, *lines])) + b"\n"
        write_atomically(f"{self._folder}/{os.urandom(12).hex()}.jsonl", content, scratch=self._checkout.local)
        for name in absorbed:
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(self._folder, name))


def numbered_lines(path: str) -> Iterator[tuple[int, bytes]]:
    """Splits on LF alone: other line separators may stand inside a JSON string."""
    with open_regular(path) as file:
        for number, raw in enumerate(file, 1):
            if line := raw.removeprefix(codecs.BOM_UTF8).strip():
                yield number, line
