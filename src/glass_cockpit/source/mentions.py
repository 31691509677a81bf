"""Collecting what a piece of code refers to."""

import ast
import re
from collections.abc import Collection, Iterable

from glass_cockpit.source.canonical import DEFINITIONS
from glass_cockpit.source.outline import Import, Mentions, Reflection
from glass_cockpit.source.paths import path_pattern

_DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:[.:]+\w+)*")
_LONGEST_STRING = 2000
_BY_NAME = frozenset({"getattr", "hasattr", "setattr", "delattr", "attrgetter", "methodcaller"})
_BUILTIN_REFLECTION: dict[str, Reflection] = {
    "globals": "own",
    "eval": "imports",
    "exec": "imports",
    "dir": "attributes",
    "vars": "attributes",
}
_REFLECTION: dict[str, Reflection] = {
    **dict.fromkeys(("Fire", "CLI", "__main__"), "own"),
    **dict.fromkeys(("__globals__", "f_globals", "import_module", "__import__", "getmodule"), "modules"),
    **dict.fromkeys(("__dict__", "__getattribute__", "getmembers", "__subclasses__"), "attributes"),
}
_LOADERS = re.compile(r"load|read", re.IGNORECASE)


class Collector(ast.NodeVisitor):
    """Gathers mentions. For a module's or class's own code it leaves the definitions inside to the caller."""

    def __init__(self, imported: Collection[str], *, top_level: bool, local: Collection[str] = ()) -> None:
        self.mentions = Mentions()
        self._imported, self._top_level, self._local = imported, top_level, local
        self._in_pattern: set[int] = set()
        self._loaded: set[str] = set()
        self._stored: set[str] = set()

    def collect(self, nodes: Iterable[ast.AST]) -> Mentions:
        for node in nodes:
            self.visit(node)
        return self.mentions

    def generic_visit(self, node: ast.AST) -> None:
        if not (self._top_level and isinstance(node, DEFINITIONS)):
            super().generic_visit(node)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Store) or node.id in self._local:
            return
        self._use(node.id)
        if node.id in self._imported:
            self.mentions.passed.add(node.id)
        if node.id in _BUILTIN_REFLECTION:
            self.mentions.reflection.add(_BUILTIN_REFLECTION[node.id])
        elif node.id in _BY_NAME:
            self.mentions.reflection.add("attributes")

    def visit_Attribute(self, node: ast.Attribute) -> None:
        chain, base = _chain(node)
        for name in chain:
            self._use(name)
        if not isinstance(base, ast.Name):
            self.visit(base)
        elif base.id not in self._local:
            self._use(base.id)
            if base.id in self._imported:
                names = [base.id, *chain]
                self.mentions.passed.add(names[names.index("__dict__") - 1] if "__dict__" in chain else chain[-1])
        if "modules" in chain[:1] and isinstance(base, ast.Name) and base.id in self._imported:
            self.mentions.reflection.add("modules")

    def visit_Call(self, node: ast.Call) -> None:
        self._note_path(node)
        match node:
            case ast.Call(func=ast.Name(id="getattr" | "hasattr"), args=[owner, ast.Constant(value=str(name)), *rest]):
                self.collect([ast.Attribute(owner, name, ast.Load()), *rest])
                return
            case ast.Call(func=ast.Name(id="locals" | "vars" | "dir"), args=[]) if self._top_level:
                self.mentions.reflection.add("own")
            case ast.Call(func=ast.Attribute(attr="attrgetter" | "methodcaller")):
                self.mentions.reflection.add("attributes")
            case ast.Call(func=ast.Attribute(attr="get" | "pop", value=owner), args=[key, *_]):
                self._note_fetch(owner, key)
            case ast.Call(func=ast.Attribute(attr="values" | "items", value=owner)) if self._is_loaded(owner):
                self.mentions.fetched.add("*")
        self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        match node:
            case ast.Subscript(value=ast.Attribute(attr="modules"), slice=ast.Name(id="__name__")):
                self.mentions.reflection.add("own")
            case ast.Subscript(slice=ast.Constant(value=str(key)), ctx=ast.Load()):
                self._note_fetch(node.value, node.slice)
                self._note_word(key, looked_up=True)
                self.visit(node.value)
            case ast.Subscript(slice=ast.Constant(value=str(key))):
                self._stored.add(key)
                self._note_word(key, looked_up=False)
                self.visit(node.value)
            case _:
                self.generic_visit(node)

    def visit_Dict(self, node: ast.Dict) -> None:
        for key in filter(None, node.keys):
            if isinstance(key, ast.Constant) and isinstance(key.value, str) and key.value.isidentifier():
                self._note_word(key.value, looked_up=False)
            else:
                self.visit(key)
        self.collect(node.values)

    def visit_Assign(self, node: ast.Assign) -> None:
        names = [target.id for target in node.targets if isinstance(target, ast.Name)]
        if names == ["__all__"] and isinstance(node.value, ast.List | ast.Tuple):
            listed = [item for item in node.value.elts if isinstance(item, ast.Constant)]
            self.mentions.named.update(str(item.value) for item in listed)
            self.collect(item for item in node.value.elts if item not in listed)
            return
        self.collect([node.value, *node.targets])
        if names and any(map(_is_load_call, ast.walk(node.value))):
            self._loaded.update(names)

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(target := node.target, ast.Subscript):
            self.visit(ast.Subscript(target.value, target.slice, ast.Load()))
        self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> None:
        self.mentions.imports += [Import(alias.name, 0, ()) for alias in node.names]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        names = tuple(alias.name for alias in node.names)
        self.mentions.imports.append(Import(node.module or "", node.level, names))
        self.mentions.named.update(names)

    def visit_MatchClass(self, node: ast.MatchClass) -> None:
        self.mentions.used.update(node.kwd_attrs)
        self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.visit(node.value)

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str | bytes):
            self._note_path(node)
        if isinstance(node.value, str):
            self._note_word(node.value, looked_up=True)

    def visit_BinOp(self, node: ast.BinOp | ast.JoinedStr) -> None:
        self._note_path(node)
        self.generic_visit(node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> None:
        self.visit_BinOp(node)

    def _use(self, name: str) -> None:
        self.mentions.used.add(name)
        if name in _REFLECTION:
            self.mentions.reflection.add(_REFLECTION[name])

    def _note_word(self, text: str, *, looked_up: bool) -> None:
        if len(text) < 200 and text.isprintable():
            if looked_up:
                self.mentions.keys.add(text)
            if _DOTTED_NAME.fullmatch(text):
                self.mentions.used.update(re.findall(r"\w+", text))

    def _note_path(self, node: ast.AST) -> None:
        if id(node) not in self._in_pattern:
            pattern = path_pattern(node, self._in_pattern)
            if len(pattern) <= _LONGEST_STRING and pattern.strip("*/ \n"):
                self.mentions.strings.add(pattern.encode(errors="replace").decode())

    def _note_fetch(self, owner: ast.expr, key: ast.expr) -> None:
        match key:
            case ast.Constant(value=str(text)) if text not in self._stored and self._is_loaded(owner):
                self.mentions.fetched.add(text if text.isprintable() else "*")

    def _is_loaded(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Subscript):
            node = node.value
        return _is_load_call(node) or (isinstance(node, ast.Name) and node.id in self._loaded)


def _chain(node: ast.expr) -> tuple[list[str], ast.expr]:
    """`a.b.c` as (["b", "c"], a)."""
    names: list[str] = []
    while isinstance(node, ast.Attribute):
        names.insert(0, node.attr)
        node = node.value
    return names, node


def _is_load_call(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return bool(_LOADERS.search(name))
    return False
