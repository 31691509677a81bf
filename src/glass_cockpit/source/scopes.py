"""Which names a stretch of code binds."""

import ast
from collections.abc import Iterable, Iterator

from glass_cockpit.source.canonical import DEFINITIONS
from glass_cockpit.source.definitions import FunctionNode, parameters

BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_OWN_SCOPES = (*DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and those beneath them, stopping at each that opens a scope of its own."""
    waiting = list(nodes)
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _OWN_SCOPES):
            waiting += ast.iter_child_nodes(node)


def bound_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Once for each binding. A star import binds `*`."""
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, DEFINITIONS):
            yield node.name


def local_names(node: FunctionNode, inside: list[ast.AST]) -> set[str]:
    """Variables that cannot be a module's function, whatever they are called. `inside` is the function's scope."""
    shared = (name for part in statements(node.body) if isinstance(part, ast.Global) for name in part.names)
    imported = bound_names(part for part in inside if isinstance(part, ast.alias))
    return {*bound_names(inside), *(parameter.arg for parameter in parameters(node))} - {*shared, *imported}


def import_origins(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """The dotted source of each name that an import binds."""
    origins: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            origins |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                origins[alias.asname or top] = alias.name if alias.asname else top
    return origins


def statements(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every statement at any depth, without the cost of visiting expressions."""
    for node in body:
        yield node
        for field in BLOCKS:
            yield from statements(getattr(node, field, ()))
