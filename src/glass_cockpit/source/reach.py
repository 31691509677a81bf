"""Which functions a run reached. Where that could not be watched, it errs toward more."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple
lazy from fnmatch import fnmatchcase

from glass_cockpit.source.classes import Classes
from glass_cockpit.source.imports import imported_names, module_name
from glass_cockpit.source.outline import Function, Mentions, Outline

# What test runners call by name, besides the tests themselves.
_TEST_HOOKS = (
    *("pytest_*", "load_tests", "runTest", "setup", "teardown", "setUp*", "tearDown*", "asyncSetUp", "asyncTearDown"),
    *(f"{when}_{what}" for when in ("setup", "teardown") for what in ("module", "function", "class", "method")),
)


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
    """From arguments and configuration. A library can find a definition by these only if they name its module."""
    unpickled: Collection[str] = ()
    snippets: Sequence[Outline] = ()
    """Code with no file of its own: `python -c`, a notebook."""
    test_names: Sequence[str] = ()
    """The patterns of test functions, if a test runner was loaded."""
    unseen_code: bool = False
    """Code ran whose text we do not have: stdin, doctests."""
    own_imports: Collection[str] = ()
    """The modules that the project's code asked for, as opposed to a library's."""


class Reach(NamedTuple):
    functions: dict[str, set[str]]
    """For each module, the keys of its reached functions."""
    exposed: set[str]
    """Modules that reflection can see into, so that any function added there might be used."""
    mentions: list[tuple[str, Mentions]]
    """Of all the reached code, each with its module. A snippet's module is ``."""


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_for_tests(function: Function, test_names: Sequence[str]) -> bool:
    """Whether a test runner looks this function up without any code naming it."""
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
        self._held: dict[str, set[str]] = defaultdict(set)
        for path, module in modules.items():
            self._index(path, module.outline)
        for outline in [*(module.outline for module in modules.values()), *hints.snippets]:
            for alias, name in outline.aliases:
                self._aliases[alias].add(name)
        self._done: set[tuple[object, ...]] = set()
        self._waiting: list[tuple[str, Mentions, bool]] = []
        self._reflection: set[str] = set()

    def _index(self, path: str, outline: Outline) -> None:
        name = module_name(path)
        self._paths[name].append(path)
        if f"/{name}/{name}" in path:
            self._paths[f"{name}/{name}"].append(path)
        for key in outline.functions:
            for part in key.partition("#")[0].split("."):
                self._by_name[part].append((path, key))
        for variable, names in outline.mentions.held.items():
            self._held[variable] |= names

    def run(self) -> Reach:
        for snippet in self._hints.snippets:
            for mentions in snippet.all_mentions():
                self._follow("", mentions)
        for path, module in self._modules.items():
            self._start(path, module)
        self._use([*self._hints.unpickled, *self._classes.registered()], anywhere=False)
        self._drain()
        self._expose_what_nothing_names()
        self._drain()
        return self._reach

    def _start(self, path: str, module: Module) -> None:
        outline = module.outline
        # A code object that belongs to no function is a lambda in the module's own code.
        has_lambda = any(not _functions_at(outline, [line]) for line in module.inspected)
        self._follow(path, outline.mentions, anywhere=has_lambda)
        for key in _functions_at(outline, module.inspected):
            self._add(path, key, anywhere=True)
        for key in _functions_at(outline, module.ran):
            self._add(path, key, anywhere=False)
        for key, function in outline.functions.items():
            if not module.watched and self._runs_unnamed(function):
                self._add(path, key, anywhere=False)
                self._use([function.owner] if self._hints.test_names else [], anywhere=False)
        if module.entry or module_name(path) in self._hints.words:
            self._use(filter(self._hints.words.__contains__, _top_names(outline)), anywhere=False)

    def _runs_unnamed(self, function: Function) -> bool:
        if function.decorated or is_for_tests(function, self._hints.test_names):
            return True
        if function.owner:
            return function.name in ("__init_subclass__", "__class_getitem__")
        return is_dunder(function.name)

    def _drain(self) -> None:
        while self._waiting:
            path, mentions, anywhere = self._waiting.pop()
            self._use(mentions.used, anywhere or "tracing" in mentions.reflection)
            self._expose(self._paths_named(mentions.passed), anywhere)
            self._reflection |= mentions.reflection
            self._expose(self._reflected(path, mentions), anywhere)
            if "subclasses" in mentions.reflection:
                self._use(self._classes.derived(), anywhere)

    def _reflected(self, path: str, mentions: Mentions) -> Iterable[str]:
        """The modules that this code can see into."""
        if {"modules", "attributes"} <= mentions.reflection:
            return self._modules
        if not path:
            # A snippet's text is not kept, so nothing could tell later which new names it would have found.
            looks = mentions.reflection - {"tracing"} or mentions.used & {"hasattr", "getattr"}
            return self._modules if looks else self._starred(mentions)
        if "imports" in mentions.reflection:
            imports = [*mentions.imports, *self._modules[path].outline.mentions.imports]
            return [path, *self._paths_named(imported_names(imports))]
        return [path] if "own" in mentions.reflection else []

    def _expose_what_nothing_names(self) -> None:
        """A library that loads a module, as a plugin or a configuration, may call anything in it."""
        imported = imported_names(found for _, mentions in self._reach.mentions for found in mentions.imports)
        imported.update(self._hints.own_imports if self._imports_by_name_only() else ())
        started = [path for path, module in self._modules.items() if module.entry or self._is_test_file(path)]
        for path in self._modules:
            name = module_name(path)
            spelled = name in self._hints.words or self._is_done("name", name, False)
            by_name = {"modules", "attributes"} <= self._reflection and spelled
            explained = name in imported or any(other == path or _is_package_of(path, other) for other in started)
            if self._hints.unseen_code or by_name or not explained:
                self._expose([path], anywhere=False)

    def _imports_by_name_only(self) -> bool:
        """Whether the project calls `import_module`, and spells out all that it takes from such modules."""
        outlines = [*(module.outline for module in self._modules.values()), *self._hints.snippets]
        hides_names = "attributes" in self._reflection or any(outline.lends_modules for outline in outlines)
        return self._is_done("name", "import_module", False) and not hides_names

    def _is_test_file(self, path: str) -> bool:
        name = module_name(path)
        return bool(self._hints.test_names) and (name.startswith(("test", "conftest")) or name.endswith("_test"))

    def _use(self, names: Iterable[str], anywhere: bool) -> None:
        for name in names:
            if name and self._first_time("name", name, anywhere):
                for path, key in self._by_name.get(name, ()):
                    if anywhere or not self._modules[path].watched:
                        self._add(path, key, anywhere)
                self._use([*self._aliases.get(name, ()), *self._classes.lineage(name)], anywhere)
                self._use(self._held.get(name, ()), anywhere)

    def _expose(self, paths: Iterable[str], anywhere: bool) -> None:
        for path in paths:
            if self._first_time("module", path, anywhere):
                self._reach.exposed.add(path)
                module = self._modules[path]
                if anywhere or not module.watched:
                    for key in module.outline.functions:
                        self._add(path, key, anywhere)
                mentions = module.outline.mentions
                self._use(mentions.named, anywhere)
                inside = [other for other in self._modules if _is_package_of(path, other)]
                self._expose([*self._starred(mentions), *inside], anywhere)

    def _starred(self, mentions: Mentions) -> list[str]:
        return self._paths_named(found.module.rpartition(".")[2] for found in mentions.imports if "*" in found.names)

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


def _functions_at(outline: Outline, lines: Collection[int]) -> list[str]:
    return [key for key, f in outline.functions.items() if any(f.first_line <= line <= f.last_line for line in lines)]


def _top_names(outline: Outline) -> set[str]:
    """What can be taken from a module by name."""
    defined = {re.split(r"[.#]", key)[0] for key in outline.functions} | {found.name for found in outline.classes}
    return defined | outline.mentions.named | {alias for alias, _ in outline.aliases}


def _is_package_of(package: str, path: str) -> bool:
    return package.endswith("/__init__.py") and path.startswith(package.removesuffix("__init__.py"))
