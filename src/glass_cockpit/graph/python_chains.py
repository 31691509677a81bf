"""Python expressions and annotations as chains, which can be followed once every file is known.

A chain starts with a name, `#place` (a definition in the same file), `@level:module/path`, or one of the roots below.
"""

import ast
import io
import re

from glass_cockpit.source.definitions import last_name

FOREIGN, UNKNOWN, SUPER = "!", "?", "^"
CALL, ITEM, EACH, ENTER, MANY = "()", "[]", "<in>", "<with>", "*"

# On an object of unknown type, these are more likely the standard library's than the project's.
COMMON_METHODS = frozenset(name for kind in (str, bytes, list, dict, set, io.StringIO, re.Match) for name in dir(kind))

_LITERALS = (ast.Constant, ast.JoinedStr, ast.Compare, ast.Lambda)
_SAME_ITEMS = frozenset({"list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "copy", "deepcopy"})
_CONTAINERS = frozenset({
    *("list", "tuple", "set", "frozenset", "dict", "deque", "defaultdict", "ordereddict", "collection", "sequence"),
    *("iterable", "iterator", "asynciterator", "mapping", "mutablemapping", "mutablesequence", "contextmanager"),
})  # fmt: skip


def chains(node: ast.AST | None) -> list[str]:
    """What an expression may give."""
    match node:
        case ast.Name():
            return [node.id]
        case ast.Attribute():
            return _then(chains(node.value), node.attr)
        case ast.Call():
            return _result(node)
        case ast.Subscript():
            return chains(node.value) if isinstance(node.slice, ast.Slice) else _then(chains(node.value), ITEM)
        case ast.Await() | ast.NamedExpr() | ast.Starred():
            return chains(node.value)
        case ast.IfExp():
            return chains(node.body) + chains(node.orelse)
        case ast.BoolOp():
            return [chain for value in node.values for chain in chains(value)]
        case ast.List() | ast.Tuple() | ast.Set():
            return _holding(node.elts)
        case ast.Dict():
            return _holding(node.values)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return _holding([node.elt])
        case ast.DictComp():
            return _holding([node.value]) if node.value else [UNKNOWN]
        case None | ast.Constant(value=None):
            return []
    return [FOREIGN if isinstance(node, _LITERALS) else UNKNOWN]


def _result(call: ast.Call) -> list[str]:
    name = last_name(call.func)
    if name == "super":
        return [SUPER]
    if name == "cast" and call.args:
        return instances(call.args[0])
    if name == "partial" and call.args:
        return chains(call.args[0])
    if len(call.args) == 1 and name in ("next", "type") and isinstance(call.func, ast.Name):
        return _then(chains(call.args[0]), ITEM if name == "next" else "__class__")
    if call.args and name in _SAME_ITEMS and ast.unparse(call.func) in (name, f"copy.{name}"):
        return chains(call.args[0])
    return [UNKNOWN] if name == "getattr" else _then(chains(call.func), CALL)


def _holding(items: list[ast.expr]) -> list[str]:
    return _then(sorted({chain for item in items for chain in chains(item)} - {FOREIGN}), MANY) or [FOREIGN]


def _then(before: list[str], step: str) -> list[str]:
    return [f"{chain}.{step}" for chain in before]


def instances(annotation: ast.expr | None) -> list[str]:
    """What a value with this annotation may be."""
    match annotation:
        case ast.Constant(value=str(text)):
            try:
                return instances(ast.parse(text, mode="eval").body)
            except SyntaxError, ValueError:
                return []
        case ast.BinOp(left=left, right=right):
            return instances(left) + instances(right)
        case ast.Subscript(value=generic, slice=given):
            return _of_generic(generic, given.elts if isinstance(given, ast.Tuple) and given.elts else [given])
        case ast.Name(id=name) | ast.Attribute(attr=name):
            is_open = name in ("Any", "object") or name.lstrip("_").partition("_")[0] in tuple("TUVKFP")
            return ["self"] if name == "Self" else [] if is_open else _then(chains(annotation), CALL)
    return []


def _of_generic(generic: ast.expr, given: list[ast.expr]) -> list[str]:
    name = last_name(generic).lower()
    if name in ("optional", "union"):
        return [chain for each in given for chain in instances(each)]
    if name in ("annotated", "classvar", "final", "awaitable"):
        return instances(given[0])
    if name == "type":
        return [chain.removesuffix(f".{CALL}") for chain in instances(given[0])]
    if name in _CONTAINERS or name.endswith("generator"):
        held = given[-1] if name.endswith(("dict", "mapping")) else given[0]
        return _then(instances(held), MANY) or [FOREIGN]
    return instances(generic)
