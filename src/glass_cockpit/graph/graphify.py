"""graphify: writing its format, and taking from it the languages that we do not read."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import msgspec
from msgspec import Struct

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.graph.model import Facts, Graph, Node, Scope
from glass_cockpit.graph.outside import ToolFailed, run_tool
from glass_cockpit.graph.shape import Shape

OTHER_SUFFIXES = (
    *(".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".cu", ".cuh", ".java", ".kt", ".kts", ".scala", ".groovy", ".cs"),
    *(".rb", ".php", ".swift", ".m", ".mm", ".lua", ".zig", ".jl", ".r", ".R", ".ex", ".exs", ".erl", ".ml", ".dart"),
    *(".vue", ".svelte", ".ps1", ".f90", ".F90", ".f", ".v", ".sv", ".sol", ".pas", ".lisp", ".vb"),
)  # fmt: skip
_RELATIONS = {"method": "contains", "imports_from": "imports", "extends": "inherits", "implements": "inherits"}
_RELATIONS |= {name: name for name in ("contains", "imports", "calls", "references", "inherits")}


class _Node(Struct):
    id: str
    label: str = ""
    file_type: str = "code"
    source_file: str | None = None
    source_location: str | None = None


class _Link(Struct):
    source: str
    target: str
    relation: str = ""
    confidence: str = ""
    source_location: str | None = None


class _Document(Struct):
    nodes: list[_Node]
    links: list[_Link] = []


def node_link_data(shape: Shape) -> dict[str, Any]:
    nodes = shape.graph.nodes
    ids = [f"{re.sub(r'[^a-z0-9]+', '_', node.target.lower())}_{short_digest(node.target)[:6]}" for node in nodes]
    written = [
        {"id": ids[place], "label": _label(node), "file_type": "code", **_located(node, node.line)}
        | {"community": shape.community_of[place], "kind": node.kind, "name": node.name}
        for place, node in enumerate(nodes)
    ]
    links = [
        {"source": ids[edge.source], "target": ids[edge.target], "relation": edge.relation}
        | {"confidence": "INFERRED" if edge.inferred else "EXTRACTED", **_located(nodes[edge.source], edge.line)}
        # A reader that allows one link between two nodes keeps the last.
        for edge in sorted(shape.graph.edges, key=lambda edge: (edge[:2], edge.relation == "calls", edge.relation))
    ]
    return {"directed": True, "multigraph": False, "graph": {}, "nodes": written, "links": links}


def _located(node: Node, line: int) -> dict[str, str]:
    return {"source_file": node.path, "source_location": f"L{line}"}


def _label(node: Node) -> str:
    """`table.py`, `Table`, `load()`, and `.insert()` for a member."""
    _, dot, name = node.name.rpartition(".")
    return os.path.basename(node.path) if not name else name if node.kind == "class" else f"{dot}{name}()"


def add_from_graphify(graph: Graph, checkout: Checkout, paths: Collection[str], seconds: float) -> int:
    """Adds these files, and gives how many graphify had read. Raises ToolFailed."""
    folder = f"{checkout.local}/graphify"
    # Without --force it keeps its old graph whenever the new one is smaller.
    run_tool(["graphify", "update", ".", "--force"], checkout.root, {**os.environ, "GRAPHIFY_OUT": folder}, seconds)
    try:
        document = msgspec.json.decode(read_bytes(f"{folder}/graph.json"), type=_Document)
    except (OSError, ValueError, RecursionError) as error:
        raise ToolFailed("wrote no graph that can be read") from error
    by_file = defaultdict(list)
    for node in document.nodes:
        path = checkout.name(checkout.path(node.source_file or "."))
        if node.file_type == "code" and path in paths:
            by_file[path].append(node)
    places = {
        name: place for path, nodes in sorted(by_file.items()) for name, place in _add(graph, path, nodes).items()
    }
    for link in document.links:
        if link.source in places and link.target in places and (relation := _RELATIONS.get(link.relation)):
            inferred = link.confidence != "EXTRACTED"
            graph.link(places[link.source], places[link.target], relation, _line(link.source_location), inferred)
    return len(by_file)


def _add(graph: Graph, path: str, nodes: list[_Node]) -> dict[str, int]:
    graph.add_file(path, Facts([Scope("", "file", 1, 0)]))
    places, taken = {}, set[str]()
    for node in nodes:
        if not node.label or f"/{path}".endswith(f"/{node.label}"):
            places[node.id] = graph.files[path]
            continue
        name, line = node.label.strip(".()"), _line(node.source_location)
        taken.add(name := f"{name}#{len(taken)}" if name in taken else name)
        places[node.id] = len(graph.nodes)
        graph.nodes.append(Node(path, name, "function" if node.label.endswith(")") else "class", line))
    return places


def _line(location: str | None) -> int:
    return int(found[0]) if (found := re.search(r"\d{1,9}", location or "")) else 1
