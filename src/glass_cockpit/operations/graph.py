"""`cockpit graph`."""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec

from glass_cockpit.base.files import write_atomically
from glass_cockpit.base.text import Line, Styled, count, some
from glass_cockpit.graph.model import Node
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.structure import Structure
from glass_cockpit.project.view import Project
lazy from glass_cockpit.graph.graphify import node_link_data

_MOST_LISTED = 12


def graph(
    project: Project,
    *,
    output: Annotated[str | None, Doc("Write the whole graph there, in graphify's format.", "FILE")] = None,
    builtin: Annotated[bool, Doc("Do not ask graphify about other languages.")] = False,
) -> Reply:
    """Show the shape of the code: its communities, its core, and surprising links between communities.

    It reads Python, JavaScript, TypeScript, Go, Rust and shell. graphify, where it is on PATH, adds other languages.
    """
    project.require_project()
    data = _described(structure := Structure(project, use_graphify=not builtin))
    lines = list(_lines(data))
    if output:
        _write(output, msgspec.json.encode(node_link_data(structure.shape)) + b"\n")
        lines.append(f"Wrote {output}")
    return Reply(data, lines)


def _write(path: str, content: bytes) -> None:
    """A pipe or a device is written to, and never replaced."""
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as stream:
            stream.write(content)
    else:
        write_atomically(os.path.realpath(path), content)


def _described(structure: Structure) -> dict[str, Any]:
    shape, nodes, layers = structure.shape, structure.graph.nodes, defaultdict(list)
    for path, about in structure.files().items():
        layers[about.layer].append({"path": path, "summary": about.summary})
    return {
        "counts": {"files": len(shape.graph.files), "nodes": len(nodes), "edges": len(shape.graph.edges)},
        "communities": [
            {"id": number, "name": found.name, "size": len(found.members), "files": found.files}
            for number, found in enumerate(shape.communities)
        ],
        "core": [_named(nodes[place]) | {"links": links} for place, links in shape.core],
        "surprising": [
            {"source": _named(nodes[e.source]), "target": _named(nodes[e.target])}
            | {"relation": e.relation, "confidence": "inferred" if e.inferred else "extracted"}
            for e in shape.surprises
        ],
        "layers": [{"name": name, "files": files} for name, files in layers.items()],
        "problems": [{"path": path, "problem": problem} for path, problem in shape.graph.problems.items()],
        "notes": structure.notes,
    }


def _named(node: Node) -> dict[str, Any]:
    return {"path": node.path, "name": node.name, "line": node.line}


def _target(node: dict[str, Any]) -> str:
    return "::".join(filter(None, [node["path"], node["name"]]))


def _lines(data: dict[str, Any]) -> Iterator[Line]:
    counts = data["counts"]
    yield ", ".join(count(counts[f"{noun}s"], noun) for noun in ("file", "node", "edge"))
    sections = {
        "Communities, with their nodes": [f"{found['size']:6,}  {found['name']}" for found in data["communities"]],
        "Core, with their links": [f"{node['links']:6,}  {_target(node)}" for node in data["core"]],
        "Surprising links": [
            f"  {_target(link['source'])} {link['relation']} {_target(link['target'])} ({link['confidence']})"
            for link in data["surprising"]
        ],
        "Layers": [f"  {layer['name']}: {some([f['path'] for f in layer['files']], 2)}" for layer in data["layers"]],
    }
    for title, rows in sections.items():
        yield from [Styled(title, "title"), *rows[:_MOST_LISTED]] if rows else []
        yield from [f"  and {len(rows) - _MOST_LISTED:,} more: cockpit graph --json"] if rows[_MOST_LISTED:] else []
    yield from ((Styled("warn", "warn"), f" {found['path']} {found['problem']}") for found in data["problems"])
    yield from data["notes"]
