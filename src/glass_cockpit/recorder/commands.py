"""Reading a command line for the programs that it starts and the paths that it gives them."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from glass_cockpit.base.files import read_bytes, which
from glass_cockpit.recorder import programs
from glass_cockpit.recorder.named import Naming, PythonEntry, Reader, read_text, resolved
from glass_cockpit.recorder.places import Places
from glass_cockpit.recorder.probe_trace import PROBE_FOLDER, users_python_path, with_probe
from glass_cockpit.recorder.shell import HERE_DOCUMENT, shell_commands
lazy from glass_cockpit.recorder.makefile import MAKEFILES, Makefile

_FILE_TESTS = frozenset({"-e", "-f", "-d", "-s", "-r", "-x", "-L", "-nt", "-ot"})
_OPEN_NOTHING = frozenset({"mkdir", "rm", "rmdir", "chmod", "basename", "mktemp"})
# The value of one of these may be a program's name too, as in `conda run -n test`.
_LAUNCHER_OPTIONS = frozenset({"-n", "--name", "--with", "--extra", "--group", "--python", "--from", "--env"})
_MOST_SCRIPT_READINGS = 200


class Setting(NamedTuple):
    """Where a command starts."""

    folder: str
    python_path: str

    @property
    def has_probe(self) -> bool:
        return PROBE_FOLDER in self.python_path

    def after(self, words: Sequence[str]) -> Setting:
        """With the last assignment to PYTHONPATH among these words."""
        values = [word.partition("=")[2] for word in words if word.startswith("PYTHONPATH=")]
        return self._replace(python_path=values[-1]) if values else self


class CommandReader:
    def __init__(self, naming: Naming, places: Places, environment: Mapping[str, str]) -> None:
        self._naming, self._places, self._environment = naming, places, environment
        self._python_path = with_probe(environment, "")["PYTHONPATH"]
        self._readings: set[tuple[object, ...]] = set()

    def read(self, words: Sequence[str], folder: str, python_path: str | None = None) -> None:
        self._command(words, Setting(folder, self._python_path if python_path is None else python_path))

    def _command(self, words: Sequence[str], at: Setting) -> None:
        program, arguments = programs.program_name(words[0]), list(words[1:])
        if program == "git":
            return
        self._naming.words.update(re.findall(r"\w+", " ".join(words)))
        self._naming.programs.add(program)
        if programs.is_python(program) or (program == "*" and any(word.endswith(".py") for word in arguments)):
            arguments = self._python(arguments, at)
        elif program in programs.SHELLS or program in (".", "source"):
            arguments = self._shell(arguments, at)
        elif program in programs.MAKES:
            arguments = self._make(arguments, at)
        elif program in programs.LAUNCHERS and (start := _launched(arguments, at.folder)) is not None:
            own, emptied = arguments[:start], at._replace(python_path="")
            self._command(arguments[start:], (emptied if program == "env" and {"-i", "-"} & {*own} else at).after(own))
            arguments = own
        elif program in programs.UTILITIES or program in programs.LAUNCHERS or program in programs.SYNTAX:
            arguments = self._utility(program, arguments, at.folder)
        else:
            arguments = self._other_program(words[0], arguments, at)
        for argument in arguments:
            if not argument.startswith("PYTHONPATH="):
                self._naming.name(argument, [at.folder], Reader.GIVEN if at.has_probe else Reader.UNSEEN)

    def _python(self, arguments: list[str], at: Setting) -> list[str]:
        """Returns the arguments that are not code."""
        for place, word in enumerate(arguments):
            flags = re.match(r"-([A-VYZa-z]*?)([cm]|$)", word)
            if flags and set(flags[1]) & set("IES"):
                at = at._replace(python_path=at.python_path.replace(PROBE_FOLDER, ""))
            if flags and flags[2]:
                target, *rest = [word[flags.end() :], *arguments[place + 1 :]][not word[flags.end() :] :] or [""]
                self._entry("module" if flags[2] == "m" else "snippet", target, at.folder, at)
                return self._without_scripts(rest, at) if flags[2] == "m" else rest
            if word in ("-", HERE_DOCUMENT):
                if HERE_DOCUMENT in arguments and not at.has_probe:
                    self._entry("snippet", arguments[-1], at.folder, at)
                return arguments[place + 1 : -1 if HERE_DOCUMENT in arguments else None]
            if not word.startswith("-") and arguments[place - 1 : place] not in (["-W"], ["-X"]):
                self._script(word, at)
                return arguments[place + 1 :]
        return []

    def _entry(self, kind: str, target: str, first: str, at: Setting) -> None:
        given = [re.sub(r"^\*$", ".", entry) for entry in users_python_path({"PYTHONPATH": at.python_path})]
        search = [first, *(path for entry in given for path in resolved(entry, [at.folder]))]
        if not at.has_probe:
            # Nobody sees `sys.path` there, so these stand for an editable install or a line that extends it.
            guesses = [at.folder, os.path.dirname(first), f"{at.folder}/src"]
            search += [folder for folder in guesses if self._places.is_project(folder) and os.path.isdir(folder)]
        self._naming.entries.add(PythonEntry(kind, target, tuple(dict.fromkeys(search)), not at.has_probe))

    def _script(self, word: str, at: Setting) -> None:
        for path in resolved(word, [at.folder]):
            path = f"{path}/__main__.py" if os.path.isdir(path) else path
            if os.path.isfile(path) and self._places.matters(path):
                self._naming.spelled.add(path)
                self._entry("script", path, os.path.dirname(path), at)

    def _without_scripts(self, arguments: list[str], at: Setting) -> list[str]:
        """Python files given to a Python tool are code to run, not data."""
        scripts = [word for word in arguments if word.partition("::")[0].endswith(".py")]
        for word in scripts:
            self._script(word.partition("::")[0], at)
        return [word for word in arguments if word not in scripts]

    def _shell(self, arguments: list[str], at: Setting) -> list[str]:
        for place, word in enumerate(arguments):
            if (re.fullmatch(programs.SHELL_LINE_FLAG, word) or word == HERE_DOCUMENT) and arguments[place + 1 :]:
                self._lines(arguments[place + 1], at, arguments[place + 2 :])
                return arguments[place + 2 :]
            if word[:1] not in "-+" and not re.fullmatch(r"-[a-z]*o", arguments[place - 1] if place else ""):
                self._naming.test(word, [at.folder])
                for path in resolved(word, [at.folder]):
                    self._lines(read_text(path), at, arguments[place:], os.path.dirname(path))
                break
        return arguments

    def _lines(self, script: str, at: Setting, arguments: Sequence[str] = (), beside: str = "") -> None:
        # Scripts may call each other, and themselves.
        if (reading := (script, at, *arguments)) in self._readings or len(self._readings) > _MOST_SCRIPT_READINGS:
            return
        self._readings.add(reading)
        self._naming.words.update(re.findall(r"\w+", script))
        given = {str(place): word for place, word in enumerate(arguments)} | {"@": " ".join(arguments[1:])}
        # Where a `cd` ends is not worked out, so names count from every folder that the script may be in.
        folders = [at.folder, *([beside] if beside not in ("", at.folder) and re.search("dirname|%/", script) else [])]
        for words in shell_commands(script, {**self._environment, **given, "PYTHONPATH": at.python_path}):
            at = at.after(words) if words[0] == ":" else at
            if words[0] in ("cd", "pushd") and words[1:]:
                folders += [
                    path for path in resolved(words[-1], folders) if os.path.isdir(path) and path not in folders
                ]
                continue
            for folder in folders[:8]:
                self._command(words, at._replace(folder=folder))

    def _make(self, arguments: list[str], at: Setting) -> list[str]:
        options = {flag: value for flag, value in pairwise(arguments) if flag in ("-C", "-f", "-j")}
        at = at._replace(folder=os.path.normpath(os.path.join(at.folder, options.get("-C", "."))))
        settings = [word for word in arguments if "=" in word and not word.startswith("-")]
        goals = [word for word in arguments if word[:1] != "-" and word not in [*settings, *options.values()]]
        for name in [options["-f"]] if "-f" in options else MAKEFILES:
            self._naming.name(name, [at.folder])
            self._naming.expect(name, [at.folder])
            makefile = Makefile(read_text(os.path.join(at.folder, name)), goals, settings)
            self._lines(makefile.as_shell(), at)
            for target, needed in makefile.prerequisites():
                for path in resolved(target, [at.folder]):
                    sources = (found for word in needed for found in resolved(word, [at.folder]))
                    self._naming.prerequisites.setdefault(path, set()).update(sources)
        return settings

    def _utility(self, program: str, arguments: list[str], folder: str) -> list[str]:
        """Returns the arguments that may be anything."""
        naming, operands = self._naming, [word for word in arguments if not word.startswith("-")]
        if program in (":", "echo", "printf", "dirname", *programs.LAUNCHERS):
            return arguments
        searches = program.endswith("grep") and any(re.match(r"-\w*[rR]", word) for word in arguments)
        if (searches or program in programs.LOOKS_THROUGH_FOLDERS) and ("." in operands or not operands):
            naming.self_reliant.add(program)
        if program == "touch":
            naming.touched.update(path for word in operands for path in resolved(word, [folder]))
        if program in ("[", "[[", "test"):
            operands = [word for flag, word in pairwise(arguments) if flag in _FILE_TESTS]
        written = _written_by(program, operands, folder)
        for word in written:
            naming.target(word, folder, replaces=program not in (">>", "touch") and "-a" not in arguments)
        for word in operands[: len(operands) - len(written)] if program not in _OPEN_NOTHING else ():
            self._operand(program, word, folder)
        return [word for word in arguments if word.startswith("-") and "=" in word]

    def _operand(self, program: str, word: str, folder: str) -> None:
        if program in ("[", "[[", "test", "stat", "ls", "du", "wildcard"):
            self._naming.test(word, [folder])
        if program not in ("[", "[[", "test"):
            self._naming.name(word, [folder], Reader.UNSEEN)
            self._naming.expect(word, [folder])

    def _other_program(self, word: str, arguments: list[str], at: Setting) -> list[str]:
        program = programs.program_name(word)
        path = next(iter(resolved(word, [at.folder])), None) if "/" in word else which(word)
        interpreter = _interpreter(path) if path else ""
        if path and interpreter and self._places.matters(path):
            self._command([interpreter, path, *arguments], at)
            return []
        if program in programs.PYTHON_TOOLS or programs.is_python(interpreter):
            return self._without_scripts(arguments, at)
        if path and os.path.isfile(path):
            self._naming.self_reliant.add(program)
            self._naming.name(path, [at.folder])
        return arguments


def _written_by(program: str, operands: list[str], folder: str) -> list[str]:
    """The last operands, as far as the program only writes to them."""
    if program in ("cp", "mv") and operands[1:] and not any(map(os.path.isdir, resolved(operands[-1], [folder]))):
        return operands[-1:]
    return operands if program in (">", ">>", "tee", "touch") else []


def _launched(arguments: list[str], folder: str) -> int | None:
    """Where a launcher's own arguments end."""
    for place, word in enumerate(arguments):
        name = programs.program_name(word)
        known = programs.is_python(name) or name in programs.PYTHON_TOOLS or word.endswith(".py")
        is_value = "=" in word or (place and arguments[place - 1] in _LAUNCHER_OPTIONS)
        if not is_value and (known or which(os.path.join(folder, word) if "/" in word else word)):
            return place
    return None


def _interpreter(path: str) -> str:
    if path.endswith(".py"):
        return "python"
    with suppress(OSError):
        if found := re.match(rb"#! *(?:\S*/env +(?:-\S+ +)*)?(\S+)", read_bytes(path, 256)):
            return programs.program_name(os.fsdecode(found[1]))
    return ""
