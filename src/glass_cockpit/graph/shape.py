"""The shape of a graph: its communities, its core, and the links that cross between communities."""

import os
from collections import Counter, defaultdict
from typing import NamedTuple

lazy from networkx import Graph as Network
lazy from networkx.algorithms.community import louvain_communities

from glass_cockpit.base.text import some
from glass_cockpit.graph.model import Edge, Graph
from glass_cockpit.graph.roles import is_test_file

_SEED = 1
_MOST_LISTED = 10
# Past this, Louvain starts from whole files, which takes a twentieth of the time.
_MOST_SEPARATE_NODES = 600


class Community(NamedTuple):
    name: str
    members: list[int]
    files: list[str]
    """Those with most members first."""


class Shape(NamedTuple):
    graph: Graph
    communities: list[Community]
    """Largest first."""
    community_of: dict[int, int]
    core: list[tuple[int, int]]
    """The definitions with most links, each with its number of them."""
    surprises: list[Edge]


def shape_of(graph: Graph) -> Shape:
    communities = [_community(graph, members) for members in sorted(_groups(graph), key=lambda g: (-len(g), g))]
    community_of = {member: number for number, found in enumerate(communities) for member in found.members}
    tests = {path for path in graph.files if is_test_file(path)}
    of_product = [node.path not in tests or len(tests) == len(graph.files) for node in graph.nodes]
    edges = [e for e in graph.edges if e.relation != "contains" and of_product[e.source] and of_product[e.target]]
    degrees = Counter(end for edge in edges for end in edge[:2] if graph.nodes[end].kind != "file")
    core = sorted(degrees.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_LISTED]
    return Shape(graph, communities, community_of, core, _surprises(graph, edges, community_of, degrees))


def _groups(graph: Graph) -> list[list[int]]:
    by_file = len(graph.nodes) > _MOST_SEPARATE_NODES and len(graph.files) > 1
    units = [graph.files[node.path] if by_file else place for place, node in enumerate(graph.nodes)]
    members = defaultdict(list)
    for place, unit in enumerate(units):
        members[unit].append(place)
    ends = ((units[edge.source], units[edge.target]) for edge in graph.edges)
    weights = Counter((one, other) if one < other else (other, one) for one, other in ends)
    network: Network[int] = Network()
    network.add_nodes_from(members)
    network.add_weighted_edges_from((*pair, weight) for pair, weight in sorted(weights.items()))
    return [sorted(m for unit in group for m in members[unit]) for group in louvain_communities(network, seed=_SEED)]


def _community(graph: Graph, members: list[int]) -> Community:
    files = [path for path, _ in Counter(graph.nodes[member].path for member in members).most_common()]
    folder = os.path.commonpath(files) if files[1:] else ""
    names = some([path.removeprefix(f"{folder}/") for path in sorted(files, key=is_test_file)], 2)
    return Community(f"{folder}/: {names}" if folder else names, members, files)


def _surprises(graph: Graph, edges: list[Edge], community_of: dict[int, int], degrees: Counter[int]) -> list[Edge]:
    """For the pairs of communities that have least to do with each other, the link that is least to be expected."""
    between = defaultdict(list)
    for edge in edges:
        pair = frozenset((community_of[edge.source], community_of[edge.target]))
        if (
            len(pair) > 1
            and edge.relation != "imports"
            and graph.nodes[edge.source].path != graph.nodes[edge.target].path
        ):
            between[pair].append(edge)
    ranked = [min((len(found), e.inferred, degrees[e.target], e) for e in found) for found in between.values()]
    return [edge for *_, edge in sorted(ranked)[:_MOST_LISTED]]
