"""The view of the code graph: a card a file, grouped by community. Also a file's callers, and the tour."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from glass_cockpit.base.text import count, shorten
from glass_cockpit.graph.languages import is_source
from glass_cockpit.graph.roles import is_test_file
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
_TITLE_CHARACTERS = 29


def code_view(project: Project) -> dict[str, Any]:
    structure = Structure(project)
    shape, files = structure.shape, structure.files()
    titles, uses = _titles(files), _uses(shape)
    findings = Counter(found.path for found in present_findings(project) if found.is_serious)
    kind = "uses" if sum(map(len, uses.values())) <= _MOST_EDGES else "remark"
    cards = []
    for order, (path, heading) in enumerate(_homes(shape, titles).items()):
        edges = {FILE + used: kind for used in uses[path]}
        card = Card(FILE + path, "file", titles[path], "code", order, edges=edges, layer=heading)
        if problem := shape.graph.problems.get(path):
            card.status, card.detail = "unknown", f"It {problem}"
        elif findings[path]:
            card.status, card.detail = "in doubt", f"{count(findings[path], 'finding')} of review"
        elif len(files) <= _MOST_SUMMARISED:
            card.detail = shorten(project.redact(files[path].summary), 160)
        cards.append(card)
    layers = Counter(about.layer for about in files.values())
    return {
        "cards": cards,
        "html": macro("board/code.html", "overview", shape=shape, layers=layers, notes=structure.notes),
    }


def _homes(shape: Shape, titles: Mapping[str, str]) -> dict[str, str]:
    """Each file's heading: the largest groups first, and tests, which often outnumber the rest, apart and last.

    A small project's file may be split between communities. Its card goes with the file's own node.
    """
    names = [titles[min(community.files, key=is_test_file)] for community in shape.communities]
    homes = {path: (is_test_file(path), names[shape.community_of[place]]) for path, place in shape.graph.files.items()}
    sizes = Counter(homes.values())
    ranked = sorted(homes.items(), key=lambda pair: (pair[1][0], -sizes[pair[1]]))
    return {path: _heading(*home, is_alone=sizes[home] == 1) for path, home in ranked}


def _heading(is_test: bool, name: str, is_alone: bool) -> str:
    if is_alone:
        return "Other tests" if is_test else "Other files"
    return f"Tests around {name}" if is_test else f"Around {name}"


def _titles(paths: Iterable[str]) -> dict[str, str]:
    """Two files never share one."""
    fitted = {path: _fitted(path) for path in paths}
    uses = Counter(fitted.values())
    return {path: title if uses[title] == 1 else path for path, title in fitted.items()}


def _fitted(path: str) -> str:
    """Its name, and as many of the nearest folders as fit one line."""
    parts = path.split("/")
    spellings = [path, *("…/" + "/".join(parts[start:]) for start in range(1, len(parts)))]
    return next((spelling for spelling in spellings if len(spelling) <= _TITLE_CHARACTERS), parts[-1])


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
            [FILE + path for path in sorted(told[0].paths, key=is_test_file)],
            told[0].title,
            tuple(project.redact("\n".join([step.text, *step.details])) for step in told),
        )
        for told in zip(*map(structure.tour, LEVELS), strict=True)
    ]
