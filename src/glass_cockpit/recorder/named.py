"""Named paths: what some text names, and what the scripts and settings among those name in turn."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from enum import Enum
from typing import NamedTuple
lazy import glob

from glass_cockpit.base.files import read_bytes
from glass_cockpit.recorder.places import Places, is_prose

SCRIPTS = (
    *(".js", ".mjs", ".cjs", ".ts", ".r", ".rb", ".pl", ".pm", ".jl", ".lua", ".awk", ".sql", ".smk", ".m", ".do"),
    *(".c", ".cc", ".cpp", ".go", ".rs"),
)
_SETTINGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".json", ".jsonnet", ".gin", ".env", ".args")
_LISTS = (".txt", ".lst", ".list", ".csv", ".tsv", ".jsonl", ".manifest")
# These name a project's folders in order to build, lint or track them.
_PACKAGING = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "package.json", "package-lock.json", "dvc.yaml")
_SCANNED_BYTES = 512 * 1024
_TEXT_WORD = r"""["'`]([^"'`\n]{1,300})["'`](?!\s*[:=])|(?<![\w./~*-])([\w./~*-]++)(?!["']?\s*[:=])"""
_LIST_ITEM = r"""(?m)(?:^|[,\t"])([\w./~-][^,\t"\r\n]{0,300}\.[A-Za-z]\w{0,9})(?=[,\t"\r]|$)"""
_FILE_TEST = r"(?i:exists|isfile|stat|access|file\?)|(?<!\w)-[edfrs]\b"

Group = tuple[str, str]
"""A folder, and a pattern for paths in it."""


class PythonEntry(NamedTuple):
    """A script, `-m` module or `-c` snippet that a command gives to Python."""

    kind: str
    target: str
    search_path: tuple[str, ...]
    escapes_probe: bool


class Reader(Enum):
    """Who may open what is named, which says whether prose and Python source can be meant."""

    LIBRARY = "native code in a process with the probe: neither"
    GIVEN = "whoever takes it as an argument: only by their own names"
    UNSEEN = "a program that may have no observer: both"


class Naming:
    def __init__(self, places: Places) -> None:
        self._places = places
        self.files: set[str] = set()
        self.groups: dict[Group, bool] = {}
        """Each with whether the prose and Python source in it count too."""
        self.wildcards: set[Group] = set()
        """Patterns that were matched against names alone."""
        self.tested: set[str] = set()
        self.missing: set[str] = set()
        """Files that would have been read had they been there."""
        self.touched: set[str] = set()
        self.targets: dict[str, bool] = {}
        """Paths and patterns named as a place to write, each with whether that replaces what was there."""
        self.prerequisites: dict[str, set[str]] = {}
        self.spelled: set[str] = set()
        """Every exact path, whether or not it is there."""
        self.entries: set[PythonEntry] = set()
        self.programs: set[str] = set()
        self.self_reliant: set[str] = set()
        """Programs that find their own inputs."""
        self.words: set[str] = set()
        self._scanned: set[str] = set()

    def name(self, text: str, folders: Sequence[str], reader: Reader = Reader.GIVEN) -> None:
        """Note whatever `text` names, seen from any of these folders."""
        pieces = re.split(r"""[\s=,:@;'"()]+""", text)
        spellings = {text, text.partition("=")[2], *(piece for piece in pieces if "." in piece or "/" in piece)}
        for spelling in filter(None, spellings):
            for path in resolved(spelling, folders):
                if reader is not Reader.LIBRARY or not is_prose(path):
                    self._path(path, reader, folders[0])

    def expect(self, text: str, folders: Sequence[str]) -> None:
        """For what a program would read: it counts even where nothing is there yet."""
        for path in self._matters(text, folders) if re.fullmatch(r"[\w./~*?-]*[./][\w*?-]+", text) else ():
            if (group := self._group(path)) and os.path.isdir(group[0]):
                self.groups[group] = True
            elif not (os.path.lexists(path) or "*" in (path := group[0] if group else path)):
                self.missing.add(path)

    def test(self, text: str, folders: Sequence[str]) -> None:
        for path in self._matters(text, folders):
            if group := self._group(path):
                self.wildcards.add(group)
            elif "*" not in path:
                self.tested.add(path)

    def test_file_names(self, texts: Iterable[str], folders: Sequence[str]) -> None:
        """For code that asks whether something exists, where no observer sees what."""
        for text in texts:
            if re.fullmatch(r"[\w./~*-]*\w", text):
                self.test(text, folders)

    def target(self, text: str, folder: str, replaces: bool) -> None:
        for path in self._matters(text, [folder]):
            self.targets[path] = replaces and self.targets.get(path, True)
            self.spelled.add(path)

    def scan(self, path: str, folder: str, reader: Reader = Reader.LIBRARY) -> None:
        """Follow the names in a settings file, in a list of files, or in a script of another language."""
        folders = [folder, os.path.dirname(path)]
        if path.lower().endswith(SCRIPTS):
            self._scan_script(path, folders)
        elif is_list(path):
            self._scan_list(path, folders, reader)
        elif is_settings(path) and os.path.basename(path) not in _PACKAGING:
            for line in _without_comments(self.read_words(path)):
                for quoted, bare in re.findall(_TEXT_WORD, line):
                    self.name(_as_pattern(quoted or bare), folders, reader)

    def _scan_script(self, path: str, folders: Sequence[str]) -> None:
        for line in _without_comments(self.read_words(path)):
            texts = [_as_pattern(quoted) for quoted, _ in re.findall(_TEXT_WORD, line) if quoted]
            for text in texts:
                self.name(text, folders, Reader.UNSEEN)
                if text.startswith(("./", "../")):
                    self.name(module := text + os.path.splitext(path)[1], folders)
                    self.test(module, folders[1:])
            if re.search(_FILE_TEST, line):
                self.test_file_names(texts, folders)

    def _scan_list(self, path: str, folders: Sequence[str], reader: Reader) -> None:
        """It may as well be prose or data, so only a whole line or cell that is a file counts."""
        items = list(dict.fromkeys(re.findall(_LIST_ITEM, self._read_once(path))))
        if any(os.path.isfile(found) for item in items[:20] for found in resolved(item, folders)):
            for found in filter(os.path.isfile, (found for item in items for found in resolved(item, folders))):
                self.name(found, folders, reader)

    def _matters(self, text: str, folders: Sequence[str]) -> list[str]:
        return [path for path in resolved(text, folders) if self._places.matters(path)]

    def _path(self, path: str, reader: Reader, folder: str) -> None:
        if "\0" in path or not self._places.matters(path):
            return
        if os.path.isfile(path):
            self.spelled.add(path)
            if path not in self.files:
                self.files.add(path)
                self.scan(path, folder, reader if reader is Reader.UNSEEN else Reader.LIBRARY)
        elif os.path.isdir(path):
            if not self._places.is_too_wide(path):
                self._add_group((path, "*"), reader)
        elif (group := self._group(path)) and next(glob.iglob(group[1], root_dir=group[0], recursive=True), None):
            self._add_group(group, reader)
        else:
            self.spelled.add(path)
            self._stem(path, reader)

    def _stem(self, path: str, reader: Reader) -> None:
        """A program may add the suffix itself, as to the prefix of a checkpoint."""
        folder, name = os.path.split(path)
        if name and "." not in name and "*" not in path and not self._places.is_too_wide(folder):
            pattern = f"{glob.escape(name)}.*"
            if any(not found.endswith(".py") for found in glob.iglob(pattern, root_dir=folder)):
                self._add_group((folder, pattern), reader)

    def _add_group(self, group: Group, reader: Reader) -> None:
        self.groups[group] = self.groups.get(group, False) or reader is Reader.UNSEEN

    def _group(self, path: str) -> Group | None:
        if not (group := split_pattern(path)):
            return None
        # In the project's root, only a pattern with some substance can be meant as a path.
        substantial = re.search(r"\w\w|\.\w$", group[1]) and self._places.is_project(group[0])
        return group if substantial or not self._places.is_too_wide(group[0]) else None

    def read_words(self, path: str) -> str:
        self.words.update(re.findall(r"\w+", text := self._read_once(path)))
        return text

    def _read_once(self, path: str) -> str:
        """Empty the second time, so that scripts which name each other come to an end."""
        if path in self._scanned:
            return ""
        self._scanned.add(path)
        return read_text(path)


def read_text(path: str) -> str:
    """Empty for a file that is missing, or too large to be a script or settings."""
    with suppress(OSError, ValueError):
        if os.path.getsize(path) <= _SCANNED_BYTES:
            return read_bytes(path).decode("utf-8-sig", errors="replace")
    return ""


def is_settings(path: str) -> bool:
    return path.lower().endswith(_SETTINGS)


def is_list(path: str) -> bool:
    return path.lower().endswith(_LISTS) or "." not in os.path.basename(path)


def split_pattern(path: str) -> Group | None:
    magic = re.search(r"/[^/]*[*?\[]", path)
    return (path[: magic.start()] or "/", path[magic.start() + 1 :]) if magic else None


def resolved(text: str, folders: Iterable[str]) -> list[str]:
    """A computed start, as in `$ROOT/data`, is taken to be one of the folders."""
    text = os.path.expanduser(re.sub(r"^(\*/)+", "", text)) if "\0" not in text and len(text) < 1024 else ""
    return list(dict.fromkeys(os.path.normpath(os.path.join(folder, text)) for folder in folders)) if text else []


def _without_comments(text: str) -> list[str]:
    return [line for line in text.splitlines() if not re.match(r"\s*(#(?!include)|//)", line)]


def _as_pattern(text: str) -> str:
    return re.sub(r"\$?\{[^}]*\}|\$\w+|%[-\d.]*[sd]", "*", text)
