"""Splitting a Python file into its frame and its functions, and fingerprinting each."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Sequence

from glass_cockpit.base.hashing import digest, short_digest
from glass_cockpit.base.limits import PARSED_SOURCE_BYTES
from glass_cockpit.source.canonical import canonical, parse
from glass_cockpit.source.definitions import BUILTINS, Effects, FunctionNode, defaults, last_name, names_read
from glass_cockpit.source.mentions import Collector
from glass_cockpit.source.outline import Class, Function, Import, Mentions, Outline
from glass_cockpit.source.placement import Place, Placement, Scope, bindings_seen
from glass_cockpit.source.reflection import lends_modules
from glass_cockpit.source.scopes import BLOCKS, bound_names, import_origins, in_scope, local_names, statements


def outline_source(source: bytes) -> Outline:
    """Source that is too large or does not parse counts by its bytes, and may name any word in it."""
    try:
        if len(source) <= PARSED_SOURCE_BYTES and (tree := parse(source)):
            return _Outliner(tree).outline()
    except RecursionError:
        pass
    text = source[:PARSED_SOURCE_BYTES].decode(errors="replace")
    imports = [
        Import(module, len(dots), tuple(re.findall(r"\w+|\*", names)))
        for dots, module, names in re.findall(r"(?m)^\s*(?:from|import) +(\.*)([\w.]*)(.*)", text)
    ]
    words, strings = set(re.findall(r"[^\W\d]\w*", text)), set(re.findall(r"['\"]([^'\"\n]{1,200})['\"]", text))
    mentions = Mentions(words, passed=words, imports=imports, reflection={"attributes"}, strings=strings, keys=strings)
    return Outline(frame=digest(source), mentions=mentions, parsed=False, lends_modules=True)


class _Outliner:
    def __init__(self, tree: ast.Module) -> None:
        self._tree, self._statements = tree, list(statements(tree.body))
        self._origins = import_origins(self._statements)
        self._rebound = {name for node in self._statements if isinstance(node, ast.Global) for name in node.names}
        self._module = _new_scope(tree, "")
        self._effects = Effects(self._origins, self._module.every_binding)
        self._frame = Collector(self._origins, top_level=True)
        self._functions: dict[str, Function] = {}
        self._places: dict[str, Place] = {}
        self._movable_classes: list[tuple[str, Place]] = []
        self._run_so_far: frozenset[str] = frozenset()

    def outline(self) -> Outline:
        frame = self._body(self._tree, self._module)
        placement = Placement(self._functions.values())
        for key, function in self._functions.items():
            function.place = short_digest(placement.describe(self._places[key]))
        movable = sorted(f"{text} {placement.describe(place)}" for text, place in self._movable_classes)
        classes = [
            Class(node.name, list(map(last_name, node.bases)), self._effects.is_announced(node))
            for node in self._statements
            if isinstance(node, ast.ClassDef)
        ]
        renamed = [node for node in self._statements if isinstance(node, ast.Import | ast.ImportFrom)]
        aliases = [(a.asname, a.name.rpartition(".")[2]) for node in renamed for a in node.names if a.asname]
        frame = short_digest(" ".join([frame, *movable]))
        outline = Outline(frame, self._frame.mentions, self._functions, classes, aliases)
        if any("import_module" in mentions.used for mentions in outline.all_mentions()):
            outline.lends_modules = lends_modules(self._tree)
        return outline

    def _body(self, node: ast.Module | ast.ClassDef, scope: Scope) -> str:
        self._block(node.body, scope, conditional=False)
        return " ".join([ascii(ast.get_docstring(node, clean=False)), *scope.parts])

    def _block(self, body: Sequence[ast.AST], scope: Scope, conditional: bool) -> None:
        for node in body:
            if isinstance(node, FunctionNode):
                self._function(node, scope, conditional)
            elif isinstance(node, ast.ClassDef):
                self._class(node, scope, conditional)
            elif blocks := [name for name in BLOCKS if hasattr(node, name)]:
                self._compound(node, blocks, scope)
            elif not _does_nothing(node):
                self._run(canonical(node), [node], scope)

    def _compound(self, node: ast.AST, blocks: list[str], scope: Scope) -> None:
        header = [part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt | ast.ExceptHandler)]
        header = [part for part in header if not isinstance(part, ast.match_case)]
        self._run(f"{type(node).__name__} {getattr(node, 'name', '')} {canonical(header)}", header, scope)
        for name in blocks:
            scope.parts.append(f"{name}(")
            self._block(getattr(node, name), scope, conditional=True)
            scope.parts.append(")")

    def _run(self, text: str, nodes: Sequence[ast.AST], scope: Scope, announces: bool = False) -> None:
        """Adds code that runs on import to the frame."""
        scope.parts.append(text)
        self._frame.collect(nodes)
        scope.bindings.update(bound_names(in_scope(nodes)))
        if announces or self._effects.acts(nodes):
            scope.actions += 1
            if len(self._run_so_far) != len(self._frame.mentions.used):
                self._run_so_far = frozenset(self._frame.mentions.used)

    def _class(self, node: ast.ClassDef, scope: Scope, conditional: bool) -> None:
        read = names_read(self._effects.evaluated([node])) - (BUILTINS - scope.every_binding.keys())
        place = self._place(node.name, scope, read, pinned=bool(read))
        self._frame.mentions.named.update(map(last_name, node.bases))
        computed = [base for base in node.bases if not isinstance(base, ast.Name | ast.Attribute)]
        makers = [*node.decorator_list, *node.keywords, *computed]
        header = canonical([node.decorator_list, node.bases, node.keywords, getattr(node, "type_params", [])])
        text = f"class {node.name} {header} ({self._body(node, _new_scope(node, f'{scope.owner}{node.name}.'))})"
        if (acts := self._effects.acts([node])) or conditional or scope.owner:
            self._run(text, makers, scope, announces=acts)
        else:
            self._frame.collect(makers)
            self._movable_classes.append((text, place))
        scope.bindings[node.name] += 1

    def _function(self, node: FunctionNode, scope: Scope, conditional: bool) -> None:
        header = [*node.decorator_list, node.args, *filter(None, [node.returns]), *getattr(node, "type_params", [])]
        key = _unused_key(scope.owner + node.name, self._functions)
        self._functions[key] = function = self._outline_function(node, header, scope.owner)
        read = names_read(self._effects.evaluated([*defaults(node), *self._effects.annotations(node)]))
        self._places[key] = self._place(node.name, scope, read, conditional, self._reads_state(node))
        unbound = any(not (scope.bindings[name] or self._module.bindings[name] or name in BUILTINS) for name in read)
        if (acts := self._effects.acts([node])) or (unbound and not self._module.bindings["*"]):
            self._run(f"def {node.name} {canonical(header)}", header, scope, announces=acts)
        scope.bindings[function.name] += 1

    def _outline_function(self, node: FunctionNode, header: list[ast.AST], owner: str) -> Function:
        inside = list(in_scope(node.body))
        kind = (type(node).__name__, any(isinstance(part, ast.Yield | ast.YieldFrom) for part in inside))
        signature = short_digest(f"{kind} {canonical(header)} {ast.get_docstring(node, clean=False)!a}")
        body = Collector(self._origins, top_level=False, local=local_names(node, inside))
        body.mentions = Collector(self._origins, top_level=False).collect(header)
        return Function(
            name=node.name,
            owner=owner.rstrip(".").rpartition(".")[2],
            first_line=min(part.lineno for part in [node, *node.decorator_list]),
            last_line=node.end_lineno or 0,
            body=short_digest(signature + canonical(node.body)),
            signature=signature,
            mentions=body.collect(node.body),
            decorated=self._effects.is_announced(node),
        )

    def _reads_state(self, node: FunctionNode) -> bool:
        """Whether a default's value depends on when it is taken, as `config.rate` does."""
        return any(
            default.id in self._rebound if isinstance(default, ast.Name) else names_read(ast.walk(default))
            for default in defaults(node)
        )

    def _place(self, name: str, scope: Scope, read: Collection[str], pinned: bool, timed: bool = False) -> Place:
        contested = scope.every_binding[name] > 1 or (not scope.owner and (name in BUILTINS or name in self._rebound))
        position = len(scope.parts) if pinned or contested else None
        fixed = f"{bindings_seen(scope, [name, *read])} {position} {scope.actions if timed else None}"
        return Place(name, fixed, name in self._frame.mentions.used, frozenset() if scope.owner else self._run_so_far)


def _new_scope(node: ast.Module | ast.ClassDef, owner: str) -> Scope:
    return Scope(owner, Counter(bound_names(in_scope(node.body))))


def _does_nothing(node: ast.AST) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _unused_key(name: str, taken: dict[str, Function]) -> str:
    key, number = name, 1
    while key in taken:
        key = f"{name}#{(number := number + 1)}"
    return key
