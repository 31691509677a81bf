"""The Python code that a run loaded, and how much of it was reached."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.hashing import digest
from glass_cockpit.recorder.named import PythonEntry
from glass_cockpit.recorder.places import Places
from glass_cockpit.recorder.probe_trace import ProbeTrace
from glass_cockpit.recorder.uses import Use
from glass_cockpit.source.imports import candidate_files, folders_put_on_path, module_name
from glass_cockpit.source.library import Library
from glass_cockpit.source.outline import Import, Outline
from glass_cockpit.source.reach import Hints, Module, Reach, find_reach
lazy from glass_cockpit.source.notebook import notebook_source


class LoadedCode:
    def __init__(self, probe: ProbeTrace, uses: Mapping[str, Use], places: Places, library: Library) -> None:
        self._probe, self._uses, self._places, self._library = probe, uses, places, library
        self.modules: dict[str, Module] = {}
        self.contents: dict[str, bytes] = {}
        self.unprobed: set[str] = set()
        """Files that ran in a process with no probe."""
        self.lookups: set[tuple[str, ...]] = set(probe.facts["lookup"])
        """A module's name, the package that asked for it, and the folders to search."""
        self._ran, self._inspected = _placed(probe, "ran"), _placed(probe, "inspected")
        self._snippets = [self._outline(os.fsencode(text)) for text in probe.values("snippet")]
        watched, unwatched = probe.values("watched"), probe.values("unwatched")
        for path in watched | unwatched | {path for path, use in uses.items() if use.source}:
            self._load(path, watched=path in watched and path not in unwatched)

    def add_unprobed(self, entries: Iterable[PythonEntry], saw_every_open: bool) -> None:
        """Python that ran without the probe is followed through its import statements."""
        for entry in entries:
            imports = [Import(entry.target, 0, ("__main__",))] if entry.kind == "module" else []
            if not entry.escapes_probe and (saw_every_open or self._was_probed(entry)):
                continue
            if entry.kind == "snippet":
                self._snippets.append(snippet := self._outline(os.fsencode(entry.target)))
                self._follow_outline(snippet, "", entry.search_path)
                self.unprobed.add("")
            elif entry.kind == "script":
                self._follow(entry.target, entry.search_path)
            self._follow_imports(imports, "", entry.search_path)

    def reach(self, entries: Iterable[PythonEntry], words: Iterable[str]) -> tuple[Reach, list[str]]:
        """Also returns the patterns of test functions, if a test runner was loaded."""
        scripts = self._probe.values("entry") | {entry.target for entry in entries}
        named = {name.rpartition(".")[2] for name in self._probe.values("module") | scripts} | {"__main__"}
        for path, module in self.modules.items():
            self.modules[path] = module._replace(entry=path in scripts or module_name(path) in named)
        notebooks = [path for path, use in self._uses.items() if use.read_at and path.endswith(".ipynb")]
        for path in notebooks:
            with suppress(OSError):
                self._snippets.append(self._outline(notebook_source(read_bytes(path))))
        tests = self._test_names()
        unpickled, words = set(re.findall(r"\w+", " ".join(self._probe.values("word")))), set(words)
        # doctest reads every docstring, even in a run that found no example there.
        unseen = bool(self._probe.facts["unseen"]) or "doctest" in words | self._imported()
        own_imports = {name for name, asker, *_ in self._probe.facts["lookup"] if not asker}
        reach = find_reach(self.modules, Hints(words, unpickled, self._snippets, tests, unseen, own_imports))
        self._credit_names({name for path, mentions in reach.mentions if not path for name in mentions.used})
        return reach, tests

    def _credit_names(self, names: set[str]) -> None:
        """A function that only a snippet or a notebook names still counts by its signature."""
        for path, module in self.modules.items():
            if named := names & {function.name for function in module.outline.functions.values()}:
                mentions = replace(module.outline.mentions, named=module.outline.mentions.named | named)
                self.modules[path] = module._replace(outline=replace(module.outline, mentions=mentions))

    def _imported(self) -> set[str]:
        outlines = [*(module.outline for module in self.modules.values()), *self._snippets]
        parts = [mentions for outline in outlines for mentions in outline.all_mentions()]
        return {found.module for mentions in parts for found in mentions.imports}

    def _test_names(self) -> list[str]:
        runners = self._imported() | self._probe.values("module") | {top for _, top in self._probe.facts["package"]}
        configured = {name for names in self._probe.facts["tests"] for name in names}
        return sorted(configured | {"test*"}) if self.unprobed or runners & {"unittest", "pytest", "_pytest"} else []

    def _was_probed(self, entry: PythonEntry) -> bool:
        if entry.kind == "script":
            return entry.target in self.modules
        return entry.target.strip() in map(str.strip, self._probe.values(entry.kind))

    def _follow(self, path: str, search_path: tuple[str, ...]) -> None:
        if path not in self.unprobed and self._load(path, watched=False):
            self.unprobed.add(path)
            self._follow_outline(self.modules[path].outline, path, search_path)

    def _follow_outline(self, outline: Outline, path: str, search_path: tuple[str, ...]) -> None:
        parts = outline.all_mentions()
        added = [folder for mentions in parts for folder in folders_put_on_path(mentions, path, os.getcwd())]
        imports = [found for mentions in parts for found in mentions.imports]
        self._follow_imports(imports, path, tuple(dict.fromkeys([*added, *search_path])))

    def _follow_imports(self, imports: Iterable[Import], importer: str, search_path: tuple[str, ...]) -> None:
        for found in imports:
            if not found.level:
                self.lookups.add((found.module.partition(".")[0], "", *search_path))
            for path in filter(os.path.isfile, candidate_files(found, importer, search_path)):
                self._follow(os.path.normpath(path), search_path)

    def _load(self, path: str, watched: bool) -> bool:
        use = self._uses.get(path)
        if not self._places.matters(path) or (use and use.own and not use.source):
            return False
        try:
            self.contents[path] = content = read_bytes(path)
        except OSError:
            return False
        ran, inspected = _lines_in(path, self._ran), _lines_in(path, self._inspected)
        self.modules[path] = Module(self._outline(content), watched, ran=ran, inspected=inspected)
        return True

    def _outline(self, content: bytes) -> Outline:
        return self._library.outline(digest(content), lambda: content)


def _placed(probe: ProbeTrace, kind: str) -> dict[str, set[int]]:
    """Code loaded by a relative path is reported in the wrong folder after a `chdir`. That keeps only its file name."""
    loaded, lines = probe.values("watched") | probe.values("unwatched"), probe.lines(kind)
    for path in lines.keys() - loaded:
        lines.setdefault(os.path.basename(path), set()).update(lines[path])
    return lines


def _lines_in(path: str, lines: Mapping[str, set[int]]) -> set[int]:
    return {*lines.get(path, ()), *lines.get(os.path.basename(path), ())}
