"""The edges that files of one of tree-sitter's families give. With no types to go by, names decide."""

import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from glass_cockpit.graph.model import Facts, Graph
from glass_cockpit.graph.roles import is_test_file
from glass_cockpit.graph.tree_modules import Modules

# On an object of unknown type, these are more likely a standard library's than the project's.
_COMMON_METHODS = frozenset({
    *("add", "append", "apply", "as_ref", "as_str", "bind", "call", "catch", "clear", "clone", "close", "cmp"),
    *("concat", "contains", "delete", "emit", "end", "entries", "eq", "error", "extend", "filter", "find"),
    *("flush", "fmt", "foreach", "format", "from", "get", "has", "includes", "indexof", "insert", "into"),
    *("is_empty", "iter", "join", "json", "keys", "len", "lock", "log", "map", "match", "max", "min", "name", "new"),
    *("next", "on", "once", "parse", "pop", "push", "read", "reduce", "remove", "replace", "resolve", "send"),
    *("set", "slice", "sort", "split", "string", "test", "text", "then", "to_string", "tostring", "trim"),
    *("unlock", "unwrap", "values", "write"),
})  # fmt: skip
_LONGEST_REEXPORT = 8


def link_family(graph: Graph, family: str, files: Mapping[str, Facts]) -> None:
    linker = _Linker(graph, family, files)
    for path in files:
        linker.declarations(path)
    for path in files:
        linker.uses(path)


class _Linker:
    def __init__(self, graph: Graph, family: str, files: Mapping[str, Facts]) -> None:
        self._graph, self._family, self._files = graph, family, files
        self._modules = Modules(family, files)
        self._find, self._visible = cache(self._modules.find), cache(self._look_up)
        self._defined: dict[str, dict[str, int]] = defaultdict(dict)
        self._methods: dict[str, list[int]] = defaultdict(list)
        self._globals: dict[str, list[int]] = defaultdict(list)
        self._bases: dict[int, list[int]] = defaultdict(list)
        for path, facts in files.items():
            for place, scope in enumerate(facts.scopes[1:], graph.files[path] + 1):
                self._defined[self._home(path)].setdefault(scope.name, place)
                owner, _, name = scope.name.rpartition(".")
                if not owner:
                    self._globals[name].append(place)
                elif facts.scopes[scope.parent].kind != "function":
                    self._methods[name].append(place)

    def _home(self, path: str) -> str:
        """The files of a Go package share their names."""
        return os.path.dirname(path) if self._family == "go" else path

    def declarations(self, path: str) -> None:
        first, facts = self._graph.files[path], self._files[path]
        for module, line in facts.imports.items():
            for other in self._find(path, module)[0]:
                self._graph.link(first, self._graph.files[other], "imports", line, self._family in ("go", "shell"))
        for place, scope in enumerate(facts.scopes, first):
            for base in filter(None, (self._visible(path, name) for name in scope.bases)):
                self._graph.link(place, base, "inherits", scope.line)
                self._bases[place].append(base)

    def uses(self, path: str) -> None:
        for place, scope in enumerate(self._files[path].scopes, self._graph.files[path]):
            for use, line in scope.uses.items():
                receiver, _, rest = use.partition(" ")
                name, _, relation = rest.rpartition(" ")
                sure = self._resolve(path, scope.name, receiver, name)
                if target := sure or (relation == "calls" and self._guess(path, receiver, name)):
                    self._graph.link(place, target, relation, line, not sure)
                    if relation == "calls" and (made := self._member(target, "constructor")):
                        self._graph.link(place, made, relation, line, not sure)

    def _resolve(self, path: str, scope: str, receiver: str, name: str) -> int | None:
        """A file comes before its definitions, so no definition is node 0."""
        parts, own = scope.split("."), self._defined[self._home(path)]
        around = [".".join(parts[:end]) for end in range(len(parts), 0, -1)]
        if receiver in ("self", "super"):
            sibling = next(filter(None, (own.get(f"{outer}.{name}") for outer in around[1:])), None)
            owners = [own[outer] for outer in around[1:] if outer in own]
            inherited = (self._member(base, name) for owner in owners for base in self._bases.get(owner, ()))
            found = (receiver == "self" and sibling) or next(filter(None, inherited), None)
            if found or self._family != "rust":
                return found
        if not receiver:
            functions = [outer for outer in around if outer in own and self._graph.nodes[own[outer]].kind == "function"]
            nested = next(filter(None, (own.get(f"{outer}.{name}") for outer in functions)), None)
            return nested or self._visible(path, name)
        if found := self._visible(path, f"{receiver}.{name}"):
            return found
        if owner := self._visible(path, receiver):
            return self._member(owner, name)
        return self._in_module(path, f"{receiver}::{name}", "", 0) if self._family == "rust" else None

    def _member(self, owner: int, name: str, depth: int = 0) -> int | None:
        node = self._graph.nodes[owner]
        bases = self._bases.get(owner, ()) if depth < _LONGEST_REEXPORT else ()
        inherited = (self._member(base, name, depth + 1) for base in bases)
        return self._defined[self._home(node.path)].get(f"{node.name}.{name}") or next(filter(None, inherited), None)

    def _look_up(self, path: str, name: str, depth: int = 0) -> int | None:
        """A dotted name as a file sees it: its own, or through its imports."""
        if (own := self._defined[self._home(path)].get(name)) or depth > _LONGEST_REEXPORT:
            return own
        bindings, (first, _, rest) = self._files[path].scopes[0].bindings, name.partition(".")
        ways = [(way, rest) for way in bindings.get(first, ())] or [(way, name) for way in bindings.get("*", ())]
        for way, inner in ways:
            imported, _, module = way.partition(" ")
            wanted = ".".join(filter(None, [imported, inner]))
            found = self._in_module(path, module, wanted, depth) if module else self._visible(path, wanted, depth + 1)
            if found:
                return found
        return None

    def _in_module(self, path: str, module: str, name: str, depth: int) -> int | None:
        files, inner = self._find(path, module)
        name = ".".join(filter(None, [inner, name]))
        names = [name, f"default.{name}"] if name else ["default"]
        return next(filter(None, (self._visible(file, each, depth + 1) for file in files[:1] for each in names)), None)

    def _guess(self, path: str, receiver: str, name: str) -> int | None:
        """The only definition of that name, where nothing says that the name comes from elsewhere."""
        first, nodes = receiver.partition("::")[0] or name, self._graph.nodes
        if any(
            not self._find(path, way.partition(" ")[2])[0]
            for way in self._files[path].scopes[0].bindings.get(first, ())
        ):
            return None
        if not receiver:
            is_plain_script = self._family == "script" and not self._files[path].imports
            found = self._globals.get(name, []) if self._family == "shell" or is_plain_script else []
        elif (owner := receiver.rpartition("::")[2])[:1].isupper():
            found = [method for method in self._methods.get(name, ()) if nodes[method].name == f"{owner}.{name}"]
        else:
            found = [] if name.lower() in _COMMON_METHODS else self._methods.get(name, [])
        found = [place for place in found[:20] if nodes[place].path == path or not is_test_file(nodes[place].path)]
        return found[0] if len(found) == 1 else None
