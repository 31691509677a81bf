"""Changes to a repository's files, all worked out before any is made."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import ancestors, is_under, read_bytes, write_atomically
from glass_cockpit.base.limits import CONFIG_BYTES

_BOM = "\ufeff"


class Unsafe(Exception):
    """A file cannot be edited without risk to what it holds. The message goes after its name."""


class _File(NamedTuple):
    """Edits see LF and no byte-order mark. Both are put back on saving, as are bytes that are not UTF-8."""

    text: str | None = None
    mode: int | None = None
    bom: str = ""
    newline: str = "\n"

    def encoded(self, text: str) -> bytes:
        return (self.bom + text.replace("\n", self.newline)).encode(errors="surrogateescape")


class Draft:
    """The files as they will be. Paths are from the root, and two links to one file are one file."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._found: dict[str, _File] = {}
        self._texts: dict[str, str | None] = {}
        self._spelled: dict[str, str] = {}
        self._programs: set[str] = set()
        self._moves: dict[str, str] = {}

    def copy(self) -> Draft:
        """For trying an edit out."""
        other = Draft(self.checkout)
        other._texts, other._moves = dict(self._texts), dict(self._moves)
        return other

    @cached_property
    def git_folder(self) -> str:
        """The git directory that linked worktrees share."""
        git = self.checkout.git
        return os.path.realpath(self.absolute(git.lines("rev-parse", "--git-common-dir")[0] if git else ".git"))

    def is_gits(self, path: str) -> bool:
        """In the git directory, and not in a work tree that a bare repository holds."""
        is_work = is_under(self.checkout.root, self.git_folder) and self.checkout.contains(path)
        return is_under(path, self.git_folder) and not is_work

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.checkout.root, path))

    def real(self, path: str) -> str:
        return spelled if (spelled := self.absolute(path)) in self._moves else os.path.realpath(spelled)

    def name(self, path: str) -> str:
        return self.checkout.name(self.absolute(path))

    def text(self, path: str) -> str | None:
        real = self.real(path)
        return self._texts[real] if real in self._texts else self._file(real).text

    def peek(self, path: str) -> str:
        """Empty for a file that is absent or cannot be read."""
        with suppress(Unsafe):
            return self.text(path) or ""
        return ""

    def put(self, path: str, text: str | None, is_program: bool = False) -> None:
        """None deletes."""
        if text != self.text(path):
            real = self.real(path)
            self._require_writable(self.absolute(path), real)
            self._texts[real], self._spelled[real] = text, self.absolute(path)
            self._programs |= {real} if is_program else set()

    def move(self, path: str, target: str) -> None:
        """A link is moved itself. Whatever is then put at `path` is a new file."""
        self._moves[self.absolute(path)] = self.absolute(target)
        self._found[self.absolute(path)] = _File()
        self._texts.pop(self.absolute(target), None)

    @property
    def written(self) -> list[str]:
        edited = [real for real, text in self._changes() if text is not None]
        return [self.name(path) for path in [*self._moves.values(), *edited]]

    @property
    def removed(self) -> list[str]:
        gone = [*(real for real, text in self._changes() if text is None), *self._moves]
        return [self.name(path) for path in gone if self.text(path) is None]

    def save(self) -> None:
        for source, target in self._moves.items():
            os.replace(source, target)
        for real, text in list(self._changes()):
            if text is None:
                self._delete(real)
                continue
            file = self._file(real)
            os.makedirs(scratch := self.checkout.sheltered, exist_ok=True)
            mode = 0o777 if real in self._programs and not file.mode else None
            write_atomically(real, file.encoded(text), scratch=scratch, mode=mode)

    def _changes(self) -> Iterator[tuple[str, str | None]]:
        return ((real, text) for real, text in self._texts.items() if text != self._file(real).text)

    def _file(self, real: str) -> _File:
        if real not in self._found:
            self._found[real] = _read(real)
        return self._found[real]

    def _require_writable(self, spelled: str, real: str) -> None:
        if not (self.is_gits(spelled) if self.is_gits(real) else self.checkout.contains(real)):
            raise Unsafe("leads out of the repository")
        folder = next(filter(os.path.lexists, ancestors(real)))
        mode = self._file(real).mode
        if not os.access(folder, os.W_OK) or (mode is not None and not mode & stat.S_IWUSR):
            raise Unsafe("is read-only")

    def _delete(self, real: str) -> None:
        os.unlink(real)
        with suppress(OSError):
            for folder in ancestors(self._spelled[real]):
                if folder == self.checkout.root or self.is_gits(folder):
                    break
                os.rmdir(folder)


def _read(path: str) -> _File:
    try:
        content, mode = read_bytes(path, CONFIG_BYTES + 1), stat.S_IMODE(os.stat(path).st_mode)
    except FileNotFoundError:
        return _File()
    except OSError as error:
        raise Unsafe(f"cannot be read ({(error.strerror or '').lower()})") from None
    if len(content) > CONFIG_BYTES:
        raise Unsafe("is larger than 4 MB")
    if b"\0" in content:
        raise Unsafe("is not saved as UTF-8")
    text = content.decode(errors="surrogateescape")
    bom = _BOM if text.startswith(_BOM) else ""
    newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
    return _File(text.removeprefix(bom).replace(newline, "\n"), mode, bom, newline)
