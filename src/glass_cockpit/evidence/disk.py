"""The facts that verdicts are derived from. Each is read once, and noted on the trail."""

import os
import stat as modes
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

import msgspec

from glass_cockpit.base.checkout import Checkout, as_name, as_path
from glass_cockpit.base.files import read_bytes, stat_or_none
from glass_cockpit.base.hashing import Hasher, NotHashedYet, is_settled, short_digest, signature
from glass_cockpit.base.limits import CITED_FILE_BYTES
from glass_cockpit.evidence.needs import Folder
from glass_cockpit.evidence.trail import Question, Trail
from glass_cockpit.source.library import Library
lazy from glass_cockpit.evidence.documents import readable_document
lazy from glass_cockpit.evidence.walking import walk, walk_visible
lazy from glass_cockpit.recorder.scratch import run_writing
lazy from glass_cockpit.source.outline import Outline

Files = Mapping[str, os.stat_result | None]
"""A folder's files. Where only their names count, they are not looked at."""

_SEPARATOR = "\n"
# Asked by an answer that can change while the disk does not, so that no verdict is kept on it.
_PASSING = ("passing", ".")


class Disk:
    """Paths are named as the log names them. A read that is forbidden raises OSError."""

    def __init__(self, checkout: Checkout, hasher: Hasher, trail: Trail) -> None:
        self.checkout, self.hasher, self._trail = checkout, hasher, trail
        self.library = Library(hasher.cache)
        self._answers: dict[Question, tuple[Any, str | None]] = {}
        self._digests: dict[str, str] = {}
        self._readers: dict[str, Callable[..., tuple[Any, str | None]]] = {
            "stat": _stat,
            "kind": _kind,
            "entries": _entries,
            "modules": _modules,
            "files": _files,
            "passing": lambda _: (None, None),
        }

    def token(self, question: Question) -> str | None:
        """Differs whenever the answer could. None if it cannot be trusted to."""
        try:
            return self._answer(question)[1]
        except OSError:
            return None

    def _answer(self, question: Question) -> tuple[Any, str | None]:
        if question not in self._answers:
            kind, name, *rest = question
            self._answers[question] = self._readers[kind](self.checkout.path(name), *rest)
        return self._answers[question]

    def _ask(self, *question: str) -> Any:
        self._trail.note(question)
        return self._answer(question)[0]

    def exists(self, name: str) -> bool:
        return bool(self._ask("kind", name))

    def file(self, name: str) -> os.stat_result | None:
        """None unless it is a regular file."""
        found: os.stat_result | None = self._ask("stat", name)
        return found if found and modes.S_ISREG(found.st_mode) else None

    def digest(self, name: str) -> str | None:
        if not (found := self.file(name)):
            return None
        if name not in self._digests:
            self._digests[name] = self._hash(self.checkout.path(name), found)
        return self._digests[name]

    def _hash(self, path: str, found: os.stat_result) -> str:
        try:
            return self.hasher.file(path, found)
        except NotHashedYet:
            self._trail.note(_PASSING)
            raise

    def content(self, name: str) -> bytes:
        """One byte more than can be cited, at most."""
        found = self.file(name)
        return read_bytes(self.checkout.path(name), min(found.st_size if found else 0, CITED_FILE_BYTES) + 1)

    def document(self, name: str) -> object:
        """None if it has no fields that can be read."""
        return self._trail.once(("document", name), lambda: readable_document(name, self.content(name)))

    def outline(self, name: str) -> Outline | None:
        digest = self.digest(name)
        return self.library.outline(digest, lambda: self.content(name)) if digest else None

    def run_writing(self, name: str) -> str | None:
        if run := run_writing(self.checkout, self.checkout.path(name)):
            self._trail.note(_PASSING)
        return run

    def entries(self, name: str) -> list[str] | None:
        entries: list[str] | None = self._ask("entries", name)
        return entries

    def modules(self, name: str) -> dict[str, str]:
        """What could be imported from a folder: each name, and the entry that would be loaded."""
        modules: dict[str, str] = self._ask("modules", name)
        return modules

    def files(self, folder: Folder) -> Files | None:
        files: Files | None = self._ask(*_files_question(folder))
        return files

    def members(self, folder: Folder) -> dict[str, str] | None:
        """A short digest of each of a folder's files."""
        if (files := self.files(folder)) is None or folder.names_only:
            return None if files is None else dict.fromkeys(files, "")
        question, path = _files_question(folder), self.checkout.path(folder.path)
        key, token = f"members {path} {question[2:]}", self.token(question)
        if token and (kept := self.hasher.cache.get(key, token)):
            return msgspec.json.decode(kept, type=dict[str, str])
        members = {name: self._hash(f"{path}/{as_path(name)}", stat)[:16] for name, stat in files.items() if stat}
        if token:
            self.hasher.cache.put(key, token, msgspec.json.encode(members))
        return members


def _files_question(folder: Folder) -> Question:
    how = "visible" if folder.git_visible else "names" if folder.names_only else "content"
    return "files", folder.path, _SEPARATOR.join(folder.patterns), _SEPARATOR.join(folder.skipped), how


def _stat(path: str) -> tuple[os.stat_result | None, str | None]:
    if not (found := stat_or_none(path)):
        return None, ""
    return found, signature(found) if is_settled(found) else None


def _kind(path: str) -> tuple[bool, str]:
    return (exists := stat_or_none(path) is not None), str(exists)


def _entries(path: str) -> tuple[list[str] | None, str]:
    try:
        entries = sorted(map(as_name, os.listdir(path)))
    except FileNotFoundError, NotADirectoryError:
        return None, ""
    return entries, short_digest("/".join(entries))


def _modules(path: str) -> tuple[dict[str, str], str]:
    entries = _entries(path)[0] or []
    modules: dict[str, str] = {}
    # Later ones win, as they do for Python: source, then an extension, then a package.
    for suffix in (".py", ".so"):
        modules |= {entry.partition(".")[0]: entry for entry in entries if _is_module_file(entry, suffix)}
    for entry in filter(str.isidentifier, entries):
        if os.path.exists(f"{path}/{entry}/__init__.py"):
            modules[entry] = f"{entry}/__init__.py"
    return modules, short_digest("/".join(modules.values()))


def _is_module_file(entry: str, suffix: str) -> bool:
    return entry.endswith(suffix) and (suffix == ".so" or entry.count(".") == 1)


def _files(path: str, patterns: str, skipped: str, how: str) -> tuple[Files | None, str | None]:
    if not os.path.isdir(path):
        return None, ""
    skip = skipped.split(_SEPARATOR) if skipped else []
    found = sorted(walk_visible(path, skip) if how == "visible" else walk(path, patterns.split(_SEPARATOR), skip))
    if how == "names":
        return dict.fromkeys(map(as_name, found)), short_digest("\0".join(found))
    files = {as_name(name): stat for name in found if (stat := stat_or_none(f"{path}/{name}"))}
    newest = max(files.values(), key=attrgetter("st_ctime_ns"), default=None)
    token = short_digest("\0".join([*files, *map(signature, files.values())]))
    return files, token if not newest or is_settled(newest) else None
