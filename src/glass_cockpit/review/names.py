"""The names in code, as words that a rule can search."""

import ast
import re
from collections.abc import Iterable


def words(name: str) -> list[str]:
    """`x`, `test` and `set` from `X_testSet` or `x/test.set`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])", name)]


def phrase(*names: str) -> str:
    return " ".join(words(" ".join(names)))


def names_in(nodes: Iterable[ast.AST]) -> list[str]:
    """Variables, attributes and the keys that are looked up."""
    found = []
    for node in nodes:
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(value=str(name))):
                found.append(name)
    return found
