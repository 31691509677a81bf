"""Each file's layer and summary, and a tour of the architecture."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from glass_cockpit.base.text import count, some
from glass_cockpit.graph.model import Graph
from glass_cockpit.graph.shape import Community, Shape
from glass_cockpit.graph.understood import Described, Knowledge

Level = Literal["non-technical", "junior", "experienced"]
LEVELS: tuple[Level, ...] = ("non-technical", "junior", "experienced")
_MOST_STEPS = 12
_MOST_FILES = 6


class About(NamedTuple):
    layer: str
    summary: str


class Step(NamedTuple):
    title: str
    text: str
    paths: list[str]
    details: list[str]
    """None for the non-technical; a line a file for the junior; and for the experienced, how they are tied in."""


def about_files(
    graph: Graph, knowledge: Knowledge, layers: Mapping[str, str], others: Iterable[str] = ()
) -> dict[str, About]:
    """`layers` are the named ones. `others` are files outside the graph, such as data."""
    described = {path: node.summary for path, node in knowledge.files().items()}
    docstrings = {path: graph.nodes[place].summary for path, place in graph.files.items()}
    return {
        path: About(
            layers.get(path) or os.path.dirname(path) or "top folder",
            docstrings.get(path) or described.get(path) or "",
        )
        for path in [*graph.files, *others]
    }


def tour(shape: Shape, knowledge: Knowledge, level: Level) -> list[Step]:
    stops = [
        (step.title or "", step.description or "", step.paths)
        for step in sorted(knowledge.tour or (), key=lambda step: step.order or 0)
    ]
    stops = stops or [_stop(shape.graph, community) for community in _from_the_top(shape)]
    described = knowledge.files()
    return [
        Step(title, text, paths, _details(shape.graph, described, paths[:_MOST_FILES], level))
        for title, text, paths in stops
    ]


def _from_the_top(shape: Shape) -> list[Community]:
    """The largest communities: first those that use the others, then those that are used."""
    used: Counter[int] = Counter()
    for edge in shape.graph.edges:
        used[shape.community_of[edge.target]] += 1
        used[shape.community_of[edge.source]] -= 1
    numbers = [n for n, found in enumerate(shape.communities[:_MOST_STEPS]) if found.members[1:] or not n]
    return [shape.communities[number] for number in sorted(numbers, key=used.__getitem__)]


def _stop(graph: Graph, community: Community) -> tuple[str, str, list[str]]:
    summaries = [summary for path in community.files if (summary := graph.nodes[graph.files[path]].summary)]
    plain = f"{count(len(community.files), 'file')} whose code belongs together."
    return community.name, " ".join(summaries[:3]) or plain, community.files


def _details(graph: Graph, described: Mapping[str, Described], paths: list[str], level: Level) -> list[str]:
    if level == "non-technical":
        return []
    lines, ties = [], _ties(graph, paths) if level == "experienced" else {}
    for path in paths:
        known = described.get(path, Described(""))
        summary = known.summary or (graph.nodes[graph.files[path]].summary if path in graph.files else "")
        lines.append(f"{path}: {summary}" if summary else path)
        if level == "junior":
            notes = [known.language_notes] if isinstance(known.language_notes, str) else known.language_notes or []
        else:
            notes = [
                f"{label} {some([name for name, _ in found.most_common()], 4)}" for label, found in ties[path].items()
            ]
            notes += [f"complexity: {known.complexity}"] if known.complexity else []
            notes += [f"tags: {', '.join(known.tags)}"] if known.tags else []
        lines += [f"  {note}" for note in notes if note]
    return lines


def _ties(graph: Graph, paths: list[str]) -> dict[str, dict[str, Counter[str]]]:
    ties: dict[str, dict[str, Counter[str]]] = {path: defaultdict(Counter) for path in paths}
    for edge in graph.edges:
        source, target = graph.nodes[edge.source], graph.nodes[edge.target]
        if source.path != target.path and source.path in ties:
            ties[source.path]["uses"][target.path] += 1
        if source.path != target.path and target.path in ties:
            ties[target.path]["is used by"][source.path] += 1
            if target.name:
                ties[target.path]["offers"][target.name] += 1
    return ties
