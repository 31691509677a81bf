"""Splitting a Python file into its frame and its functions, and fingerprinting each."""

import ast
import builtins
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from glass_cockpit.base.hashing import digest, short_digest
from glass_cockpit.base.limits import PARSED_SOURCE_BYTES
from glass_cockpit.source.canonical import DEFINITIONS, Definition, canonical, parse
from glass_cockpit.source.mentions import Collector
from glass_cockpit.source.outline import Class, Function, Import, Mentions, Outline
from glass_cockpit.source.scopes import bound_names, in_scope, statements

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

# Decorators that wrap a function and tell nobody of it.
_QUIET_DECORATORS = {
    "builtins": {"staticmethod", "classmethod", "property"},
    "functools": {"cache", "lru_cache", "cached_property"},
    "contextlib": {"contextmanager", "asynccontextmanager"},
    "typing": {"overload", "final", "override"},
}
_QUIET_CLASS_DECORATORS = {"dataclass", "total_ordering", "final", "unique"}
_BUILTINS = frozenset(dir(builtins)) - {"PythonFinalizationError", "_IncompleteInputError", "_"}


def outline_source(source: bytes) -> Outline:
    """Source that is too large or does not parse counts by its bytes, and may name any word in it."""
    try:
        if len(source) <= PARSED_SOURCE_BYTES and (tree := parse(source)):
            return _Outliner(tree).outline()
    except RecursionError:
        pass
    text = source[:PARSED_SOURCE_BYTES].decode(errors="replace")
    imports = [
        Import(module, len(dots), tuple(re.findall(r"\w+", names)))
        for dots, module, names in re.findall(r"(?m)^\s*(?:from|import) +(\.*)([\w.]*)(.*)", text)
    ]
    words, strings = set(re.findall(r"[^\W\d]\w*", text)), set(re.findall(r"['\"]([^'\"\n]{1,200})['\"]", text))
    mentions = Mentions(used=words, passed=words, imports=imports, strings=strings, keys=strings)
    return Outline(frame=digest(source), mentions=mentions, parsed=False)


class _Outliner:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        imports = [node for node in statements(tree.body) if isinstance(node, ast.Import | ast.ImportFrom)]
        self._origins = {
            alias.asname or alias.name.partition(".")[0]: f"{getattr(node, 'module', None) or ''}.{alias.name}"
            for node in imports
            for alias in node.names
        }
        self._aliases = [(a.asname, a.name.rpartition(".")[2]) for node in imports for a in node.names if a.asname]
        self._lazy_annotations = self._origins.get("annotations") == "__future__.annotations"
        self._frame = Collector(self._origins, top_level=True)
        self._functions: dict[str, Function] = {}
        self._classes: list[Class] = []
        self._module_bindings: Counter[str] = Counter()
        self._movable_classes: list[tuple[str, str, frozenset[str]]] = []
        self._used_before: dict[str, frozenset[str]] = {}
        self._used_so_far: frozenset[str] = frozenset()

    def outline(self) -> Outline:
        frame = self._scope(self._tree, "", self._module_bindings)
        # Moving a definition below code that calls it breaks the program, so that much of its place counts.
        reachable = self._reachability()
        for key, function in self._functions.items():
            late = function.name in reachable(self._used_before[key])
            function.signature = short_digest(f"{function.signature} {late}")
            function.body = short_digest(function.signature + function.body)
        movable = sorted(f"{text} {name in reachable(used)}" for name, text, used in self._movable_classes)
        frame = short_digest(" ".join([frame, *movable]))
        return Outline(frame, self._frame.mentions, self._functions, self._classes, self._aliases)

    def _scope(self, scope: ast.Module | ast.ClassDef, owner: str, bindings: Counter[str]) -> str:
        parts = [ascii(ast.get_docstring(scope, clean=False))]
        for statement in scope.body:
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                parts += filter(None, [self._function(statement, owner, bindings)])
            elif isinstance(statement, ast.ClassDef) and not owner and _is_movable(statement):
                text = f"{self._class(statement, owner)} {bindings[statement.name]} {bindings['*']}"
                self._movable_classes.append((statement.name, text, self._used()))
            elif not _does_nothing(statement):
                self._frame.visit(statement)
                parts.append(canonical(statement, lambda nested: self._definition(nested, owner, bindings)))
            bindings.update(bound_names(in_scope([statement])))
        return " ".join(parts)

    def _definition(self, node: Definition, owner: str, bindings: Counter[str]) -> str:
        """A class, or a function under an `if`, `try` or loop, keeps its place in the frame."""
        if isinstance(node, ast.ClassDef):
            return self._class(node, owner)
        return self._function(node, owner, bindings) or f"def {node.name}"

    def _class(self, node: ast.ClassDef, owner: str) -> str:
        bases = [_last_name(base) for base in node.bases]
        decorators = {_last_name(decorator) for decorator in node.decorator_list}
        self._classes.append(Class(node.name, bases, bool(node.keywords or decorators - _QUIET_CLASS_DECORATORS)))
        self._frame.mentions.named.update(bases)
        computed = [base for base in node.bases if not isinstance(base, ast.Name | ast.Attribute)]
        self._frame.collect([*node.decorator_list, *node.keywords, *computed])
        header = canonical([node.decorator_list, node.bases, node.keywords, getattr(node, "type_params", [])])
        return f"class {node.name} {header} ({self._scope(node, f'{owner}{node.name}.', Counter())})"

    def _function(self, node: FunctionNode, owner: str, bindings: Counter[str]) -> str:
        """Notes the function. Returns its header if defining it already does something."""
        evaluated = self._evaluated_on_definition(node)
        decorated = not all(self._is_quiet(decorator, node.name) for decorator in node.decorator_list)
        header = [*node.decorator_list, node.args, *filter(None, [node.returns]), *getattr(node, "type_params", [])]
        needed = {name.id for name in evaluated if isinstance(name, ast.Name)}
        place = [(name, bindings[name]) for name in sorted({node.name, "*", *needed})]
        inside = list(in_scope(node.body))
        kind = (type(node).__name__, any(isinstance(part, ast.Yield | ast.YieldFrom) for part in inside))
        signature = f"{kind} {canonical(header)} {ast.get_docstring(node, clean=False)!a} {place}"
        mentions = Collector(self._origins, top_level=False).collect(header)
        body = Collector(self._origins, top_level=False, local=_locals(node, inside))
        body.mentions = mentions
        body.collect(node.body)

        key = _unused_key(owner + node.name, self._functions)
        first_line = min(part.lineno for part in [node, *node.decorator_list])
        class_name = owner.rstrip(".").rpartition(".")[2]
        self._functions[key] = Function(
            node.name,
            class_name,
            first_line,
            node.end_lineno or 0,
            canonical(node.body),
            signature,
            mentions,
            decorated,
        )
        self._used_before[key] = self._used()
        unbound = any(not (bindings[name] or self._module_bindings[name] or name in _BUILTINS) for name in needed)
        if not (decorated or unbound or any(isinstance(part, ast.Call | ast.NamedExpr) for part in evaluated)):
            return ""
        self._frame.collect(header)
        return f"def {node.name} {canonical(header)}"

    def _evaluated_on_definition(self, node: FunctionNode) -> list[ast.AST]:
        parts: list[ast.AST | None] = [*node.args.defaults, *node.args.kw_defaults]
        if not self._lazy_annotations:
            parts += [node.returns, *(parameter.annotation for parameter in _parameters(node))]
        return [inner for part in filter(None, parts) for inner in ast.walk(part)]

    def _is_quiet(self, decorator: ast.expr, function: str) -> bool:
        match decorator:
            case ast.Call(func=called, args=arguments, keywords=keywords):
                values = [*arguments, *(keyword.value for keyword in keywords)]
                return all(isinstance(value, ast.Constant) for value in values) and self._is_quiet(called, function)
            case ast.Attribute(value=ast.Name(id=owner), attr="setter" | "deleter"):
                return owner == function
            case ast.Attribute(value=ast.Name(id=module), attr=name):
                return name in _QUIET_DECORATORS.get(self._origins.get(module, "").lstrip("."), ())
            case ast.Name(id=name) if name in self._origins or not self._module_bindings[name]:
                module, _, name = self._origins.get(name, f"builtins.{name}").rpartition(".")
                return name in _QUIET_DECORATORS.get(module, ())
        return False

    def _used(self) -> frozenset[str]:
        if len(self._used_so_far) != len(self._frame.mentions.used):
            self._used_so_far = frozenset(self._frame.mentions.used)
        return self._used_so_far

    def _reachability(self) -> "_Reachable":
        uses: dict[str, set[str]] = defaultdict(set)
        for function in self._functions.values():
            uses[function.owner or function.name] |= function.mentions.used
        return _Reachable(uses)


class _Reachable:
    """The names that code can come to, given the names that it uses."""

    def __init__(self, uses: dict[str, set[str]]) -> None:
        self._uses = uses
        self._known: dict[frozenset[str], set[str]] = {}

    def __call__(self, start: frozenset[str]) -> set[str]:
        if start not in self._known:
            found, waiting = set(start), list(start)
            while waiting:
                waiting += (new := self._uses.get(waiting.pop(), set()) - found)
                found |= new
            self._known[start] = found
        return self._known[start]


def _parameters(node: FunctionNode) -> list[ast.arg]:
    given = node.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs, *filter(None, [given.vararg, given.kwarg])]


def _locals(node: FunctionNode, inside: list[ast.AST]) -> set[str]:
    """Variables that cannot be a module's function, whatever they are called."""
    assigned = bound_names(part for part in inside if not isinstance(part, ast.alias))
    shared = (name for part in statements(node.body) if isinstance(part, ast.Global) for name in part.names)
    imported = bound_names(part for part in inside if isinstance(part, ast.alias))
    return {*assigned, *(parameter.arg for parameter in _parameters(node))} - {*shared, *imported}


def _is_movable(node: ast.ClassDef) -> bool:
    """Whether making this class reads and calls nothing, so that its place among others cannot matter."""
    own_code: Iterable[ast.AST] = (part for part in node.body if not isinstance(part, DEFINITIONS[:2]))
    headers = (
        part
        for method in node.body
        if isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef)
        for part in [method.args, *method.decorator_list, *filter(None, [method.returns])]
    )
    parts = [inner for part in [*own_code, *headers] for inner in ast.walk(part)]
    read = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}
    acts = any(isinstance(part, ast.Call | ast.alias) for part in parts)
    return not (node.bases or node.keywords or node.decorator_list or acts or read - _BUILTINS)


def _does_nothing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return _last_name(inner)
    return "?"


def _unused_key(name: str, taken: dict[str, Function]) -> str:
    key, number = name, 1
    while key in taken:
        key = f"{name}#{(number := number + 1)}"
    return key
