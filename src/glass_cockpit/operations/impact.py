"""`cockpit impact`."""

import os
from collections.abc import Iterator, Sequence
from typing import Annotated

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import Line, Styled, count, nearest, shorten, some
from glass_cockpit.graph.model import Graph
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.stakes import stakes
from glass_cockpit.project.structure import Structure
from glass_cockpit.project.view import Project

_MOST_LISTED = 20


def impact(
    project: Project, target: Annotated[str, Doc("A file, or a function or class in it.", "FILE[::FUNCTION]")]
) -> Reply:
    """Show what an edit would break, before it is made: callers, runs, claims and verified checkpoints.

    A method is `FILE::Class.method`. A data file has no callers, but may have runs and claims.
    """
    project.require_project()
    graph = (structure := Structure(project)).graph
    file, _, typed = target.partition("::")
    path = _file(project, graph, file)
    name = _definition(graph, path, typed) if typed else ""
    callers, at_stake = structure.callers(path, name), stakes(project, path, name)
    data = {
        "path": path,
        "name": name,
        "callers": [{"path": n.path, "name": n.name or "<module>", "line": n.line, "depth": d} for n, d in callers],
        "runs": [run.run for run in at_stake.runs],
        "claims": [verdict.id for verdict in at_stake.claims],
        "broken_claims": [verdict.id for verdict in at_stake.broken_claims],
        "checkpoints": [{"run": check.run, "command": check.text} for check in at_stake.checkpoints],
    }
    broken = [count(len(at_stake.claims), "claim"), count(len(at_stake.runs), "run")]
    broken.append(count(len(at_stake.checkpoints), "verified checkpoint"))
    lines: list[Line] = [f"An edit to {path}{'::' * bool(name)}{name} would break {', '.join(broken)}."]
    lines += _listed("Claims", [f"{v.id}  {v.text}" for v in at_stake.claims])
    lines += _listed("Claims that need a recheck already", [f"{v.id}  {v.text}" for v in at_stake.broken_claims])
    lines += _listed("Runs", [f"{run.run}  {run.command_line}" for run in at_stake.runs])
    lines += _listed("Verified checkpoints", [f"{check.run}  {check.text}" for check in at_stake.checkpoints])
    lines += _listed("Callers, nearest first", [f"{depth}  {node.target}" for node, depth in callers])
    problems = [f"{path} {problem}" for path, problem in graph.problems.items()]
    return Reply(data, lines, [f"Callers may be missing: {some(problems)}."] if problems else [])


def _listed(title: str, rows: Sequence[str]) -> Iterator[Line]:
    yield from [Styled(title, "title")] if rows else []
    yield from (f"  {shorten(row, 200)}" for row in rows[:_MOST_LISTED])
    yield from [f"  and {len(rows) - _MOST_LISTED:,} more: add --json"] if rows[_MOST_LISTED:] else []


def _file(project: Project, graph: Graph, typed: str) -> str:
    for name in project.checkout.names_for(typed):
        if os.path.isfile(project.checkout.path(name)):
            return name
    near = nearest(typed, graph.files, 3)
    fix = f"Did you mean {some(near)}?" if near else "cockpit impact FILE, or FILE::FUNCTION"
    raise Refused("file-not-found", f"{typed or 'That'} is no file.", fix)


def _definition(graph: Graph, path: str, typed: str) -> str:
    """A method's own name will do, where only one class has it."""
    wanted = typed.strip().removesuffix("()").replace("::", ".")
    names = [graph.nodes[place].name for place in graph.within(path)[1:]]
    found = [wanted] if wanted in names else [name for name in names if name.endswith(f".{wanted}")]
    if len(found) == 1:
        return found[0]
    if found:
        raise Refused("function-ambiguous", f"{path} has several: {some(found, 8)}.", "Give the whole name.")
    message = f"{path} {graph.problems.get(path) or f'defines no {wanted}'}."
    near = nearest(wanted, names, 3) or names
    raise Refused("function-not-found", message, f"Did you mean {some(near)}?" if near else "Give the file alone.")
