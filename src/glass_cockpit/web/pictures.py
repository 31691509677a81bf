"""Where the boxes and arrows of a picture go: an agent's diagram, or a brief's file, runs and claims."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from glass_cockpit.base.text import shorten

# A generous letter, since the reader's font is not known.
_LETTER, _LINE, _PADDING, _GAP = 7.4, 16, 10, 14


class Box(NamedTuple):
    id: str
    lines: list[str]
    role: str
    caption: str = ""
    x: float = 0
    y: float = 0
    width: float = 0

    @property
    def height(self) -> float:
        return 2 * _PADDING + _LINE * (len(self.lines) + bool(self.caption))

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class Arrow(NamedTuple):
    path: str
    head: str
    kind: str
    label: str = ""
    x: float = 0
    y: float = 0


class Picture(NamedTuple):
    title: str
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]


def box(name: str, text: str, role: str, caption: str = "", letters: int = 16) -> Box:
    lines = textwrap.wrap(text, letters, max_lines=4, placeholder="…") or [""]
    caption = shorten(caption, letters + 4)
    return Box(name, lines, role, caption, width=2 * _PADDING + _LETTER * max(*map(len, lines), len(caption) * 0.85, 6))


def diagram_picture(document: Mapping[str, Any]) -> Picture:
    groups = {node: group["label"] for group in document.get("groups", ()) for node in group["nodeIds"]}
    boxes = [box(node["id"], node["label"], node["role"], groups.get(node["id"], "")) for node in document["nodes"]]
    draw = _sequence if document["meta"]["type"] == "sequence" else _downward
    return draw(document["meta"]["title"], boxes, document.get("edges", []))


def columns_picture(
    title: str, columns: Sequence[Sequence[Box]], edges: Sequence[tuple[str, str]], gap: int
) -> Picture:
    """Left to right, in rows of one height, each column centred."""
    row = max(each.height for column in columns for each in column) + 8
    heights = [row * len(column) for column in columns]
    placed, x = {}, 1.0
    for column, height in zip(columns, heights, strict=True):
        y, width = 1 + (max(heights) - height) / 2, max((each.width for each in column), default=0)
        for each in column:
            placed[each.id], y = each._replace(x=x, y=y + (row - each.height) / 2, width=width), y + row
        x += width + gap if column else 0
    arrows = [_across(placed[one], placed[other]) for one, other in edges if one in placed and other in placed]
    return Picture(title, x - gap + 1, max(heights) + 2, list(placed.values()), arrows)


def _across(one: Box, other: Box) -> Arrow:
    x1, y1, x2, y2 = one.x + one.width, one.middle[1], other.x, other.middle[1]
    return Arrow(f"M{x1},{y1}C{(x1 + x2) / 2},{y1} {x1},{y2} {x2},{y2}", f"M{x2},{y2}l-7,-4v8z", "broken")


def _downward(title: str, boxes: list[Box], edges: list[dict[str, Any]]) -> Picture:
    ranks, rows = _ranks([each.id for each in boxes], edges), defaultdict(list)
    for each in boxes:
        rows[ranks[each.id]].append(each)
    widths = {rank: sum(each.width + _GAP for each in row) - _GAP for rank, row in rows.items()}
    detours = [edge for edge in edges if ranks[edge["to"]] != ranks[edge["from"]] + 1]
    margin = 4 + max((24 + 3.2 * len(_label(edge)) for edge in detours), default=0)
    width = max(*widths.values(), *(6.4 * len(_label(edge)) for edge in edges), 0) + 2 * margin
    placed, y, gap = {}, 2.0, 44 if any(map(_label, edges)) else 28
    for rank in sorted(rows):
        x = (width - widths[rank]) / 2
        for each in rows[rank]:
            placed[each.id], x = each._replace(x=x, y=y), x + each.width + _GAP
        y += max(each.height for each in rows[rank]) + gap
    arrows = [_around(edge, placed, width - margin + 24) if edge in detours else _down(edge, placed) for edge in edges]
    return Picture(title, width, y - gap + 2, list(placed.values()), arrows)


def _ranks(nodes: list[str], edges: list[dict[str, Any]]) -> dict[str, int]:
    """Each node goes below all that lead to it. A ring is entered at its first node."""
    sources: dict[str, set[str]] = {node: set() for node in nodes}
    for edge in edges:
        sources[edge["to"]] |= {edge["from"]} - {edge["to"]}
    ranks: dict[str, int] = {}
    while sources:
        for node in [node for node, above in sources.items() if above <= ranks.keys()] or [next(iter(sources))]:
            ranks[node] = 1 + max((ranks.get(above, -1) for above in sources.pop(node)), default=-1)
    return ranks


def _label(edge: dict[str, Any]) -> str:
    return shorten(edge.get("label", ""), 32)


def _down(edge: dict[str, Any], placed: dict[str, Box]) -> Arrow:
    one, other = placed[edge["from"]], placed[edge["to"]]
    x1, y1, x2, y2 = one.middle[0], one.y + one.height, other.middle[0], other.y
    path = f"M{x1},{y1}C{x1},{y1 + 18} {x2},{y2 - 24} {x2},{y2 - 6}"
    return Arrow(path, f"M{x2},{y2}l-4,-7h8z", edge["kind"], _label(edge), (x1 + x2) / 2, (y1 + y2) / 2)


def _around(edge: dict[str, Any], placed: dict[str, Box], side: float) -> Arrow:
    one, other = placed[edge["from"]], placed[edge["to"]]
    x1, y1, x2, y2 = one.x + one.width, one.middle[1] + 6, other.x + other.width, other.middle[1] - 6
    path = f"M{x1},{y1}C{side},{y1} {side},{y2} {x2 + 6},{y2}"
    return Arrow(path, f"M{x2},{y2}l7,-4v8z", edge["kind"], _label(edge), side - 6, (y1 + y2) / 2)


def _sequence(title: str, boxes: list[Box], edges: list[dict[str, Any]]) -> Picture:
    step = max([each.width + _GAP for each in boxes] + [6.4 * len(_label(edge)) + _GAP for edge in edges])
    placed = {each.id: each._replace(x=step * (n + 0.5) - each.width / 2, y=2) for n, each in enumerate(boxes)}
    top = max(each.height for each in boxes) + 34
    height = top + 34 * len(edges)
    arrows = [Arrow("M{},{}V{}".format(*each.middle, height), "", "lifeline") for each in placed.values()]
    for number, edge in enumerate(edges):
        x1, x2, y = placed[edge["from"]].middle[0], placed[edge["to"]].middle[0], top + 34 * number
        path = f"M{x1},{y}H{x2}" if x1 != x2 else f"M{x1},{y - 4}c30,0 30,4 0,4"
        head = f"M{x2},{y}l{-7 if x2 > x1 else 7},-4v8z"
        arrows.append(Arrow(path, head, edge["kind"], _label(edge), (x1 + x2) / 2, y - 10))
    return Picture(title, step * len(boxes), height, list(placed.values()), arrows)
