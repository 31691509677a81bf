"""What a statement does at the moment that it is defined or run, as far as its text tells."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Mapping

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

# Without those that depend on the Python that runs Cockpit, or on how it was started.
BUILTINS = frozenset(dir(builtins)) - {
    *("PythonFinalizationError", "_IncompleteInputError", "_"),
    *("copyright", "credits", "exit", "help", "license", "quit"),
}
# Decorators that wrap a function and tell nobody of it.
_QUIET_DECORATORS = frozenset({
    *("builtins.staticmethod", "builtins.classmethod", "builtins.property"),
    *("functools.cache", "functools.lru_cache", "functools.cached_property"),
    *("contextlib.contextmanager", "contextlib.asynccontextmanager"),
    *("typing.overload", "typing.final", "typing.override"),
})  # fmt: skip
_QUIET_CLASS_MAKERS = frozenset({
    *("dataclasses.dataclass", "dataclasses.field", "functools.total_ordering"),
    *("typing.final", "enum.unique", "enum.auto", "abc.ABCMeta"),
})  # fmt: skip


class Effects:
    """`origins` gives the dotted source of each imported name, and `defined` the module's other names."""

    def __init__(self, origins: Mapping[str, str], defined: Iterable[str]) -> None:
        self._origins = dict.fromkeys(defined, "") | dict(origins)
        self._lazy_annotations = origins.get("annotations") == "__future__.annotations"

    def evaluated(self, nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
        """These nodes and those beneath them, without the bodies of functions."""
        waiting = list(nodes)
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, FunctionNode):
                waiting += [*node.decorator_list, *defaults(node), *self.annotations(node)]
            else:
                waiting += ast.iter_child_nodes(node)

    def annotations(self, node: FunctionNode) -> list[ast.expr]:
        """Those that are evaluated."""
        given = [node.returns, *(parameter.annotation for parameter in parameters(node))]
        return [] if self._lazy_annotations else list(filter(None, given))

    def acts(self, nodes: Iterable[ast.AST]) -> bool:
        """Whether running this could do more than bind names."""
        return any(map(self._acts, self.evaluated(nodes)))

    def is_announced(self, node: FunctionNode | ast.ClassDef) -> bool:
        """Whether a decorator or a metaclass sees the definition, and could keep it."""
        if isinstance(node, ast.ClassDef):
            makers = [*node.decorator_list, *(keyword.value for keyword in node.keywords)]
            return any(self._origin(maker) not in _QUIET_CLASS_MAKERS for maker in makers)
        return not all(self._is_quiet(decorator, node.name) for decorator in node.decorator_list)

    def _acts(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call):
            origin = self._origin(node)
            return origin not in _QUIET_DECORATORS and origin not in _QUIET_CLASS_MAKERS
        if isinstance(node, ast.Attribute | ast.Subscript):
            return not isinstance(node.ctx, ast.Load)
        if isinstance(node, FunctionNode | ast.ClassDef):
            return self.is_announced(node)
        return isinstance(node, ast.AugAssign | ast.NamedExpr | ast.alias)

    def _is_quiet(self, decorator: ast.expr, function: str) -> bool:
        if isinstance(decorator, ast.Attribute) and decorator.attr in ("setter", "deleter"):
            return isinstance(decorator.value, ast.Name) and decorator.value.id == function
        return self._origin(decorator) in _QUIET_DECORATORS

    def _origin(self, node: ast.expr) -> str:
        match node:
            case ast.Call(func=called):
                return self._origin(called)
            case ast.Attribute(value=owner, attr=name):
                return f"{self._origin(owner)}.{name}"
            case ast.Name(id=name):
                return self._origins.get(name, f"builtins.{name}")
        return ""


def parameters(node: FunctionNode) -> list[ast.arg]:
    given = node.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs, *filter(None, [given.vararg, given.kwarg])]


def defaults(node: FunctionNode) -> list[ast.expr]:
    return [*node.args.defaults, *filter(None, node.args.kw_defaults)]


def names_read(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_name(inner)
    return "?"
