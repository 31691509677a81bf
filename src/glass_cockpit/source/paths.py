"""Reading expressions that build a path, such as `f"data/{split}.csv"`, as patterns."""

import ast
import re

_JOINERS = frozenset({"join", "joinpath", "Path", "PurePath", "PosixPath"})
_WRAPPERS = frozenset({"str", "fspath", "abspath", "realpath", "normpath", "expanduser"})


def path_pattern(node: ast.AST, parts: set[int]) -> str:
    """`*` stands for what is computed. `parts` gains the nodes that the pattern covers."""
    match node:
        case ast.Constant(value=str(text)):
            pattern = text
        case ast.Constant(value=bytes(raw)):
            pattern = raw.decode(errors="replace")
        case ast.JoinedStr(values=values):
            pattern = "".join(path_pattern(value, parts) for value in values)
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            pattern = path_pattern(left, parts) + path_pattern(right, parts)
        case ast.BinOp(op=ast.Div(), left=left, right=right):
            pattern = f"{path_pattern(left, parts)}/{path_pattern(right, parts)}"
        case ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str()) as template):
            pattern = re.sub(r"%(\(\w+\))?[-\d.]*[a-z]", "*", path_pattern(template, parts))
        case ast.Call(func=ast.Attribute(attr="format", value=ast.Constant(value=str()) as template)):
            pattern = re.sub(r"\{[^{}]*\}", "*", path_pattern(template, parts))
        case ast.Call(func=ast.Attribute(attr="joinpath", value=base), args=arguments):
            pattern = "/".join(path_pattern(part, parts) for part in [base, *arguments])
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name), args=[_, *_] as arguments) if (
            name in _JOINERS or name in _WRAPPERS
        ):
            pattern = "/".join(path_pattern(part, parts) for part in arguments)
        case _:
            return "*"
    parts.add(id(node))
    return re.sub(r"\*{3,}|(?<!/)\*\*|\*\*(?!/)", "*", pattern) if "**" in pattern else pattern
