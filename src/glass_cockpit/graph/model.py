"""The code graph, and what is kept of each file that it is built from."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from msgspec import Struct

Kind = Literal["file", "class", "function"]


class Scope(Struct, array_like=True, gc=False):
    """A file, or a class or function in it. A chain, such as `self.store.open.()`, is a name and the steps after it."""

    name: str
    """Qualified, as `Table.insert`. Empty for the file."""
    kind: Kind
    line: int
    parent: int
    """The place of the scope around it."""
    summary: str = ""
    uses: dict[str, int] = {}
    """Each chain that its code evaluates, and the first line that does."""
    bindings: dict[str, list[str]] = {}
    """The chains that each name may stand for."""
    bases: list[str] = []
    is_property: bool = False

    def bind(self, name: str, chain: str) -> None:
        if chain not in (chains := self.bindings.setdefault(name, [])):
            chains.append(chain)


class Facts(Struct, array_like=True, gc=False):
    scopes: list[Scope]
    """The file's own comes first."""
    imports: dict[str, int] = {}
    problem: str = ""

    def binder(self, place: int, name: str) -> int:
        """The scope whose variable a name is, else the file. A method does not see its class's."""
        start = place
        while place:
            scope = self.scopes[place]
            if name in scope.bindings and (scope.kind == "function" or place == start):
                break
            place = scope.parent
        return place


def unread(problem: str) -> Facts:
    return Facts([Scope("", "file", 1, 0)], problem=problem)


class Node(NamedTuple):
    path: str
    name: str
    kind: Kind
    line: int
    summary: str = ""

    @property
    def target(self) -> str:
        """As `cockpit impact` takes it."""
        return f"{self.path}::{self.name}" if self.name else self.path


class Edge(NamedTuple):
    source: int
    target: int
    relation: str
    line: int
    inferred: bool = False


class Graph:
    """Edges name nodes by their place. A file's nodes lie together, in the order of its scopes."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.files: dict[str, int] = {}
        self.problems: dict[str, str] = {}
        self._edges: dict[tuple[int, int, str], Edge] = {}

    @property
    def edges(self) -> Collection[Edge]:
        return self._edges.values()

    def add_file(self, path: str, facts: Facts) -> None:
        self.files[path] = first = len(self.nodes)
        self.nodes += [Node(path, scope.name, scope.kind, scope.line, scope.summary) for scope in facts.scopes]
        for place, scope in enumerate(facts.scopes[1:], first + 1):
            self.link(first + scope.parent, place, "contains", scope.line)
        if facts.problem:
            self.problems[path] = facts.problem

    def link(self, source: int, target: int, relation: str, line: int, inferred: bool = False) -> None:
        """Of two edges that say the same, the surer stays."""
        known = self._edges.get(key := (source, target, relation))
        if (source != target or relation == "calls") and (not known or (known.inferred and not inferred)):
            self._edges[key] = Edge(source, target, relation, line, inferred)

    def within(self, path: str, name: str = "") -> list[int]:
        """A definition and all that is nested in it; with no name, the whole file."""
        return [
            place
            for place, node in enumerate(self.nodes)
            if node.path == path and (not name or f"{node.name}.".startswith(f"{name}."))
        ]

    def callers(self, targets: Collection[int]) -> dict[int, int]:
        """All that calls, refers to or extends these, with how many steps away it is. Nearest first."""
        sources = defaultdict(list)
        for edge in self.edges:
            if edge.relation in ("calls", "references", "inherits"):
                sources[edge.target].append(edge.source)
        depths, waiting = dict.fromkeys(targets, 0), list(targets)
        for place in waiting:
            for source in sources[place]:
                if source not in depths:
                    depths[source] = depths[place] + 1
                    waiting.append(source)
        return {place: depth for place, depth in depths.items() if depth}
