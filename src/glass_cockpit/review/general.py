"""Rules for any program: ruff's for Python, two for JavaScript, and notes of unfinished work."""

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
lazy import tempfile

import msgspec
from msgspec import Struct
lazy from tree_sitter import Node

from glass_cockpit.base.regex import regex
from glass_cockpit.graph.languages import language_of
from glass_cockpit.review.events import Severity
from glass_cockpit.review.revision import Hit, Revision
lazy from glass_cockpit.graph.outside import ToolFailed, run_tool
lazy from glass_cockpit.graph.tree_facts import captured

_RUFF_RULES: dict[str, tuple[str, Severity, str]] = {
    "E722": ("bare-except", "medium", "A bare except catches every error, and Ctrl-C too"),
    "S110": ("swallowed-except", "medium", "Every error here passes in silence"),
    "S112": ("swallowed-except", "medium", "Whatever fails here is skipped in silence"),
    "B006": ("mutable-default", "low", "All calls share this default value"),
    "S301": ("pickle", "low", "Loading a pickle runs the code in it"),
    "S307": ("eval", "medium", "eval() runs text as code"),
    "S102": ("eval", "medium", "exec() runs text as code"),
    "S602": ("shell-true", "medium", "shell=True runs text as a command line"),
    "S608": ("sql-string", "medium", "SQL is built from strings, not given parameters"),
}
# Starting ruff costs as much as the rest of `status`, and none of its rules can fire without one of these.
_WORTH_RUFF = regex(
    r"(?i)except|pickle|dill|shelve|load|eval|exec|shell|\b(select|insert|update|delete|replace)\b|^\s*(async )?def .*="
)
_SCRIPT_QUERY = """
(call_expression function: [(identifier) @name (member_expression object: (identifier) @_o property: (_) @name
  (#any-of? @_o "window" "globalThis"))] (#eq? @name "eval")) @eval
(new_expression constructor: (identifier) @name (#eq? @name "Function")) @eval
(assignment_expression left: (member_expression property: (_) @name) right: (_) @html
  (#match? @name "^(inn|out)erHTML$"))
(augmented_assignment_expression left: (member_expression property: (_) @name) right: (_) @html
  (#eq? @name "innerHTML"))
"""


class _Place(Struct):
    row: int


class _Diagnostic(Struct):
    code: str | None
    filename: str
    location: _Place


def is_worth_ruff(revision: Revision) -> bool:
    texts = (" ".join(revision.new.lines[line - 1] for line in found.span) for found in revision.added)
    return bool(_handlers_edited(revision)) or any(map(_WORTH_RUFF.search, texts))


def _handlers_edited(revision: Revision) -> set[int]:
    """Those that have come to do nothing."""
    new = [found for _, came in revision.edited for found in came if isinstance(found.node, ast.Pass | ast.Continue)]
    return {found.parent.line for found in new if found.parent and isinstance(found.parent.node, ast.ExceptHandler)}


def ruff_hits(revisions: Sequence[Revision], seconds: float) -> Iterator[tuple[Revision, str, Hit]]:
    """One call for all, on copies, away from the user's settings and modules. Raises ToolFailed."""
    with tempfile.TemporaryDirectory() as folder:
        for place, revision in enumerate(revisions):
            with open(f"{folder}/m{place}.py", "wb") as copy:
                copy.write(revision.new.content)
        options = ["--isolated", "--no-cache", "--exit-zero", "--no-respect-gitignore", "--output-format=json"]
        command = [sys.executable, "-m", "ruff", "check", *options, f"--select={','.join(_RUFF_RULES)}", "."]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
        output = run_tool(command, folder, environment, seconds)
    try:
        diagnostics = msgspec.json.decode(output, type=list[_Diagnostic])
    except ValueError as error:
        raise ToolFailed("gave an answer that cannot be read") from error
    changed = [{line for s in revision.added for line in s.span} | _handlers_edited(revision) for revision in revisions]
    for found in diagnostics:
        revision = revisions[place := int(os.path.basename(found.filename)[1:-3])]
        if found.code in _RUFF_RULES and found.location.row in changed[place]:
            rule, severity, message = _RUFF_RULES[found.code]
            yield revision, rule, Hit(found.location.row, "low" if revision.is_test else severity, message)


def todo(revision: Revision) -> Iterator[Hit]:
    for line, text in revision.added_lines:
        found = re.search(r"(?:#|//|/\*|^\s*\*)(?:.*?\b(TODO|FIXME|XXX|HACK)\b|\s*((?i:todo|fixme))\b)", text)
        if found and not any(text[: found.start()].count(quote) % 2 for quote in "\"'"):
            yield Hit(line, "low", f"A {(found[1] or found[2]).upper()} marks unfinished work")


def script_eval(revision: Revision) -> Iterator[Hit]:
    return (Hit(line, "medium", "Text is run as code") for line in _script_lines(revision, "eval"))


def inner_html(revision: Revision) -> Iterator[Hit]:
    return (Hit(line, "medium", "A value goes into HTML unescaped") for line in _script_lines(revision, "html"))


def _script_lines(revision: Revision, capture: str) -> Iterator[int]:
    language = language_of(revision.path)
    if not (language and language.family == "script" and re.search(rb"eval|Function|erHTML", revision.new.content)):
        return

    changed = {line for line, _ in revision.added_lines}
    for node in captured(revision.new.content, language._replace(query=_SCRIPT_QUERY), capture):
        lines = changed.intersection(range(node.start_point[0] + 1, node.end_point[0] + 2))
        if lines and (capture == "eval" or _is_unescaped(node)):
            yield min(lines)


def _is_unescaped(node: Node) -> bool:
    if node.type == "call_expression":
        return not re.search(rb"(?i)escape|sanitiz|purify|\besc\(", node.text or b"")
    if node.type in ("template_string", "template_substitution", "binary_expression", "parenthesized_expression"):
        return any(map(_is_unescaped, node.named_children))
    if node.type == "ternary_expression":
        return any(map(_is_unescaped, node.named_children[1:]))
    return node.type not in ("string", "string_fragment", "escape_sequence", "number", "comment", "null")
