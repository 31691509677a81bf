"""What a Python file defines, binds and uses."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from glass_cockpit.graph.model import Facts, Kind, Scope, unread
from glass_cockpit.graph.python_chains import CALL, EACH, ENTER, FOREIGN, ITEM, MANY, UNKNOWN, chains, instances
from glass_cockpit.graph.python_pruning import prune
from glass_cockpit.source.canonical import parse
from glass_cockpit.source.definitions import FunctionNode, defaults, last_name, parameters

RETURNED, STARRED, FIXTURE = "return", "*", "&"


def python_facts(source: bytes) -> Facts:
    if not (tree := parse(source)):
        return unread("has a syntax error, or is nested too deeply")
    try:
        return prune(_Reader(tree).facts)
    except RecursionError:
        return unread("is nested too deeply")


def _summary(node: ast.Module | ast.ClassDef | FunctionNode) -> str:
    first = (ast.get_docstring(node, clean=False) or "").strip().partition("\n")[0]
    return first[:200].strip().encode(errors="replace").decode()


class _Reader:
    def __init__(self, tree: ast.Module) -> None:
        self._scope = Scope("", "file", 1, 0, _summary(tree))
        self.facts = Facts([self._scope])
        self._place, self._places = 0, dict[str, int]()
        self._receiver, self._defined = "", set[int]()
        self._visit_all(tree.body)

    def _visit(self, node: ast.AST) -> None:
        _HANDLERS.get(type(node), _Reader._children)(self, node)

    def _visit_all(self, nodes: Iterable[ast.AST | None]) -> None:
        for node in nodes:
            if node:
                _HANDLERS.get(type(node), _Reader._children)(self, node)

    def _children(self, node: ast.AST) -> None:
        for field in node._fields:
            value = getattr(node, field, None)
            for child in value if type(value) is list else (value,):
                # Operators and contexts have no fields.
                if isinstance(child, ast.AST) and child._fields:
                    _HANDLERS.get(type(child), _Reader._children)(self, child)

    def _skip(self, node: ast.AST) -> None:
        """A constant uses nothing."""

    def _use(self, node: ast.expr, step: str = "") -> None:
        """Notes the longest chain that ends here, then visits what stands in its brackets."""
        line, steps = node.lineno, [step] if step else []
        while True:
            if type(node) is ast.Attribute:
                steps.append(node.attr)
                node = node.value
            elif type(node) is ast.Call and last_name(node.func) != "super":
                steps.append(CALL)
                self._visit_all([*node.args, *(keyword.value for keyword in node.keywords)])
                node = node.func
            elif type(node) is ast.Subscript:
                steps.append(ITEM if type(node.ctx) is ast.Load else _ITEM_METHODS[type(node.ctx)] + CALL)
                self._visit(node.slice)
                node = node.value
            else:
                break
        if not isinstance(node, ast.Name | ast.Call):
            self._visit(node)
        for root in (node.id,) if type(node) is ast.Name else chains(node)[:3]:
            self._scope.uses.setdefault(".".join([root, *reversed(steps)]), line)

    def _name(self, node: ast.Name) -> None:
        if type(node.ctx) is ast.Load:
            self._scope.uses.setdefault(node.id, node.lineno)
        else:
            self._scope.bindings.setdefault(node.id, [])

    def _bind(self, target: ast.expr | None, values: list[str]) -> None:
        match target:
            case ast.Name(id=name):
                pass
            case ast.Attribute(value=ast.Name(id=owner), attr=field) if owner == self._receiver:
                name = f".{field}"
            case ast.Subscript(value=container):
                return self._bind(container, [f"{value}.{MANY}" for value in values if value != FOREIGN])
            case _:
                return None
        for value in values:
            self._scope.bind(name, value)
        return None

    def _assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        declared = instances(node.annotation) if isinstance(node, ast.AnnAssign) else []
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                for part, value in zip(target.elts, node.value.elts, strict=False):
                    self._bind(part, chains(value))
            self._bind(target, declared + chains(node.value))
            self._visit(target)
        self._visit_all([node.value])

    def _loop(self, node: ast.For | ast.AsyncFor | ast.comprehension) -> None:
        target, items = node.target, node.iter
        if isinstance(target, ast.Tuple) and target.elts and isinstance(items, ast.Call):
            if last_name(items) == "enumerate" and items.args:
                target, items = target.elts[-1], items.args[0]
            elif last_name(items) == "items" and isinstance(items.func, ast.Attribute):
                target, items = target.elts[-1], items.func.value
        self._bind(target, [f"{chain}.{EACH}" for chain in chains(items)])
        self._use(node.iter, EACH)
        self._visit_all([node.target, *(node.ifs if isinstance(node, ast.comprehension) else node.body + node.orelse)])

    def _with(self, node: ast.withitem) -> None:
        self._bind(node.optional_vars, [f"{chain}.{ENTER}" for chain in chains(node.context_expr)])
        self._use(node.context_expr, ENTER)
        self._visit_all([node.optional_vars])

    def _handler(self, node: ast.ExceptHandler) -> None:
        for value in instances(node.type) if node.name else ():
            self._scope.bind(node.name or "", value)
        self._children(node)

    def _return(self, node: ast.Return | ast.Yield) -> None:
        for value in chains(node.value):
            self._scope.bind(RETURNED, value if isinstance(node, ast.Return) else f"{value}.{MANY}")
        self._visit_all([node.value])

    def _lambda(self, node: ast.Lambda) -> None:
        for parameter in node.args.args:
            self._scope.bindings.setdefault(parameter.arg, [])
        self._children(node)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                module = chain = f"@0:{alias.name.replace('.', '/')}"
                name, chain = (alias.asname, chain) if alias.asname else (top := alias.name.split(".")[0], f"@0:{top}")
            else:
                module = f"@{node.level}:{(node.module or '').replace('.', '/')}"
                name = alias.asname or alias.name
                module = chain = module if name == STARRED else f"{module}.{alias.name}"
            self._scope.bind(name, chain)
            self.facts.imports.setdefault(module, node.lineno)

    def _open(self, node: FunctionNode | ast.ClassDef, kind: Kind) -> int:
        """Definitions of one name, such as overloads, are one scope."""
        for decorator in node.decorator_list:
            self._use(decorator, "" if isinstance(decorator, ast.Call) else CALL)
        name = f"{self._scope.name}.{node.name}".lstrip(".")
        if name not in self._places:
            self._places[name] = len(self.facts.scopes)
            self.facts.scopes.append(Scope(name, kind, 0, self._place))
        scope = self.facts.scopes[place := self._places[name]]
        if place not in self._defined:
            scope.line, scope.summary = node.lineno, _summary(node)
        if "overload" not in map(last_name, node.decorator_list):
            self._defined.add(place)
        self._scope.bind(node.name, f"#{place}")
        return place

    def _enter(self, place: int, receiver: str, node: FunctionNode | ast.ClassDef) -> None:
        outer = self._place, self._scope, self._receiver
        self._place, self._scope, self._receiver = place, self.facts.scopes[place], receiver
        self._visit_all(node.body)
        self._place, self._scope, self._receiver = outer

    def _class(self, node: ast.ClassDef) -> None:
        self._visit_all(node.keywords)
        scope = self.facts.scopes[place := self._open(node, "class")]
        bases = [base.value if isinstance(base, ast.Subscript) else base for base in node.bases]
        scope.bases += [chain for base in bases for chain in chains(base)]
        self._enter(place, "", node)

    def _function(self, node: FunctionNode) -> None:
        self._visit_all(defaults(node))
        scope, given = self.facts.scopes[place := self._open(node, "function")], parameters(node)
        marks = set(map(last_name, node.decorator_list))
        scope.is_property |= any(mark.endswith("property") for mark in marks)
        receiver = ""
        if self._scope.kind == "class" and "staticmethod" not in marks and given:
            receiver = given.pop(0).arg
            is_of_class = "classmethod" in marks or node.name in ("__new__", "__init_subclass__")
            scope.bind(receiver, f"#{self._place}" if is_of_class else f"#{self._place}.{CALL}")
        # pytest fills these parameters by name.
        takes_fixtures = node.name.startswith("test") or "fixture" in marks
        for parameter in given:
            is_rest = parameter in (node.args.vararg, node.args.kwarg)
            declared = [FOREIGN] if is_rest else instances(parameter.annotation)
            for value in declared or [FIXTURE + parameter.arg if takes_fixtures else UNKNOWN]:
                scope.bind(parameter.arg, value)
        for value in instances(node.returns):
            scope.bind(RETURNED, value)
        self._enter(place, receiver, node)


_ITEM_METHODS: dict[type, str] = {ast.Store: "__setitem__.", ast.Del: "__delitem__."}
_HANDLERS: dict[type, Callable[[_Reader, Any], None]] = {
    ast.Constant: _Reader._skip,
    ast.Name: _Reader._name,
    ast.withitem: _Reader._with,
    ast.ExceptHandler: _Reader._handler,
    ast.Lambda: _Reader._lambda,
    ast.ClassDef: _Reader._class,
    **dict.fromkeys((ast.Attribute, ast.Call, ast.Subscript), _Reader._use),
    **dict.fromkeys((ast.Assign, ast.AnnAssign, ast.NamedExpr), _Reader._assign),
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.comprehension), _Reader._loop),
    **dict.fromkeys((ast.Return, ast.Yield), _Reader._return),
    **dict.fromkeys((ast.Import, ast.ImportFrom), _Reader._import),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _Reader._function),
}
