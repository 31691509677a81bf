"""What a file in one of tree-sitter's languages defines, imports and uses."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor

from glass_cockpit.base.limits import NESTING
from glass_cockpit.graph.languages import Language
from glass_cockpit.graph.model import Facts, Kind, Scope, unread

_SELF = ("this", "self", "Self")
_NO_OWNER = ("exports", "module.exports", "this", "window", "")
# A level of blocks takes several levels of a syntax tree.
_DEEPEST_TREE = 10 * NESTING

_Match = dict[str, Node]


@cache
def _tools(language: Language) -> tuple[Parser, Query]:
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    return Parser(grammar), Query(grammar, language.query)


def tree_facts(source: bytes, language: Language) -> Facts:
    """A use is `RECEIVER NAME RELATION`, and an import binds a name to `NAME MODULE`."""
    parser, query = _tools(language)
    root = parser.parse(source).root_node
    if _is_too_deep(root):
        return unread("is nested too deeply")
    matches = [{name: nodes[0] for name, nodes in found.items()} for _, found in QueryCursor(query).matches(root)]
    reader = _Reader(language, _summary(source))
    for match in sorted(matches, key=_position):
        reader.take(match)
    reader.facts.problem = "has a syntax error, so only a part was read" if root.has_error else ""
    return reader.facts


def captured(source: bytes, language: Language, capture: str) -> list[Node]:
    parser, query = _tools(language)
    root = parser.parse(source).root_node
    return [] if _is_too_deep(root) else QueryCursor(query).captures(root).get(capture, [])


def _is_too_deep(root: Node) -> bool:
    level = [root]
    for _ in range(_DEEPEST_TREE):
        if not (level := [child for node in level for child in node.children if child.descendant_count > NESTING]):
            return False
    return True


def _position(match: _Match) -> tuple[int, int]:
    node = match.get("function") or match.get("class") or next(iter(match.values()))
    return node.start_byte, -node.end_byte


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _summary(source: bytes) -> str:
    """The first words of the comment that opens the file, unless it is a licence or a directive."""
    opening = re.match(
        r"\ufeff?(?:#!.*\n)?\s*(?://[/!]?|/\*[*!]?|# )[\s*]*(.*)", source[:1000].decode(errors="replace")
    )
    text = opening[1].strip().removesuffix("*/").strip()[:200] if opening else ""
    return "" if re.match(r"(?i)copyright|spdx|licen[cs]e|eslint|@ts-|go:|\+build|shellcheck", text) else text


def _type_name(text: str) -> str:
    """`Stack` from `*Stack[T]`, `&'a mut lists::Stack<T>` or `Stack.prototype`."""
    words = re.findall(r"[\w$]+", re.split(r"[<\[]|\.prototype", text)[0])
    return words[-1] if words else ""


class _Reader:
    def __init__(self, language: Language, summary: str) -> None:
        self.facts, self._family = Facts([Scope("", "file", 1, 0, summary)]), language.family
        self._places: dict[str, int] = {}
        self._open: list[tuple[int, float, str]] = [(0, float("inf"), "self")]

    def take(self, match: _Match) -> None:
        while self._open[-1][1] <= _position(match)[0]:
            self._open.pop()
        scope = self.facts.scopes[self._open[-1][0]]
        if "name" in match:
            self._define(match, "class" if "class" in match else "function")
        elif "module" in match:
            self._import(match)
        elif "default" in match:
            self.facts.scopes[0].bind("default", f"{_text(match['default'])} ")
        elif used := match.get("call") or match.get("reference"):
            relation = "calls" if "call" in match else "references"
            scope.uses.setdefault(f"{self._receiver(match, used)} {_text(used)} {relation}", used.start_point[0] + 1)
        if "base" in match:
            self.facts.scopes[self._open[-1][0]].bases.append(_type_name(_text(match["base"])))

    def _receiver(self, match: _Match, used: Node) -> str:
        """`?` for the result of an expression."""
        node = match.get("receiver")
        # A Rust macro's arguments are bare tokens.
        if not node and (before := used.prev_sibling) and before.type in (".", "::") and self._family == "rust":
            node = before.prev_sibling
        if not node:
            return ""
        text = _text(node) if node.end_byte - node.start_byte < 200 else "?"
        if text in _SELF or any(text == own for *_, own in self._open):
            return "self"
        return text if re.fullmatch(r"[\w$:]+", text) else "?"

    def _define(self, match: _Match, kind: Kind) -> None:
        node, parent = match[kind], self._open[-1][0]
        name, owner = _text(match["name"]), _text(match.get("owner"))
        name = (_type_name(name) if kind == "class" else name.strip("\"'")) or "?"
        if owner not in _NO_OWNER:
            name = f"{_type_name(owner)}.{name}"
            parent = self._places.get(_type_name(owner), parent)
        elif parent:
            name = f"{self.facts.scopes[parent].name}.{name}"
        if name not in self._places:
            self._places[name] = len(self.facts.scopes)
            self.facts.scopes.append(Scope(name, kind, node.start_point[0] + 1, parent))
        if owner == "module" and name == "module.exports":
            self.facts.scopes[0].bind("default", f"{name} ")
        self._open.append((self._places[name], node.end_byte, _text(match.get("self")) or "self"))

    def _import(self, match: _Match) -> None:
        module, imported, alias = _text(match["module"]), _text(match.get("imported")), _text(match.get("alias"))
        if self._family == "rust":
            found = [(path, "", name) for path, name in _rust_uses(module)]
        else:
            module = re.sub(r"[\"'`]", "", module)
            default = {"go": module.rpartition("/")[2], "shell": "*"}.get(self._family, imported)
            found = [(module, imported, "*" if alias == "." else alias or default)]
        for module, imported, alias in found:
            self.facts.imports.setdefault(module, match["module"].start_point[0] + 1)
            if alias:
                self.facts.scopes[0].bind(alias, f"{imported} {module}")


def _rust_uses(text: str) -> Iterator[tuple[str, str]]:
    """Each path of `a::{b, c::d as e}`, with the name that it binds."""
    opened = [""]
    for item, mark in re.findall(r"([^{},]*)([{},]|$)", re.sub(r"//.*", "", text)):
        path, _, alias = " ".join(item.split()).partition(" as ")
        if mark == "{":
            opened.append(opened[-1] + path)
        elif path:
            whole = (opened[-1] + path).removesuffix("::self")
            yield whole, alias or whole.rpartition("::")[2]
        if mark == "}" and opened[1:]:
            opened.pop()
