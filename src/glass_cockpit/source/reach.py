"""Which functions a run reached. Where that could not be watched, it errs toward more."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from glass_cockpit.source.classes import Classes
from glass_cockpit.source.imports import imported_names, module_name
from glass_cockpit.source.outline import Function, Mentions, Outline

# What test runners call by name, besides the tests themselves.
_TEST_HOOKS = ("pytest_*", "setup*", "teardown*", "setUp*", "tearDown*", "load_tests", "runTest")


class Module(NamedTuple):
    """A Python file that a run loaded, and what was seen of it."""

    outline: Outline
    watched: bool
    """Every process that loaded it reported each function as it ran."""
    entry: bool = False
    ran: Collection[int] = ()
    """The first lines of the code that ran."""
    inspected: Collection[int] = ()
    """The first lines of the functions whose code object was read."""


class Hints(NamedTuple):
    """What else could have called into the modules."""

    words: Collection[str] = ()
    """From arguments, configuration and pickles."""
    snippets: Sequence[Outline] = ()
    """Code with no file of its own: `python -c`, a notebook."""
    test_names: Sequence[str] = ()
    """The patterns of test functions, if a test runner was loaded."""
    unseen_code: bool = False
    """Code ran whose text we do not have: stdin, doctests."""


class Reach(NamedTuple):
    functions: dict[str, set[str]]
    """For each module, the keys of its reached functions."""
    exposed: set[str]
    """Modules that reflection can see into, so that any function added there might be used."""
    mentions: list[tuple[str, Mentions]]
    """Of all the reached code, each with its module. A snippet's module is ``."""


def is_found_by_name(function: Function, test_names: Sequence[str]) -> bool:
    """Whether Python or a test runner looks this function up without any code naming it."""
    if function.name.startswith("__") and function.name.endswith("__"):
        return True
    return bool(test_names) and any(fnmatchcase(function.name, name) for name in [*test_names, *_TEST_HOOKS])


def find_reach(modules: Mapping[str, Module], hints: Hints) -> Reach:
    return _Search(modules, hints).run()


class _Search:
    """Follows names from reached code. `anywhere` is for code that never ran here, such as what numba compiles:
    its names reach into watched modules too, while ordinary code's reach only into unwatched ones."""

    def __init__(self, modules: Mapping[str, Module], hints: Hints) -> None:
        self._modules, self._hints = modules, hints
        self._reach = Reach({path: set() for path in modules}, set(), [])
        self._classes = Classes([*(module.outline for module in modules.values()), *hints.snippets])
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for path, module in modules.items():
            self._paths[module_name(path)].append(path)
            for key, function in module.outline.functions.items():
                self._by_name[function.name].append((path, key))
                self._by_name[function.owner].append((path, key))
        for outline in [*(module.outline for module in modules.values()), *hints.snippets]:
            for alias, name in outline.aliases:
                self._aliases[alias].add(name)
        self._done: set[tuple[object, ...]] = set()
        self._waiting: list[tuple[str, Mentions, bool]] = []
        self._reflection: set[str] = set()

    def run(self) -> Reach:
        for snippet in self._hints.snippets:
            self._follow("", snippet.mentions)
            for function in snippet.functions.values():
                self._follow("", function.mentions)
        for path, module in self._modules.items():
            self._start(path, module)
        self._use([*self._hints.words, *self._classes.registered()], anywhere=False)
        self._drain()
        self._expose_what_nothing_names()
        self._drain()
        return self._reach

    def _start(self, path: str, module: Module) -> None:
        self._follow(path, module.outline.mentions)
        for key, function in module.outline.functions.items():
            if any(function.first_line <= line <= function.last_line for line in module.inspected):
                self._add(path, key, anywhere=True)
            if any(function.first_line <= line <= function.last_line for line in module.ran):
                self._add(path, key, anywhere=False)
            if not module.watched and self._runs_unnamed(function):
                self._add(path, key, anywhere=False)
                self._use([function.owner] if self._hints.test_names else [], anywhere=False)

    def _runs_unnamed(self, function: Function) -> bool:
        if function.owner and function.name.startswith("__") and not function.decorated:
            return function.name in ("__init_subclass__", "__class_getitem__")
        return function.decorated or is_found_by_name(function, self._hints.test_names)

    def _drain(self) -> None:
        while self._waiting:
            path, mentions, anywhere = self._waiting.pop()
            self._use(mentions.used, anywhere)
            self._expose(self._paths_named(mentions.passed), anywhere)
            self._reflection |= mentions.reflection
            if path and mentions.reflection & {"own", "imports"}:
                self._expose([path], anywhere)
            if "imports" in mentions.reflection or (not path and any("*" in i.names for i in mentions.imports)):
                imports = [*mentions.imports, *(self._modules[path].outline.mentions.imports if path else ())]
                self._expose(self._paths_named(imported_names(imports)), anywhere)
            if {"modules", "attributes"} <= mentions.reflection or ("imports" in mentions.reflection and not path):
                self._expose(self._modules, anywhere)

    def _expose_what_nothing_names(self) -> None:
        """A library that loads a module, as a plugin or a configuration, may call anything in it."""
        imported = imported_names(found for _, mentions in self._reach.mentions for found in mentions.imports)
        for path, module in self._modules.items():
            name = module_name(path)
            collected = self._hints.test_names and (name == "conftest" or "test" in name.split("_"))
            by_name = {"modules", "attributes"} <= self._reflection and self._is_done("name", name, False)
            if self._hints.unseen_code or by_name or not (module.entry or name in imported or collected):
                self._expose([path], anywhere=False)

    def _use(self, names: Iterable[str], anywhere: bool) -> None:
        for name in names:
            if name and self._first_time("name", name, anywhere):
                for path, key in self._by_name.get(name, ()):
                    if anywhere or not self._modules[path].watched:
                        self._add(path, key, anywhere)
                self._use([*self._aliases.get(name, ()), *self._classes.lineage(name)], anywhere)

    def _expose(self, paths: Iterable[str], anywhere: bool) -> None:
        for path in paths:
            if self._first_time("module", path, anywhere):
                self._reach.exposed.add(path)
                module = self._modules[path]
                if anywhere or not module.watched:
                    for key in module.outline.functions:
                        self._add(path, key, anywhere)
                imports = module.outline.mentions.imports
                self._use(module.outline.mentions.named, anywhere)
                starred = [found.module.rpartition(".")[2] for found in imports if "*" in found.names]
                self._expose(self._paths_named(starred), anywhere)

    def _add(self, path: str, key: str, anywhere: bool) -> None:
        if self._first_time("function", path, key, anywhere):
            self._reach.functions[path].add(key)
            function = self._modules[path].outline.functions[key]
            self._follow(path, function.mentions, anywhere)

    def _follow(self, path: str, mentions: Mentions, anywhere: bool = False) -> None:
        self._reach.mentions.append((path, mentions))
        self._waiting.append((path, mentions, anywhere))

    def _paths_named(self, names: Iterable[str]) -> list[str]:
        spellings = {spelling for name in names for spelling in [name, *self._aliases.get(name, ())]}
        return [path for name in spellings for path in self._paths.get(name, ())]

    def _is_done(self, *step: object) -> bool:
        return step in self._done

    def _first_time(self, *step: object) -> bool:
        first = step not in self._done
        self._done.add(step)
        return first
