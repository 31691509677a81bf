"""Reading what strace logged."""

import codecs
import os
import re
from collections.abc import Collection, Iterator

from glass_cockpit.base.regex import regex
from glass_cockpit.recorder.probe_trace import reading_trace
from glass_cockpit.recorder.programs import LAUNCHERS, MAKES, SHELLS, is_python, program_name
from glass_cockpit.recorder.uses import Sighting

_LINE = regex(r"(\d+) +(\d+\.\d+) (?:<\.\.\. (\w+) resumed>|(\w+)\()(.*)")
# A path stands in quotes, or in angle brackets after a descriptor. It may hold anything that the rest of a line does.
_QUOTED, _BRACKETED = r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"', r"<([^<>]*+)>"
_PATH = regex(rf"(?:(AT_FDCWD|\d+){_BRACKETED}, )?{_QUOTED}")
_ARGUMENTS = rf'(?:[^"<)]++|{_QUOTED}|{_BRACKETED}|<|\)(?! += ))*+'
_RESULT = regex(rf"(?P<arguments>{_ARGUMENTS})\) += (?P<value>-?\d+) ?(?P<error>E\w+)?")
_UNFINISHED = regex(r"(.*) <(?:unfinished|pid changed to \d+) \.\.\.>")
_SUPERSEDED = regex(r"(\d+) +(\d+\.\d+) \+\+\+ superseded by execve in pid (\d+)")
_FORKS = ("clone", "clone3", "fork", "vfork")
_KINDS = {
    **dict.fromkeys(("unlink", "unlinkat", "rmdir"), "remove"),
    **dict.fromkeys(("access", "faccessat", "faccessat2"), "found"),
    **dict.fromkeys(("mkdir", "mkdirat"), "mkdir"),
    **dict.fromkeys(("creat", "link", "linkat"), "replace"),
    **dict.fromkeys(("chmod", "fchmodat"), "restamp"),
    **dict.fromkeys(("symlink", "symlinkat"), "symlink"),
    "execve": "read",
}

_Call = tuple[int, float, str, str, int, str]
"""Process, time, name, arguments, result and error."""


class _Image:
    """One program in one process. Threads and forks share it until they exec."""

    def __init__(self, program: str, in_git: bool) -> None:
        self.program, self.in_git = program, in_git or program == "git"
        self.probed = False


class _Process:
    def __init__(self, image: _Image, folder: list[str]) -> None:
        self.image, self.folder = image, folder

    def child(self, flags: str) -> _Process:
        return _Process(self.image, self.folder if "CLONE_FS" in flags else [*self.folder])


class StraceLog:
    def __init__(self, log: str, folder: str, probe_trace: str) -> None:
        self._probe_trace = probe_trace
        self._seen: list[tuple[_Image, Sighting]] = []
        self._images: list[_Image] = []
        self._first = _Process(_Image("", False), [folder])
        self._processes: dict[int, _Process] = {}
        with reading_trace(log):
            for pid, time, call, text, result, error in _calls(log):
                process = self._processes.get(pid) or self._processes.setdefault(pid, self._first.child(""))
                if call in _FORKS:
                    # In a long run ids come round again, so this may replace a process that has ended.
                    self._processes[result] = process.child(text)
                else:
                    self._take(process, time, call, text, error)

    @property
    def programs(self) -> set[str]:
        return {image.program for image in self._images if not image.in_git}

    @property
    def has_unprobed_python(self) -> bool:
        return any(map(_is_unprobed_python, self._images))

    def unprobed_packages(self) -> set[tuple[str, ...]]:
        paths = (seen.path for image, seen in self._seen if seen.kind == "read" and _is_unprobed_python(image))
        return {found.groups() for path in paths if (found := re.match(r"(.*/(?:site|dist)-packages)/(\w+)/", path))}

    def sightings(self, opened: Collection[str] = (), tested: Collection[str] = ()) -> Iterator[Sighting]:
        """The probe knows why its process opened or tested a path, so those that it reported are left to it."""
        explained = {"read": opened, "listing": opened, "found": tested, "absent": tested}
        for image, seen in self._seen:
            if image.in_git or (image.probed and seen.path in explained.get(seen.kind, ())):
                continue
            if _is_unprobed_python(image):
                yield _as_import(seen)
            elif image.program == "touch" and seen.kind == "append":
                yield seen._replace(kind="touch")
            elif image.program in SHELLS and seen.kind == "listing":
                yield seen._replace(kind="globbed")
            elif not (seen.kind == "listing" and (image.program in MAKES or image.program in LAUNCHERS)):
                yield seen

    def _take(self, process: _Process, time: float, call: str, text: str, error: str) -> None:
        if call == "fchdir" and not error:
            process.folder[0] = _unescape(text.partition("<")[2].rpartition(">")[0])
        if call == "fchdir" or not (paths := _paths(text, process.folder)[: 1 if call == "execve" else 2]):
            return
        flags = text.rpartition('"')[2]
        if call.startswith("symlink"):
            # What a link points to is spelled from the link's own folder.
            paths = [paths[-1], *_paths(text, [os.path.dirname(paths[-1])])[:1]]
        path, kind = paths[-1] if call.startswith("link") else paths[0], _KINDS.get(call, "")
        if error:
            kind = _failure_kind(kind or ("" if "O_CREAT" in flags or call.startswith("rename") else "read"), error)
        elif call == "chdir":
            process.folder[0] = os.path.realpath(path)
        elif call == "execve":
            process.image = _Image(program_name(path), process.image.in_git)
            self._images.append(process.image)
            # Wherever an interpreter or a launcher is installed, it is the machine's and not the run's.
            program = process.image.program
            kind = "" if is_python(program) or program in LAUNCHERS | SHELLS | MAKES else kind
        elif path == self._probe_trace:
            process.image.probed = True
        elif not kind:
            kind = "rename" if call.startswith("rename") else _open_kind(flags)
        if kind:
            self._seen.append((process.image, Sighting(time, kind, path, tuple(paths[1:2]))))


def _calls(log: str) -> Iterator[_Call]:
    """Each one that finished."""
    for pid, time, call, text in _joined_lines(log):
        if call != "set_robust_list" and (result := _RESULT.match(text)):
            yield int(pid), float(time), call, result["arguments"], int(result["value"]), result["error"] or ""


def _joined_lines(log: str) -> list[list[str]]:
    """Process, time, name and the rest. strace splits a call in two where another process interrupts it."""
    calls: list[list[str]] = []
    begun: dict[str, list[str]] = {}
    with open(log, encoding="latin-1") as lines:
        for line in lines:
            if not (found := _LINE.match(line)):
                # A thread that execs takes its process's id, and the result that strace then gives can be wrong.
                if (found := _SUPERSEDED.match(line)) and found[3] in begun:
                    calls.append([found[1], found[2], "execve", begun.pop(found[3])[3] + ") = 0"])
                    begun.pop(found[1], None)
                continue
            pid, time, resumed, name, text = found.groups()
            if text.endswith("...>") and (unfinished := _UNFINISHED.fullmatch(text)):
                begun[pid] = [pid, time, name or resumed, unfinished[1]]
                # A child's calls can come before the fork that made it returns, so a fork stands where it began.
                calls += [begun[pid]] if name in _FORKS else []
            elif not resumed:
                calls.append([pid, time, name, text])
            elif call := begun.pop(pid, None):
                call[1], call[3] = time, call[3] + text
                calls += [] if resumed in _FORKS else [call]
    return calls


def _paths(arguments: str, folder: list[str]) -> list[str]:
    paths = []
    for descriptor, base, name in _PATH.findall(arguments):
        if descriptor == "AT_FDCWD":
            folder[0] = _unescape(base)
        path = os.path.join(_unescape(base) or folder[0], _unescape(name))
        head, up, tail = f"{path}/".rpartition("/../")
        paths.append(os.path.normpath(f"{os.path.realpath(head + up)}/{tail}" if up else path))
    return paths


def _unescape(text: str) -> str:
    return os.fsdecode(codecs.decode(text, "unicode_escape").encode("latin-1")) if "\\" in text else text


def _open_kind(flags: str) -> str:
    if "O_PATH" in flags or "O_TMPFILE" in flags:
        return ""
    if "O_RDONLY" in flags:
        return "listing" if "O_DIRECTORY" in flags else "read"
    if "O_TRUNC" in flags or "O_EXCL" in flags:
        return "replace"
    return "update" if "O_RDWR" in flags else "append"


def _failure_kind(attempted: str, error: str) -> str:
    if attempted == "mkdir":
        return "ensure" if error == "EEXIST" else ""
    return "absent" if error == "ENOENT" and attempted in ("read", "found") else ""


def _is_unprobed_python(image: _Image) -> bool:
    return is_python(image.program) and not image.probed and not image.in_git


def _as_import(seen: Sighting) -> Sighting:
    """With no probe to say why Python opened something, source and bytecode are taken as imports."""
    folder, name = os.path.split(seen.path)
    if seen.kind == "read" and folder.endswith("/__pycache__"):
        return seen._replace(kind="source", path=f"{os.path.dirname(folder)}/{name.partition('.')[0]}.py")
    if seen.kind == "read" and name.endswith(".py"):
        return seen._replace(kind="source")
    return seen._replace(kind="searched") if seen.kind == "listing" else seen
