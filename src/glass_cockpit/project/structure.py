"""A project's code graph, and what the board shows of it."""

import os
from contextlib import suppress
from functools import cached_property

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.files import which
from glass_cockpit.base.text import count
from glass_cockpit.evidence.walking import walk
from glass_cockpit.graph.building import build_graph
from glass_cockpit.graph.languages import is_source
from glass_cockpit.graph.model import Graph, Node
from glass_cockpit.graph.shape import Shape, shape_of
from glass_cockpit.graph.tour import About, Level, Step, about_files, tour
from glass_cockpit.graph.understood import Knowledge, read_knowledge
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.places import is_clutter, is_environment, is_ignored
lazy from glass_cockpit.graph.graphify import OTHER_SUFFIXES, add_from_graphify
lazy from glass_cockpit.graph.outside import ToolFailed, tool_seconds
lazy from glass_cockpit.project.cards import cards

_GRAPHIFY_SECONDS = 45


def project_files(project: Project) -> list[str]:
    """What git sees, without installed packages and what the settings ignore."""
    checkout = project.checkout
    listed = set(checkout.git.visible() if checkout.git else walk(checkout.root, ["**"]))
    marks = [os.path.dirname(path) for path in listed if path.endswith("/pyvenv.cfg")]
    environments = tuple(f"{folder}/" for folder in marks if is_environment(f"{checkout.root}/{folder}"))
    folders = {os.path.dirname(path) for path in listed}
    left_out = {f for f in folders if any(part == "node_modules" or is_clutter(part) for part in f.split("/"))}
    return sorted(
        as_name(path)
        for path in listed
        if not (os.path.dirname(path) in left_out or path.startswith(environments))
        and not is_ignored(path, project.config.ignore)
        and os.path.lexists(f"{checkout.root}/{path}")
    )


class Structure:
    """One look at the code. Each part is worked out when first asked for."""

    def __init__(self, project: Project, use_graphify: bool = False) -> None:
        self._project, self._use_graphify = project, use_graphify
        self.notes: list[str] = []
        """Which other tools had a part, or failed to."""

    @cached_property
    def graph(self) -> Graph:
        project, paths = self._project, project_files(self._project)
        # Parses are kept even in a repository that has had no `init`. The folder hides itself from git.
        with suppress(OSError):
            os.stat(project.checkout.local)
        graph = build_graph(project.checkout, project.hasher, filter(is_source, paths))
        if self._use_graphify:
            self._add_other_languages(graph, paths)
        return graph

    def _add_other_languages(self, graph: Graph, paths: list[str]) -> None:
        if not (others := {path for path in paths if path.endswith(OTHER_SUFFIXES)}):
            return
        try:
            if not which("graphify"):
                raise ToolFailed("is not on PATH (pip install graphifyy)")
            seconds = tool_seconds(_GRAPHIFY_SECONDS, self._project.patience)
            added = add_from_graphify(graph, self._project.checkout, others, seconds)
            self.notes.append(f"graphify added {count(added, 'file')} in other languages. --builtin declines that.")
        except (ToolFailed, OSError) as error:
            missing = f"{count(len(others), 'file')} in other languages"
            self.notes.append(self._project.redact(f"This is the built-in graph, without {missing}: graphify {error}."))

    @cached_property
    def shape(self) -> Shape:
        """The graph with its communities."""
        return shape_of(self.graph)

    @cached_property
    def _knowledge(self) -> Knowledge:
        knowledge, note = read_knowledge(self._project.checkout.root)
        self.notes += [note] if note else []
        return knowledge

    @cached_property
    def named_layers(self) -> dict[str, str]:
        """By path. Any other file's layer is its folder. It needs no graph."""
        return self._drawn_groups() | self._knowledge.layer_names()

    def files(self) -> dict[str, About]:
        """The layer and summary of each source file."""
        return about_files(self.graph, self._knowledge, self.named_layers)

    def summary(self, path: str) -> str:
        """Of any file. Only that one is parsed."""
        alone = build_graph(self._project.checkout, self._project.hasher, filter(is_source, [path]))
        return about_files(alone, self._knowledge, {}, [path])[path].summary

    def callers(self, path: str, name: str = "") -> list[tuple[Node, int]]:
        """What leads to a file or a definition from outside it, each with its distance. Nearest first."""
        depths = self.graph.callers(self.graph.within(path, name))
        return sorted(
            ((self.graph.nodes[place], depth) for place, depth in depths.items()), key=lambda pair: pair[::-1]
        )

    def tour(self, level: Level) -> list[Step]:
        return tour(self.shape, self._knowledge, level)

    def _drawn_groups(self) -> dict[str, str]:
        if not self._project.has_log:
            return {}

        return {
            card.fields["paths"][node]: group["label"]
            for card in cards(self._project, ["diagram"])
            for group in card.fields["diagram"].get("groups", ())
            for node in group["nodeIds"]
            if node in card.fields["paths"]
        }
