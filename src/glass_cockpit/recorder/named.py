"""Named paths: what a command's arguments name, and what the scripts and settings among them name in turn."""

import glob
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from glass_cockpit.base.files import read_bytes
from glass_cockpit.recorder import programs
from glass_cockpit.recorder.places import Places, is_prose
from glass_cockpit.recorder.probe_trace import users_python_path
from glass_cockpit.recorder.shell import makefile_as_shell, shell_commands

SCRIPTS = (".js", ".mjs", ".cjs", ".ts", ".r", ".rb", ".pl", ".jl", ".lua", ".awk", ".sql", ".smk", ".m", ".do")
_SETTINGS = (".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".json", ".jsonnet", ".gin", ".env", ".args")
# These name a project's folders in order to build or lint them.
_PACKAGING = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "package.json", "package-lock.json")
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_SCANNED_BYTES = 512 * 1024
_FILE_TESTS = frozenset({"-e", "-f", "-d", "-s", "-r", "-x", "-L", "-nt", "-ot"})
_TEXT_WORD = r"""["']([^"'\n]{1,300})["'](?!\s*[:=])|(?<![\w./~*-])([\w./~*-]++)(?!["']?\s*[:=])"""
_FILE_NAME = r"[\w./~-]*\.[A-Za-z]\w{0,9}"


class PythonEntry(NamedTuple):
    """A script, `-m` module or `-c` snippet that a command gives to Python."""

    kind: str
    target: str
    search_path: tuple[str, ...]
    escapes_probe: bool


class Naming:
    def __init__(self, places: Places, environment: Mapping[str, str]) -> None:
        self._places, self._environment = places, environment
        self.files: set[str] = set()
        self.groups: set[tuple[str, str]] = set()
        """A folder, and a pattern for paths in it."""
        self.wildcards: set[tuple[str, str]] = set()
        """Patterns that `make` expands, whose listings look like its search for implicit rules."""
        self.tested: set[str] = set()
        self.touched: set[str] = set()
        self.spelled: set[str] = set()
        """Every exact path, whether or not it is there."""
        self.entries: set[PythonEntry] = set()
        self.programs: set[str] = set()
        self.self_reliant: set[str] = set()
        """Programs that find their own inputs."""
        self.words: set[str] = set()
        self._scanned: set[str] = set()

    def command(self, words: Sequence[str], folder: str, probed: bool = True) -> None:
        program, arguments = programs.program_name(words[0]), list(words[1:])
        if program == "git":
            return
        self.words.update(re.findall(r"\w+", " ".join(words)))
        self.programs.add(program)
        if programs.is_python(program) or (program == "*" and any(word.endswith(".py") for word in arguments)):
            arguments = self._python(arguments, folder, probed)
        elif program in programs.SHELLS or program in (".", "source"):
            arguments = self._shell(arguments, folder, probed)
        elif program in programs.MAKES:
            self._make(arguments, folder, probed)
        elif program in programs.LAUNCHERS and (start := _launched(arguments, folder)) is not None:
            keeps_probe = not any(word == "-i" or _replaces_python_path(word) for word in arguments[:start])
            self.command(arguments[start:], folder, probed and keeps_probe)
            arguments = arguments[:start]
        elif program in programs.UTILITIES or program in programs.LAUNCHERS or program == "wildcard":
            self._utility(program, arguments, folder)
        else:
            arguments = self._other_program(words[0], arguments, folder, probed)
        for argument in arguments:
            self.name(argument, [folder])

    def name(self, text: str, folders: Iterable[str], prose: bool = True) -> None:
        """Note whatever `text` names, seen from any of these folders."""
        pieces = re.split(r"""[\s=,:@;'"()]+""", text)
        spellings = {text, text.partition("=")[2], *(piece for piece in pieces if "." in piece or "/" in piece)}
        for spelling in filter(None, spellings):
            for path in _resolved(spelling, folders):
                if prose or not is_prose(path):
                    self._path(path)

    def test(self, text: str, folders: Iterable[str]) -> None:
        self.tested.update(path for path in _resolved(text, folders) if "*" not in path and self._places.matters(path))

    def test_file_names(self, texts: Iterable[str], folders: Sequence[str]) -> None:
        """For code that asks whether something exists, where no observer sees what."""
        for text in texts:
            if re.fullmatch(_FILE_NAME, text := text.removeprefix("*/")):
                self.test(text, folders)

    def scan(self, path: str, folder: str) -> None:
        """Follow the names in a settings file, or in a script of another language."""
        is_script = path.lower().endswith(SCRIPTS)
        if not (is_script or is_settings(path)) or os.path.basename(path) in _PACKAGING:
            return
        text, folders = self.read_words(path), [folder, os.path.dirname(path)]
        for line in text.splitlines():
            found = [quoted or bare for quoted, bare in re.findall(_TEXT_WORD, line) if quoted or not is_script]
            for word in found if not line.lstrip().startswith(("#", "//")) else ():
                self.name(re.sub(r"\$?\{[^}]*\}", "*", word), folders, prose=False)
                if is_script and word.startswith("."):
                    self.name(word + os.path.splitext(path)[1], folders)
            if is_script and re.search(r"(?i)exists|isfile|stat", line):
                self.test_file_names(found, folders)

    def _path(self, path: str) -> None:
        if "\0" in path or not self._places.matters(path):
            return
        if os.path.isfile(path):
            self.spelled.add(path)
            if path not in self.files:
                self.files.add(path)
                self.scan(path, os.getcwd())
        elif os.path.isdir(path):
            if not self._places.is_too_wide(path):
                self.groups.add((path, "*"))
        elif group := self._pattern(path):
            self.groups.add(group)
        else:
            self.spelled.add(path)

    def _pattern(self, path: str) -> tuple[str, str] | None:
        if not (magic := re.search(r"/[^/]*[*?\[]", path)):
            return None
        folder, pattern = path[: magic.start()] or "/", path[magic.start() + 1 :]
        # In the project's root, only a pattern with some substance can be meant as a path.
        if self._places.is_too_wide(folder) and not (re.search(r"\w\w", pattern) and self._places.is_project(folder)):
            return None
        return (folder, pattern) if next(glob.iglob(pattern, root_dir=folder, recursive=True), None) else None

    def _python(self, arguments: list[str], folder: str, probed: bool) -> list[str]:
        """Returns the arguments that are not code."""
        search = [os.path.join(folder, entry) for entry in users_python_path(self._environment)]
        for place, word in enumerate(arguments):
            flags = re.match(r"-([A-VYZa-z]*?)([cm]|$)", word)
            probed = probed and not (flags and set(flags[1]) & set("IES"))
            if flags and flags[2]:
                target, *rest = [word[flags.end() :], *arguments[place + 1 :]][not word[flags.end() :] :] or [""]
                kind = "module" if flags[2] == "m" else "snippet"
                self.entries.add(PythonEntry(kind, target, (folder, *search), not probed))
                return self._without_scripts(rest, folder, probed) if kind == "module" else rest
            if not word.startswith("-") and arguments[place - 1 : place] not in (["-W"], ["-X"]):
                self._script(word, folder, probed)
                return arguments[place + 1 :]
        return []

    def _script(self, word: str, folder: str, probed: bool) -> None:
        search = [os.path.join(folder, entry) for entry in users_python_path(self._environment)]
        for path in _resolved(word, [folder]):
            path = f"{path}/__main__.py" if os.path.isdir(path) else path
            if os.path.isfile(path) and self._places.matters(path):
                self.spelled.add(path)
                self.entries.add(PythonEntry("script", path, (os.path.dirname(path), *search), not probed))

    def _without_scripts(self, arguments: list[str], folder: str, probed: bool) -> list[str]:
        """Python files given to a Python tool are code to run, not data."""
        scripts = [word for word in arguments if word.partition("::")[0].endswith(".py")]
        for word in scripts:
            self._script(word.partition("::")[0], folder, probed)
        return [word for word in arguments if word not in scripts]

    def _shell(self, arguments: list[str], folder: str, probed: bool) -> list[str]:
        for place, word in enumerate(arguments):
            if re.fullmatch(r"-[a-z]*c[a-z]*", word) and arguments[place + 1 :]:
                self._lines(arguments[place + 1], folder, probed, arguments[place + 2 :])
                return arguments[place + 2 :]
            if word[:1] not in "-+" and arguments[place - 1 : place] not in (["-o"], ["-eo"], ["-euo"]):
                self.test(word, [folder])
                for path in _resolved(word, [folder]):
                    self._lines(self.read_words(path), folder, probed, arguments[place:], os.path.dirname(path))
                break
        return arguments

    def _lines(self, script: str, folder: str, probed: bool, arguments: Sequence[str] = (), beside: str = "") -> None:
        self.words.update(re.findall(r"\w+", script))
        given = {str(place): word for place, word in enumerate(arguments)} | {"@": " ".join(arguments[1:])}
        # Where a `cd` ends is not worked out, so names count from every folder that the script may be in.
        folders = [folder, *([beside] if beside not in ("", folder) and "dirname" in script else [])]
        for words in shell_commands(script, {**self._environment, **given}):
            probed = probed and not (words[0] == ":" and any(map(_replaces_python_path, words)))
            if words[0] in ("cd", "pushd") and words[1:]:
                folders += [
                    path for path in _resolved(words[-1], folders) if os.path.isdir(path) and path not in folders
                ]
                continue
            for place in folders[:8]:
                self.command(words, place, probed)

    def _make(self, arguments: list[str], folder: str, probed: bool) -> None:
        options = dict(pairwise(arguments))
        folder = os.path.normpath(os.path.join(folder, options.get("-C", ".")))
        for name in [options["-f"]] if "-f" in options else _MAKEFILES:
            self.name(name, [folder])
            self._lines(makefile_as_shell(self.read_words(os.path.join(folder, name))), folder, probed)

    def _utility(self, program: str, arguments: list[str], folder: str) -> None:
        operands = [word for word in arguments if not word.startswith("-")]
        if program == "touch":
            self.touched.update(path for word in operands for path in _resolved(word, [folder]))
        elif program in ("[", "[[", "test"):
            for flag, word in pairwise(arguments):
                if flag in _FILE_TESTS:
                    self.test(word, [folder])
        elif program in ("stat", "ls", "du", "wildcard"):
            for word in operands:
                self.test(word, [folder])
        if program == "wildcard":
            paths = [path for word in operands for path in _resolved(word, [folder]) if "*" in os.path.basename(path)]
            self.wildcards.update(os.path.split(path) for path in paths)
        elif program in programs.LOOKS_THROUGH_FOLDERS and ("." in operands or not operands):
            self.self_reliant.add(program)

    def _other_program(self, word: str, arguments: list[str], folder: str, probed: bool) -> list[str]:
        program = programs.program_name(word)
        path = next(iter(_resolved(word, [folder])), None) if "/" in word else shutil.which(word)
        interpreter = _interpreter(path) if path else ""
        if path and interpreter and self._places.matters(path) and (programs.is_python(interpreter) or "/" in word):
            self.command([interpreter, path, *arguments], folder, probed)
            return []
        if program in programs.PYTHON_TOOLS or programs.is_python(interpreter):
            return self._without_scripts(arguments, folder, probed)
        if path and os.path.isfile(path):
            self.self_reliant.add(program)
            self._path(path)
        return arguments

    def read_words(self, path: str) -> str:
        """Returns the text. It is empty the second time, so that scripts which name each other come to an end."""
        if path not in self._scanned:
            self._scanned.add(path)
            with suppress(OSError, ValueError):
                if len(content := read_bytes(path, _SCANNED_BYTES + 1)) <= _SCANNED_BYTES:
                    self.words.update(re.findall(r"\w+", text := content.decode("utf-8-sig", errors="replace")))
                    return text
        return ""


def is_settings(path: str) -> bool:
    return path.lower().endswith(_SETTINGS)


def _resolved(text: str, folders: Iterable[str]) -> list[str]:
    """A computed start, as in `$ROOT/data`, is taken to be one of the folders."""
    text = os.path.expanduser(re.sub(r"^(\*/)+", "", text)) if "\0" not in text and len(text) < 1024 else ""
    return list(dict.fromkeys(os.path.normpath(os.path.join(folder, text)) for folder in folders)) if text else []


def _replaces_python_path(word: str) -> bool:
    return word.startswith("PYTHONPATH=")


def _launched(arguments: list[str], folder: str) -> int | None:
    """Where a launcher's own arguments end."""
    for place, word in enumerate(arguments):
        name = programs.program_name(word)
        known = programs.is_python(name) or name in programs.PYTHON_TOOLS or word.endswith(".py")
        if "=" not in word and (known or shutil.which(os.path.join(folder, word) if "/" in word else word)):
            return place
    return None


def _interpreter(path: str) -> str:
    if path.endswith(".py"):
        return "python"
    with suppress(OSError):
        if found := re.match(rb"#! *(?:\S*/env +(?:-\S+ +)*)?(\S+)", read_bytes(path, 256)):
            return programs.program_name(os.fsdecode(found[1]))
    return ""
