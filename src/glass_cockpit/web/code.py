"""The view of the code graph: a card a file, grouped by community. Also a file's callers, and the tour."""

from collections import Counter, defaultdict
from typing import Any

from glass_cockpit.base.text import count, shorten
from glass_cockpit.graph.languages import is_source
from glass_cockpit.graph.shape import Shape
from glass_cockpit.graph.tour import LEVELS
from glass_cockpit.project.reviewing import present_findings
from glass_cockpit.project.structure import Structure
from glass_cockpit.project.view import Project
from glass_cockpit.web.canvas import FILE, Card
from glass_cockpit.web.pages import macro
from glass_cockpit.web.tours import Stop

# Past these, the view keeps to names, and shows a file's edges when it is selected.
_MOST_SUMMARISED, _MOST_EDGES = 60, 40


def code_view(project: Project) -> dict[str, Any]:
    structure = Structure(project)
    shape, files = structure.shape, structure.files()
    homes, uses = _communities_by_file(shape), _uses(shape)
    findings = Counter(found.path for found in present_findings(project) if found.is_serious)
    kind = "uses" if sum(map(len, uses.values())) <= _MOST_EDGES else "remark"
    cards = []
    for order, (path, about) in enumerate(files.items()):
        edges = {FILE + used: kind for used in uses[path]}
        card = Card(FILE + path, "file", path, "code", order, edges=edges, layer=homes[path])
        if problem := shape.graph.problems.get(path):
            card.status, card.detail = "unknown", f"It {problem}"
        elif findings[path]:
            card.status, card.detail = "in doubt", f"{count(findings[path], 'finding')} of review"
        elif len(files) <= _MOST_SUMMARISED:
            card.detail = shorten(project.redact(about.summary), 160)
        cards.append(card)
    layers = Counter(about.layer for about in files.values())
    return {
        "cards": cards,
        "html": macro("board/code.html", "overview", shape=shape, layers=layers, notes=structure.notes),
    }


def _communities_by_file(shape: Shape) -> dict[str, str]:
    """A small project's file may be split between communities. Its card goes with the file's own node."""
    names = {path: shape.communities[shape.community_of[place]].files[0] for path, place in shape.graph.files.items()}
    sizes = Counter(names.values())
    return {path: f"Around {name}" if sizes[name] > 1 else "" for path, name in names.items()}


def _uses(shape: Shape) -> dict[str, dict[str, None]]:
    uses: dict[str, dict[str, None]] = defaultdict(dict)
    for edge in shape.graph.edges:
        source, target = shape.graph.nodes[edge.source].path, shape.graph.nodes[edge.target].path
        if source != target:
            uses[source][target] = None
    return uses


def callers(project: Project, card: str) -> str:
    """Apart from a file's other details, which need not wait for the graph."""
    if not (card.startswith(FILE) and is_source(path := card.removeprefix(FILE))):
        return ""
    structure = Structure(project)
    return macro("board/code.html", "callers", found=structure.callers(path)) if path in structure.graph.files else ""


def architecture_tour(project: Project) -> list[Stop]:
    structure = Structure(project)
    return [
        Stop(
            [FILE + path for path in told[0].paths],
            told[0].title,
            tuple(project.redact("\n".join([step.text, *step.details])) for step in told),
        )
        for told in zip(*map(structure.tour, LEVELS), strict=True)
    ]
