"""The edges that Python files give."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache

from glass_cockpit.graph.model import Facts, Graph
from glass_cockpit.graph.python_chains import CALL, COMMON_METHODS
from glass_cockpit.graph.python_values import IMPLICIT, Evaluator, Value, Values
from glass_cockpit.graph.roles import is_test_file

_MOST_GUESSES = 2
_MOST_OVERRIDES = 8


def link_python(graph: Graph, files: Mapping[str, Facts]) -> None:
    linker = _Linker(graph, Evaluator(graph, files))
    for path, facts in files.items():
        first = graph.files[path]
        try:
            for chain, line in facts.imports.items():
                linker.imported(first, chain, line)
            for place, scope in enumerate(facts.scopes, first):
                linker.scope(place, scope.uses)
        except RecursionError:
            graph.problems[path] = "is nested too deeply"


class _Linker:
    def __init__(self, graph: Graph, values: Evaluator) -> None:
        self._graph, self._values, self._scopes = graph, values, values.scopes
        self._methods: dict[str, list[int]] = defaultdict(list)
        self._tests = {path for path in graph.files if is_test_file(path)}
        self._place = self._line = 0
        for place, scope in self._scopes.items():
            if scope.kind == "function" and self._scopes[values.parents[place]].kind == "class":
                self._methods[scope.name.rpartition(".")[2]].append(place)
            elif scope.bases:
                with suppress(RecursionError):
                    for base in values.classes(values.bases(place)):
                        graph.link(place, base, "inherits", scope.line)
        self._properties = {scope.name.rpartition(".")[2] for scope in self._scopes.values() if scope.is_property}
        self._makers = cache(self._find_makers)
        self._extended = {edge.target for edge in graph.edges if edge.relation == "inherits"}

    def imported(self, file: int, chain: str, line: int) -> None:
        for kind, what in self._values.chain(file, chain) | self._values.chain(file, chain.partition(".")[0]):
            if kind == "defined":
                self._graph.link(file, what, "imports", line)
            elif kind == "module" and (path := self._values.modules.files.get(what)):
                self._graph.link(file, self._graph.files[path], "imports", line)

    def scope(self, place: int, uses: Mapping[str, int]) -> None:
        self._place = place
        for chain, self._line in uses.items():
            self._follow(*chain.split("."))

    def _link(self, targets: Iterable[int], relation: str, inferred: bool) -> None:
        for target in targets:
            self._graph.link(self._place, target, relation, self._line, inferred)

    def _follow(self, root: str, *steps: str) -> None:
        """An edge is inferred once it rests on the type of a value."""
        values, inferred, step = self._values.chain(self._place, root), False, ""
        is_own = root in ("self", "cls")
        for number, step in enumerate(steps, 1):
            is_called = number < len(steps) and steps[number] == CALL
            for value in values:
                inferred = inferred or (value[0] == "instance" and not (is_own and number == 1))
                self._take(value, step, is_called, inferred)
            if not values and step in self._methods:
                values, inferred = self._guess(step, is_called), True
            elif number < len(steps) or step not in IMPLICIT:
                values, inferred = self._values.after(values, step), inferred or step in IMPLICIT
        for kind, what in () if step in IMPLICIT or root == "cls" else values:
            if kind == "defined":
                self._graph.link(self._place, what, "references", self._line, inferred)

    def _take(self, value: Value, step: str, is_called: bool, inferred: bool) -> None:
        kind, what = value
        if kind == "defined" and step == CALL:
            self._link([what], "calls", inferred)
            self._link(self._makers(value), "calls", inferred)
        elif kind == "instance" and step in IMPLICIT:
            for name in IMPLICIT[step]:
                self._link(self._functions(self._values.member(value, name)), "calls", True)
        elif kind in ("instance", "super") and step in self._methods:
            if step in self._properties:
                methods = self._functions(self._values.member(value, step))
                self._link([method for method in methods if self._scopes[method].is_property], "calls", inferred)
            if kind == "instance" and what in self._extended:
                overrides = self._overrides(what, step)
                self._link([m for m in overrides if is_called or self._scopes[m].is_property], "calls", True)
        elif kind == "defined" and self._scopes[what].kind == "class":
            self._link([what], "references", inferred)

    def _find_makers(self, made: Value) -> list[int]:
        members = (self._values.member(made, name) for name in ("__new__", "__init__", "__post_init__"))
        return [function for found in members for function in self._functions(found)]

    def _functions(self, values: Values) -> list[int]:
        return [what for kind, what in values if kind == "defined" and self._scopes[what].kind == "function"]

    def _named(self, name: str) -> list[int]:
        """The methods of this name that the present scope could meet: those in a test file, only from that file."""
        nodes, here = self._graph.nodes, self._graph.nodes[self._place].path
        return [m for m in self._methods.get(name, ()) if nodes[m].path == here or nodes[m].path not in self._tests]

    def _overrides(self, owner: int, name: str) -> list[int]:
        found = [method for method in self._named(name) if owner in self._lineage_of(method)[1:]]
        return found if len(found) <= _MOST_OVERRIDES else []

    def _lineage_of(self, method: int) -> list[int]:
        return self._values.lineage(self._values.parents[method])

    def _guess(self, name: str, is_called: bool) -> Values:
        """For an object of unknown type: the methods of that name, if few classes have one."""
        if name in COMMON_METHODS or len(self._methods.get(name, ())) > 10 * _MOST_GUESSES:
            return frozenset()
        found = [method for method in self._named(name) if self._scopes[method].is_property != is_called]
        if len(found) > _MOST_GUESSES:
            return frozenset()
        guessed = frozenset(("defined", method) for method in found)
        if is_called:
            return guessed
        self._link(found, "calls", True)
        return self._values.after(guessed, CALL)
