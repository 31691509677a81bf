"""Collecting what a piece of code refers to."""

import ast
import re
from collections.abc import Collection, Iterable, Mapping

from glass_cockpit.base.regex import regex
from glass_cockpit.source.outline import Import, Mentions
from glass_cockpit.source.paths import path_pattern
from glass_cockpit.source.reflection import holds_only_data, reflection_of

_DOTTED_NAME = regex(r"[^\W\d]\w*(?:[.:]+\w+)*")
# Names in text that a library may evaluate: `df.eval("@double(a)")`, the annotation `"list[Item]"`.
_NAME_IN_CODE = regex(r"(?<=[@\[])[^\W\d]\w*|\b[^\W\d]\w*(?=[(\]]| \|)")
_LONGEST_STRING = 2000
_LOADERS = regex(r"load|read", re.IGNORECASE)


class Collector(ast.NodeVisitor):
    """Gathers mentions. `imported` gives the dotted source of each imported name."""

    def __init__(self, imported: Mapping[str, str], *, top_level: bool, local: Collection[str] = ()) -> None:
        self.mentions = Mentions()
        self._imported, self._top_level, self._local = imported, top_level, local
        self._in_pattern: set[int] = set()
        self._loaded: set[str] = set()
        self._stored: set[str] = set()

    def collect(self, nodes: Iterable[ast.AST]) -> Mentions:
        for node in nodes:
            self.visit(node)
        return self.mentions

    def visit_Name(self, node: ast.Name | ast.Attribute, called: bool = False) -> None:
        chain, base = _chain(node)
        if "__dict__" in chain[:1] and holds_only_data(base):
            chain = chain[1:]
        for name in chain:
            self._use(name, bare=False)
        if not isinstance(base, ast.Name):
            self.visit(base)
        elif base.id not in self._local and not isinstance(base.ctx, ast.Store):
            self._use(base.id, bare=True)
            if base.id in self._imported:
                self._note_imported([*self._imported[base.id].split("."), *chain], called)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.visit_Name(node)

    def visit_Call(self, node: ast.Call) -> None:
        self._note_path(node)
        match node:
            case ast.Call(
                func=ast.Name(id="getattr" | "hasattr" | "setattr" as how),
                args=[owner, ast.Constant(value=str(name)), *rest],
            ):
                self.mentions.used.add(how)
                self.collect([ast.Attribute(owner, name, ast.Load()), *rest])
                return
            case ast.Call(
                func=ast.Name(id="attrgetter" | "methodcaller") | ast.Attribute(attr="attrgetter" | "methodcaller"),
                args=[ast.Constant() as name],
            ):
                self.collect([name, *node.keywords])
                return
            case ast.Call(func=ast.Name(id="vars"), args=[owner]) if holds_only_data(owner):
                self.visit(owner)
                return
            case ast.Call(func=ast.Name(id="locals" | "vars" | "dir"), args=[]):
                # In a function, these show only what it imported itself.
                self.mentions.used.update(self.mentions.named)
                self.mentions.reflection.update(reflection_of("globals", bare=True) if self._top_level else ())
            case ast.Call(
                func=ast.Attribute(value=ast.Attribute(value=ast.Name(id="sys"), attr="path")), args=[*_, at]
            ):
                self.mentions.import_folders.add(_encodable(path_pattern(at, self._in_pattern)))
            case ast.Call(func=ast.Attribute(attr="get" | "pop", value=owner), args=[key, *_]):
                self._note_fetch(owner, key)
            case ast.Call(func=ast.Attribute(attr="values" | "items", value=owner)) if self._is_loaded(owner):
                self.mentions.fetched.add("*")
        if isinstance(node.func, ast.Name | ast.Attribute):
            self.visit_Name(node.func, called=True)
        else:
            self.visit(node.func)
        self.collect([*node.args, *node.keywords])

    def visit_Subscript(self, node: ast.Subscript) -> None:
        match node:
            case ast.Subscript(value=ast.Attribute(attr="modules"), slice=ast.Name(id="__name__")):
                self.mentions.reflection.add("own")
            case ast.Subscript(value=ast.Call(func=ast.Name(id="globals")), slice=computed):
                self.mentions.used.add("globals")
                self.mentions.reflection.add("own")
                self.visit(computed)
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
        if any(self._builds_on_itself(target, node.value) for target in node.targets):
            self.mentions.fetched.add("+")
        names = [target.id for target in node.targets if isinstance(target, ast.Name)]
        if names == ["__all__"] and isinstance(node.value, ast.List | ast.Tuple):
            listed = [item for item in node.value.elts if isinstance(item, ast.Constant)]
            self.mentions.named.update(str(item.value) for item in listed)
            self.collect(item for item in node.value.elts if item not in listed)
            return
        self.collect([node.value, *node.targets])
        if names and any(map(_is_load_call, ast.walk(node.value))):
            self._loaded.update(names)
        for name in names if self._top_level else ():
            self.mentions.held.setdefault(name, set()).update(_names_in(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        if isinstance(target := node.target, ast.Subscript):
            self.visit(ast.Subscript(target.value, target.slice, ast.Load()))
            self.mentions.fetched.update(["+"] if self._is_loaded(target.value) else [])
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

    def _use(self, name: str, *, bare: bool) -> None:
        self.mentions.used.add(name)
        self.mentions.reflection |= reflection_of(name, bare=bare)

    def _note_imported(self, dotted: list[str], called: bool) -> None:
        if dotted[:2] == ["sys", "modules"]:
            self.mentions.reflection.add("modules")
        self.mentions.reflection |= reflection_of(dotted[-1], bare=dotted[0] == "builtins")
        if "__dict__" in dotted:
            dotted, called = dotted[: dotted.index("__dict__")], False
        if dotted and not called:
            self.mentions.passed.add("/".join(dotted[-2:]) if dotted[-2:-1] == dotted[-1:] else dotted[-1])

    def _note_word(self, text: str, *, looked_up: bool) -> None:
        if len(text) < 200 and text.isprintable():
            if looked_up:
                self.mentions.keys.add(text)
            if _DOTTED_NAME.fullmatch(text):
                self.mentions.used.update(re.findall(r"\w+", text))
            else:
                self.mentions.used.update(_NAME_IN_CODE.findall(text))

    def _note_path(self, node: ast.AST) -> None:
        if id(node) not in self._in_pattern:
            pattern = path_pattern(node, self._in_pattern)
            if len(pattern) <= _LONGEST_STRING and pattern.strip("*/ \n"):
                self.mentions.strings.add(_encodable(pattern))

    def _note_fetch(self, owner: ast.expr, key: ast.expr) -> None:
        match key:
            case ast.Constant(value=str(text)) if text not in self._stored and self._is_loaded(owner):
                self.mentions.fetched.add(text if text.isprintable() else "*")

    def _builds_on_itself(self, target: ast.expr, value: ast.expr) -> bool:
        """As in `table[key] = table.get(key, 0) + 1`, with `table` just loaded."""
        if not (isinstance(target, ast.Subscript) and self._is_loaded(target.value)):
            return False
        table, key = ast.unparse(target.value), ast.unparse(target.slice)
        return any(f"{table}{taken}" in ast.unparse(value) for taken in (f"[{key}]", f".get({key}"))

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


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _names_in(node: ast.expr) -> set[str]:
    named = (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute))
    return {part.id if isinstance(part, ast.Name) else part.attr for part in named}


def _is_load_call(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return bool(_LOADERS.search(name))
    return False
