"""Checking a diagram in md²'s JSON."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

ROLES = ("focal", "backend", "store", "external", "input", "optional", "boundary")
EDGE_KINDS = {
    "architecture": ("connection", "data", "async"),
    "dependency": ("dependency", "cycle"),
    "sequence": ("call", "return", "async", "success"),
    "flow": ("flow", "transition"),
    "entity": ("relationship",),
}


def diagram_problems(document: Mapping[str, Any], paths: Collection[str] = ()) -> list[str]:
    """Every problem, not only the first. Keys that md² does not name are left alone."""
    meta = document.get("meta")
    problems = list(_of_meta(meta)) if isinstance(meta, dict) else ["meta must be an object"]
    kind = meta.get("type") if isinstance(meta, dict) else None
    edge_kinds = EDGE_KINDS.get(str(kind)) or [name for names in EDGE_KINDS.values() for name in names]
    lists: dict[str, list[tuple[str, dict[str, Any]]]] = {}
    for name in ("nodes", "edges", "groups"):
        items = document.get(name, None if name == "nodes" else [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            problems.append(f"{name} must be a list of objects")
        listed = enumerate(items if isinstance(items, list) else ())
        lists[name] = [(f"{name}[{place}]", item) for place, item in listed if isinstance(item, dict)]
        problems += _of_ids(name, lists[name])
    nodes = [node.get("id") for _, node in lists["nodes"]]
    problems += [] if nodes or not isinstance(document.get("nodes"), list) else ["nodes is empty"]
    for where, node in lists["nodes"]:
        problems += [*_text(where, node, "label"), *_choice(where, node, "role", ROLES)]
    for where, edge in lists["edges"]:
        problems += [
            f"{where}.{end}: {edge.get(end)!r} is no node" for end in ("from", "to") if not _is_in(edge.get(end), nodes)
        ]
        problems += [*_text(where, edge, "label", needed=False), *_choice(where, edge, "kind", edge_kinds)]
    for where, group in lists["groups"]:
        problems += [*_text(where, group, "label"), *_of_members(where, group.get("nodeIds"), nodes)]
    return problems + [f"paths: {name!r} is no node" for name in paths if name not in nodes]


def _of_meta(meta: Mapping[str, Any]) -> Iterator[str]:
    if type(meta.get("version")) is not int or meta["version"] != 1:
        yield "meta.version must be 1"
    yield from _text("meta", meta, "title")
    yield from _text("meta", meta, "description", needed=False)
    yield from _choice("meta", meta, "type", EDGE_KINDS)


def _of_ids(name: str, items: list[tuple[str, dict[str, Any]]]) -> Iterator[str]:
    for where, item in items:
        yield from _text(where, item, "id")
    ids = Counter(item["id"] for _, item in items if isinstance(item.get("id"), str))
    yield from (f"{name}: the id {repeated!r} is used {times} times" for repeated, times in ids.items() if times > 1)


def _of_members(where: str, members: object, nodes: list[Any]) -> list[str]:
    if not isinstance(members, list):
        return [f"{where}.nodeIds must be a list"]
    return [f"{where}.nodeIds: {member!r} is no node" for member in members if not _is_in(member, nodes)]


def _is_in(name: object, nodes: list[Any]) -> bool:
    return isinstance(name, str) and name in nodes


def _text(where: str, item: Mapping[str, Any], key: str, needed: bool = True) -> list[str]:
    value = item.get(key, "")
    return [] if isinstance(value, str) and (value.strip() or not needed) else [f"{where}.{key} must be text"]


def _choice(where: str, item: Mapping[str, Any], key: str, choices: Collection[str]) -> list[str]:
    wrong = f"{where}.{key} is {item[key]!r}, and" if key in item else f"{where}.{key}"
    return [] if _is_in(item.get(key), [*choices]) else [f"{wrong} must be one of {', '.join(choices)}"]
