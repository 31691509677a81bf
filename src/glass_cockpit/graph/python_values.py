"""What a chain stands for: a module, a definition, an instance or a container of them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from glass_cockpit.base.files import ancestors
from glass_cockpit.graph.model import Facts, Graph, Scope
from glass_cockpit.graph.python_chains import CALL, EACH, ENTER, FOREIGN, ITEM, MANY, SUPER, UNKNOWN
from glass_cockpit.graph.python_facts import FIXTURE, RETURNED, STARRED
from glass_cockpit.graph.python_modules import Modules
from glass_cockpit.source.definitions import BUILTINS

Value = tuple[str, Any]
"""`module` and a stem; `defined`, `instance` or `super` and a node; `many` or `taker` and a value; or `foreign`."""
Values = frozenset[Value]

NOTHING: Values = frozenset()
ELSEWHERE: Values = frozenset({("foreign", None)})
# Methods of containers that give one of their items.
_TAKERS = frozenset({"get", "pop", "popleft", "setdefault"})
_DEEPEST = 40


class Evaluator:
    """Scopes are named by their node. An empty answer means that nothing is known."""

    def __init__(self, graph: Graph, files: Mapping[str, Facts]) -> None:
        self.graph, self.modules, self._files = graph, Modules(files), files
        self.scopes: dict[int, Scope] = {}
        self.parents: dict[int, int] = {}
        self._fields: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._known: dict[tuple[int, str], Values] = {}
        self._members: dict[tuple[Value, str], Values] = {}
        self._lineages: dict[int, list[int]] = {}
        self._depth = 0
        for path, facts in files.items():
            for place, scope in enumerate(facts.scopes, first := graph.files[path]):
                self.scopes[place], self.parents[place] = scope, first + scope.parent
                for name in scope.bindings:
                    if name[0] == ".":
                        self._fields[first + scope.parent, name[1:]].append(place)

    def chain(self, place: int, chain: str) -> Values:
        if (known := self._known.get(key := (place, chain))) is not None:
            return known
        if self._depth > _DEEPEST:
            return NOTHING
        # A name may be defined by itself, as in `node = node.next`.
        self._known[key] = NOTHING
        self._depth += 1
        before, _, step = chain.rpartition(".")
        self._known[key] = found = self.after(self.chain(place, before), step) if before else self._root(place, step)
        self._depth -= 1
        return found

    def after(self, values: Values, step: str) -> Values:
        if step == MANY:
            return frozenset(("many", value) for value in values if value[0] not in ("foreign", "many")) or ELSEWHERE
        if len(values) == 1:
            return self._step(next(iter(values)), step)
        return _joined([self._step(value, step) for value in values]) if values else NOTHING

    def bound(self, place: int, name: str) -> Values:
        return _joined([self.chain(place, chain) for chain in self.scopes[place].bindings.get(name, ())])

    def _root(self, place: int, name: str) -> Values:
        mark = name[0]
        if mark == "#":
            return frozenset({("defined", self.graph.files[self.graph.nodes[place].path] + int(name[1:]))})
        if mark == "@":
            level, _, module = name[1:].partition(":")
            stem = self.modules.find(self.graph.nodes[place].path, int(level), module)
            return ELSEWHERE if stem is None else frozenset({("module", stem)})
        if mark == SUPER:
            return frozenset({("super", self.parents[place])})
        if mark == FIXTURE:
            return self._fixture(place, name[1:])
        return ELSEWHERE if mark == FOREIGN else NOTHING if mark == UNKNOWN else self._name(place, name)

    def _name(self, place: int, name: str) -> Values:
        first = self.graph.files[path := self.graph.nodes[place].path]
        if (binder := first + self._files[path].binder(place - first, name)) != place:
            return self.chain(binder, name)
        if name in self.scopes[place].bindings:
            return self.bound(place, name)
        starred = [module for module in self.bound(place, STARRED) if module[0] == "module"]
        return self.after(frozenset(starred), name) or (ELSEWHERE if name in BUILTINS else NOTHING)

    def _fixture(self, place: int, name: str) -> Values:
        path = self.graph.nodes[place].path
        files = [path, *(os.path.join(folder, "conftest.py") for folder in [*ancestors(path), ""])]
        for holder in [self.parents[place], *(self.graph.files[file] for file in files if file in self.graph.files)]:
            if fixtures := self.bound(holder, name) - {("defined", place)}:
                given = self.after(fixtures, CALL)
                return given | {held for kind, held in given if kind == "many"}
        return NOTHING

    def _step(self, value: Value, step: str) -> Values:
        if (known := self._members.get(key := (value, step))) is None:
            # While a cycle is open the answer may yet grow, so only a useful one is kept.
            known = self._take(value, step)
            if known or self._depth <= 1:
                self._members[key] = known
        return known

    def _take(self, value: Value, step: str) -> Values:
        kind, what = value
        if kind == "foreign":
            return NOTHING if step in (ITEM, EACH) or step in _TAKERS else ELSEWHERE
        if kind == "taker":
            return frozenset({what}) if step == CALL else NOTHING
        if kind == "many":
            if step in (ITEM, EACH, ENTER):
                return frozenset({what})
            given = what if step in _TAKERS else value if step in ("values", "copy") else None
            return frozenset({("taker", given)}) if given else ELSEWHERE
        if kind == "module":
            return self._in_module(what, step)
        if kind == "defined" and self.scopes[what].kind == "function":
            return self.bound(what, RETURNED) if step == CALL else NOTHING
        if kind == "defined" and step in (CALL, ITEM):
            return frozenset({("instance", what) if step == CALL else value})
        if step == "__class__":
            return frozenset({("defined", what)})
        if kind == "instance" and step in IMPLICIT:
            given = self.after(self.member(value, IMPLICIT[step][0]), CALL)
            return self.after(given, ITEM) if step == EACH else given
        members = self.member(value, step)
        getters = frozenset(found for found in members if found[0] == "defined" and self.scopes[found[1]].is_property)
        return members - getters | self.after(getters, CALL) if getters else members

    def _in_module(self, stem: str, name: str) -> Values:
        path, inner = self.modules.files.get(stem), os.path.join(stem, name)
        found = self.chain(self.graph.files[path], name) if path and name.isidentifier() else NOTHING
        return found - ELSEWHERE or (frozenset({("module", inner)}) if inner in self.modules.stems else found)

    def member(self, value: Value, name: str) -> Values:
        """What a class, an instance or `super()` has under a name. A property is given as its function."""
        kind, what = value
        if self.scopes[what].kind != "class":
            return NOTHING
        found = []
        for owner in self.lineage(what)[kind == "super" :]:
            found += [self.bound(method, f".{name}") for method in self._fields.get((owner, name), ())]
            if name in self.scopes[owner].bindings:
                return _joined([*found, self.bound(owner, name)])
        is_inherited = not found and any(self.bases(owner) & ELSEWHERE for owner in self.lineage(what))
        return ELSEWHERE if is_inherited else _joined(found)

    def bases(self, place: int) -> Values:
        return _joined([self.chain(self.parents[place], chain) for chain in self.scopes[place].bases])

    def lineage(self, place: int) -> list[int]:
        """A class and its ancestors in the project, each before its own bases."""
        if place not in self._lineages:
            self._lineages[place] = [place]
            bases = [found for chain in self.scopes[place].bases for found in self.chain(self.parents[place], chain)]
            above = [up for base in self.classes(bases) for up in self.lineage(base) if up != place]
            self._lineages[place] = [place, *reversed(dict.fromkeys(reversed(above)))]
        return self._lineages[place]

    def classes(self, values: Iterable[Value]) -> list[int]:
        return [what for kind, what in values if kind == "defined" and self.scopes[what].kind == "class"]


IMPLICIT = {CALL: ["__call__"], ITEM: ["__getitem__"], EACH: ["__iter__"], ENTER: ["__enter__", "__exit__"]}
"""The methods of an instance that a step calls."""


def _joined(parts: list[Values]) -> Values:
    return parts[0] if len(parts) == 1 else NOTHING.union(*parts)
