"""The event files. One never changes once it is written, so branches never conflict."""

import codecs
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from glass_cockpit.base.checkout import EVENTS_FOLDER, Checkout, as_name, as_path
from glass_cockpit.base.files import open_regular, write_atomically
from glass_cockpit.base.hashing import signature
from glass_cockpit.base.limits import EVENT_BYTES

_SMALL_BYTES = 256 * 1024
_LONGEST_LINE = len(codecs.BOM_UTF8) + EVENT_BYTES + len(b"\r\n")


class EventFiles:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._folder = os.path.join(checkout.root, EVENTS_FOLDER)
        self._signatures: dict[str, str] = {}

    def names(self) -> set[str]:
        try:
            with os.scandir(self._folder) as entries:
                return {as_name(entry.name) for entry in entries if entry.name.endswith(".jsonl") and entry.is_file()}
        except FileNotFoundError:
            return set()

    def listing(self) -> dict[str, str]:
        """Each file's name and signature. Lists again if a writer absorbed one meanwhile.

        Only damage changes an event file, so one command looks at each just once.
        """
        while True:
            with suppress(FileNotFoundError):
                names = self.names()
                for name in names - self._signatures.keys():
                    self._signatures[name] = signature(os.stat(f"{self._folder}/{as_path(name)}"))
                return {name: self._signatures[name] for name in sorted(names)}

    def lines(self, name: str) -> Iterator[tuple[int, bytes]]:
        return numbered_lines(os.path.join(self._folder, as_path(name)))

    def absorbable(self) -> list[str]:
        """The small files that git does not track yet. Each is looked at afresh, so that no damage is copied."""
        git = self._checkout.git
        tracked = git.tracked() if git else set()
        small = []
        for name in [name for name in self._signatures if f"{EVENTS_FOLDER}/{as_path(name)}" not in tracked]:
            with suppress(FileNotFoundError):
                found = os.stat(f"{self._folder}/{as_path(name)}")
                small += [name] if found.st_size < _SMALL_BYTES and signature(found) == self._signatures[name] else []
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
                os.unlink(f"{self._folder}/{as_path(name)}")


def numbered_lines(path: str) -> Iterator[tuple[int, bytes]]:
    """Splits on LF alone: other line separators may stand inside a JSON string.

    Of a line that is too long for an event, only enough is kept to show that.
    """
    with open_regular(path) as file:
        next_piece = partial(file.readline, _LONGEST_LINE)
        for number, raw in enumerate(iter(next_piece, b""), 1):
            if len(raw) == _LONGEST_LINE and not raw.endswith(b"\n"):
                yield number, raw
                next((piece for piece in iter(next_piece, b"") if piece.endswith(b"\n")), None)
            elif line := raw.removeprefix(codecs.BOM_UTF8).strip():
                yield number, line
