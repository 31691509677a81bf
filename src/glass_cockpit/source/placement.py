"""How much of a definition's place in its file can matter, so that the rest may change freely."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec import Struct, field

from glass_cockpit.source.outline import Function

# Code that uses these may see every definition above it.
_SEES_ALL = frozenset({"globals", "locals", "vars", "dir", "getmembers"})


class Scope(Struct):
    """A module's or a class's own code, as far as it has been read."""

    owner: str
    every_binding: Counter[str]
    parts: list[str] = field(default_factory=list)
    bindings: Counter[str] = field(default_factory=Counter)
    actions: int = 0
    """How many statements so far could have changed something."""


class Place(NamedTuple):
    name: str
    fixed: str
    """What its header read, and where it stands if that decides anything."""
    used_above: bool
    run_above: frozenset[str]
    """The names that code above it could have called."""


class Placement:
    """Moving a definition below code that calls it changes the program, so that much of its place counts."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self._uses: dict[str, set[str]] = defaultdict(set)
        for function in functions:
            self._uses[function.owner or function.name] |= function.mentions.used
        self._known: dict[frozenset[str], set[str]] = {}

    def describe(self, place: Place) -> str:
        called = self._reachable(place.run_above)
        return f"{place.fixed} {place.used_above or place.name in called or not _SEES_ALL.isdisjoint(called)}"

    def _reachable(self, start: frozenset[str]) -> set[str]:
        if start not in self._known:
            found, waiting = set(start), list(start & self._uses.keys())
            while waiting:
                waiting += (new := self._uses.get(waiting.pop(), set()) - found)
                found |= new
            self._known[start] = found
        return self._known[start]


def bindings_seen(scope: Scope, names: Collection[str]) -> list[tuple[str, int]]:
    """Which of each name's bindings is in force here."""
    return [(name, scope.bindings[name]) for name in sorted({"*", *names})]
