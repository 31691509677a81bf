"""How a program's classes are related, as far as their names tell."""

import builtins
from collections import defaultdict
from collections.abc import Iterable

from glass_cockpit.source.outline import Outline

# Bases that call no method of a subclass by name, apart from those with an underscore at each end.
_SILENT_BASES = frozenset({
    *("object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "Enum", "IntEnum", "Flag", "IntFlag"),
    *(name for name in dir(builtins) if name.endswith(("Error", "Exception", "Warning"))),
})  # fmt: skip
# Bases that keep no list of their subclasses.
_FORGETFUL_BASES = _SILENT_BASES | {
    *("Module", "Dataset", "IterableDataset", "Optimizer", "LightningModule", "BaseEstimator", "TransformerMixin"),
    *("ClassifierMixin", "RegressorMixin", "dict", "list", "tuple", "str", "int", "float", "set", "StrEnum", "type"),
    *("JSONEncoder", "JSONDecoder", "Thread", "Process", "HTMLParser", "NodeVisitor", "NodeTransformer", "Cmd"),
    *("Mapping", "MutableMapping", "Sequence", "Iterator", "Iterable", "UserDict", "OrderedDict", "defaultdict"),
}


class Classes:
    def __init__(self, outlines: Iterable[Outline]) -> None:
        self._bases: dict[str, set[str]] = defaultdict(set)
        self._registering: set[str] = set()
        aliases: list[tuple[str, str]] = []
        for outline in outlines:
            aliases += outline.aliases
            for found in outline.classes:
                # `class Linear(nn.Linear)` extends a class from elsewhere, not itself.
                self._bases[found.name].update("?" if base == found.name else base for base in found.bases)
            self._registering.update(found.name for found in outline.classes if found.registered)
            self._registering.update(f.owner for f in outline.functions.values() if f.name == "__init_subclass__")
        for alias, name in aliases:
            if name in self._bases and alias != name:
                self._bases[alias].add(name)

    def lineage(self, name: str) -> set[str]:
        """A class and its ancestors."""
        found, waiting = {name}, [name]
        while waiting:
            waiting += (new := self._bases.get(waiting.pop(), set()) - found)
            found |= new
        return found

    def registered(self) -> set[str]:
        """Classes that other code may hold a list of, and so may use without naming them."""
        return {name for name in self._bases if self._is_watched(name, _FORGETFUL_BASES)}

    def derived(self) -> set[str]:
        return {name for name, bases in self._bases.items() if bases}

    def examined(self) -> set[str]:
        """Classes whose contents a decorator, a metaclass or `__init_subclass__` has been through."""
        return {name for name in self._bases if self.lineage(name) & self._registering}

    def overridable(self) -> set[str]:
        """Classes in which a new method could be called by code that we cannot see. Mixins count."""
        return {up for name in self._bases if self._is_watched(name, _SILENT_BASES) for up in self.lineage(name)}

    def _is_watched(self, name: str, harmless: frozenset[str]) -> bool:
        lineage = self.lineage(name)
        return bool(lineage & self._registering or lineage - self._bases.keys() - harmless)
