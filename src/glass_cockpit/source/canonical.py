"""Syntax trees as text that is the same under every Python, which `ast.dump` is not."""

import ast
import warnings

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IRRELEVANT_FIELDS = frozenset({"ctx", "type_comment", "type_ignores"})


def parse(source: bytes | str) -> ast.Module | None:
    """None for source that this Python could not run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            # Some errors, such as `return` outside a function, only the compiler finds.
            compile(tree, "<source>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None
    return tree


def canonical(node: object) -> str:
    if isinstance(node, list):
        return f"[{','.join([canonical(item) for item in node])}]"
    if isinstance(node, ast.Constant):
        return hex(node.value) if type(node.value) is int else ascii(node.value)
    if isinstance(node, ast.Name):
        return f"${node.id}"
    if isinstance(node, ast.JoinedStr):
        return f"f{canonical(node.values)}"
    if not isinstance(node, ast.AST):
        return str(node)
    # Newer Pythons add fields, empty where the new syntax is not used.
    fields = ((name, getattr(node, name, None)) for name in node._fields if name not in _IRRELEVANT_FIELDS)
    filled = [f"{name}={canonical(value)}" for name, value in fields if not _is_empty(name, value)]
    return f"{type(node).__name__}({' '.join(filled)})"


def _is_empty(name: str, value: object) -> bool:
    return value is None or value == [] or (name == "is_lazy" and not value)
