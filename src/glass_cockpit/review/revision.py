"""Two versions of a file, and what differs: lines, and for Python, statements. What only moved does not differ."""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from glass_cockpit.graph.roles import is_test_file
from glass_cockpit.review.events import Severity
from glass_cockpit.review.lines import lines_of
from glass_cockpit.review.names import names_in
from glass_cockpit.source.canonical import DEFINITIONS, canonical, parse
from glass_cockpit.source.scopes import BLOCKS, import_origins


class Hit(NamedTuple):
    line: int
    severity: Severity
    message: str
    gone: str = ""
    """The removed line that it is about."""


class Statement:
    """A simple statement, or the header of a compound one."""

    def __init__(self, node: ast.AST, parent: Statement | None, scope: str) -> None:
        self.node, self.parent, self.scope = node, parent, scope
        self.line: int = getattr(node, "lineno", parent.line if parent else 1)
        fields = (getattr(node, name, None) for name in node._fields if name not in BLOCKS)
        values = [part for value in fields for part in (value if isinstance(value, list) else [value])]
        self.parts = [part for part in values if isinstance(part, ast.AST)]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [inner for part in self.parts for inner in ast.walk(part)]

    @property
    def calls(self) -> list[ast.Call]:
        return [node for node in self.nodes if isinstance(node, ast.Call)]

    @cached_property
    def form(self) -> str:
        return f"{type(self.node).__name__} {getattr(self.node, 'name', '')} {canonical(self.parts)}"

    @property
    def span(self) -> range:
        lines = [line for part in self.parts for line in _lines_of(part)]
        return range(min([self.line, *lines]), max([self.line, *lines]) + 1)

    def enclosing(self) -> Iterator[Statement]:
        return iter([self.parent, *self.parent.enclosing()] if self.parent else ())


def _lines_of(node: ast.AST) -> list[int]:
    if isinstance(node, ast.expr | ast.arg | ast.alias | ast.keyword):
        return [node.lineno, node.end_lineno or node.lineno]
    return [line for child in ast.iter_child_nodes(node) for line in _lines_of(child)]


def _statements(body: Iterable[ast.AST], parent: Statement | None = None, outer: str = "") -> Iterator[Statement]:
    for node in body:
        scope = f"{outer}.{node.name}".lstrip(".") if isinstance(node, DEFINITIONS) else outer
        # A docstring is prose.
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield (statement := Statement(node, parent, scope))
            for block in BLOCKS:
                yield from _statements(getattr(node, block, ()), statement, scope)


class Version:
    def __init__(self, path: str, content: bytes) -> None:
        self.content, self.lines = content, lines_of(content)
        self.tree = parse(content) if path.endswith(".py") else None
        self.statements = list(_statements(self.tree.body)) if self.tree else []
        self.scopes = by_scope(self.statements)
        self._origins = import_origins(statement.node for statement in self.statements)

    def dotted(self, node: ast.AST) -> str:
        """A name as its library spells it: `numpy.random.rand` for `np.random.rand`."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        return self._origins.get(node.id, f".{node.id}") if isinstance(node, ast.Name) else "?"

    def spelling(self, statement: Statement) -> Hashable:
        span = statement.span
        column = getattr(statement.node, "col_offset", 0)
        return statement.scope, column, *self.lines[span.start - 1 : span.stop - 1]


class Revision:
    def __init__(self, path: str, before: bytes, after: bytes) -> None:
        self.path, self.is_test = path, is_test_file(path)
        self.old, self.new = Version(path, before), Version(path, after)
        numbered = [list(enumerate(version.lines, 1)) for version in (self.old, self.new)]
        self.removed_lines, self.added_lines = _trimmed(*numbered)
        # The first pass is quick, and leaves little for the others.
        old, new = unmatched(self.old.statements, self.new.statements, self.old.spelling, self.new.spelling)
        old, new = unmatched(old, new, lambda statement: (statement.scope, statement.form))
        went, came = by_scope(old), by_scope(new)
        self.edited = [(went.get(name, []), came.get(name, [])) for name in went | came]
        """For each function or class that differs: the statements that went, and those that came."""
        self.removed, self.added = unmatched(old, new, lambda statement: statement.form)
        if not self.new.tree:
            self.edited, self.removed = [], []
        elif not self.old.tree:
            changed = {number for number, _ in self.added_lines}
            self.edited, self.added = [], [found for found in self.added if changed.intersection(found.span)]

    def line_of(self, statement: Statement) -> int:
        """Its first line that changed."""
        changed = (number for number, _ in self.added_lines if number in statement.span)
        return next(changed, statement.line)

    def removal(self, statement: Statement, severity: Severity, message: str) -> Hit:
        """A finding about what is gone stands at the start of its function, or else where it stood."""
        scope = self.new.scopes.get(statement.scope) if statement.scope else None
        before = [found.line for found in self.new.statements if found.line <= statement.line]
        line = scope[0].line if scope else max(before, default=1)
        return Hit(line, severity, message, self.old.lines[statement.line - 1])


def by_scope(statements: Iterable[Statement]) -> dict[str, list[Statement]]:
    found = defaultdict(list)
    for statement in statements:
        found[statement.scope].append(statement)
    return dict(found)


def unmatched[T](
    old: Sequence[T], new: Sequence[T], key: Callable[[T], Hashable], new_key: Callable[[T], Hashable] | None = None
) -> tuple[list[T], list[T]]:
    """Those of each side that have no partner on the other."""
    old_keys, new_keys = list(map(key, old)), list(map(new_key or key, new))
    return _beyond(old, old_keys, Counter(new_keys)), _beyond(new, new_keys, Counter(old_keys))


def _beyond[T](items: Sequence[T], keys: list[Hashable], partners: Counter[Hashable]) -> list[T]:
    left = []
    for item, key in zip(items, keys, strict=True):
        partners[key] -= 1
        left += [item] if partners[key] < 0 else []
    return left


def _trimmed(
    old: list[tuple[int, str]], new: list[tuple[int, str]]
) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
    """Without the end that they share, so that of two equal lines the one that came is the one that is named."""
    while old and new and old[-1][1] == new[-1][1]:
        del old[-1], new[-1]
    return unmatched(old, new, lambda line: line[1].strip())


def assigned(statement: Statement) -> list[tuple[str, ast.expr]]:
    """Each name, attribute or key that a statement stores to, with the value."""
    match statement.node:
        case ast.Assign(targets=targets, value=value):
            pass
        case ast.AnnAssign(target=target, value=ast.expr() as value) | ast.AugAssign(target=target, value=value):
            targets = [target]
        case _:
            return []
    pairs = [(target, value) for target in targets]
    if isinstance(targets[0], ast.Tuple):
        values = value.elts if isinstance(value, ast.Tuple) else [value] * len(targets[0].elts)
        pairs = list(zip(targets[0].elts, values, strict=False))
    return [(name, value) for target, value in pairs for name in names_in([target])]


def number(node: ast.AST | None) -> float | None:
    match node:
        case ast.Constant(value=int(value) | float(value)) if not isinstance(value, bool) and abs(value) < 1e300:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if (positive := number(operand)) is not None:
            return -positive
    return None
