"""What Understand-Anything has written about a project, where it has."""

import os

import msgspec
from msgspec import Struct

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.limits import STATE_BYTES

_FILES = (".ua/knowledge-graph.json", ".understand-anything/knowledge-graph.json")


class Described(Struct, rename="camel", frozen=True):
    id: str
    summary: str | None = None
    tags: list[str] | None = None
    complexity: str | float | None = None
    language_notes: str | list[str] | None = None


class Group(Struct, rename="camel"):
    """A layer, or a step of the tour."""

    id: str | None = None
    name: str | None = None
    title: str | None = None
    order: float | None = None
    description: str | None = None
    node_ids: list[str] | None = None

    @property
    def paths(self) -> list[str]:
        """Ids are `file:PATH`, or `function:PATH:NAME` and the like."""
        return list(dict.fromkeys(os.path.normpath(name.split(":")[1]) for name in self.node_ids or () if ":" in name))


class Knowledge(Struct):
    nodes: list[Described] | None = None
    layers: list[Group] | None = None
    tour: list[Group] | None = None

    def files(self) -> dict[str, Described]:
        return {os.path.normpath(node.id[5:]): node for node in self.nodes or () if node.id.startswith("file:")}

    def layer_names(self) -> dict[str, str]:
        """By path. A file in several layers is in the first."""
        named = [(layer.name or layer.id, layer.paths) for layer in reversed(self.layers or ())]
        return {path: name for name, paths in named if name for path in paths}


def read_knowledge(root: str) -> tuple[Knowledge, str]:
    """With a note on where it came from, or why it could not be read."""
    for name in _FILES:
        if os.path.lexists(path := f"{root}/{name}"):
            try:
                text = read_bytes(path, STATE_BYTES).decode("utf-8-sig")
                return msgspec.json.decode(text, type=Knowledge), f"Read Understand-Anything's {name}."
            except (OSError, ValueError, RecursionError) as error:
                return Knowledge(), f"{name} was left out: {getattr(error, 'strerror', error)}. Generate it again."
    return Knowledge(), ""
