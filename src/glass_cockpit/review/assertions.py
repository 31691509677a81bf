"""`weakened-test`: a test checks less than it did."""

import ast
import re
from collections.abc import Iterator

from glass_cockpit.base.regex import regex
from glass_cockpit.review.graders import pairs
from glass_cockpit.review.leniency import loosening
from glass_cockpit.review.revision import Hit, Revision, Statement, assigned
from glass_cockpit.source.canonical import DEFINITIONS
from glass_cockpit.source.definitions import last_name

_SKIPS = frozenset({"skip", "skipif", "skipIf", "skipUnless", "skipTest", "SkipTest", "xfail", "expectedFailure"})
_ASSERTING = regex(r"_?(assert|check|verify|expect)|(raises|warns|fail)$")
_NEVER_FAILS = regex(r"False|0|.*suppress\((Assertion|Exception).*")
_SKIP_LINE = regex(r"\b(it|test|describe)\.(skip|todo|only)\b|\bx(it|test|describe)\(|\bt\.Skip|#\[ignore\b")
_ASSERTION_LINE = regex(r"\s*(await )?(expect\(|assert\w*[.(!]|require\.[A-Z]|t\.(Error|Fatal|is\(|deepEqual))")


def weakened_test(revision: Revision) -> Iterator[Hit]:
    if not revision.path.endswith(".py"):
        yield from _in_other_languages(revision)
        return
    for old, new in revision.edited:
        scope = (old or new)[0].scope
        if (revision.is_test or scope.rpartition(".")[2].startswith("test_")) and scope in {"", *revision.old.scopes}:
            yield from _skips(revision, old, new)
            yield from _lost_assertions(revision, old, new) if scope in revision.new.scopes else ()
    yield from _removed_tests(revision)


def _skip_count(statement: Statement) -> int:
    """A mark on one of a test's parameters leaves the others."""
    node = statement.node
    if isinstance(node, ast.Expr | ast.Raise) or any(name == "pytestmark" for name, _ in assigned(statement)):
        named = [part for top in statement.parts for part in getattr(top, "elts", [top])]
    else:
        named = getattr(node, "decorator_list", [])
    is_early = isinstance(node, ast.Return) and not node.value and "test" in statement.scope.rpartition(".")[2]
    return is_early + sum(last_name(part) in _SKIPS for part in named)


def _skips(revision: Revision, old: list[Statement], new: list[Statement]) -> Iterator[Hit]:
    if revision.old.statements and sum(map(_skip_count, new)) > sum(map(_skip_count, old)):
        statement = next(filter(_skip_count, new))
        yield Hit(
            revision.line_of(statement), "medium", f"{statement.scope or 'This file'} is now skipped, or may fail"
        )


def _asserts(statement: Statement) -> bool:
    if isinstance(statement.node, ast.Assert):
        return not (isinstance(statement.node.test, ast.Constant) and statement.node.test.value)
    calls = [] if isinstance(statement.node, DEFINITIONS) else statement.calls
    return any(_ASSERTING.match(last_name(call.func)) for call in calls)


def _is_muffled(statement: Statement) -> bool:
    """Whether its failure would be caught, or it would never run."""
    for inner, outer in zip([statement, *statement.enclosing()], statement.enclosing(), strict=False):
        if isinstance(outer.node, ast.Try) and inner.node in outer.node.body:
            for handler in outer.node.handlers:
                catches = not handler.type or re.search(r"AssertionError|\b(Base)?Exception", ast.unparse(handler.type))
                if catches and not re.search(r"raise|fail|assert", ast.unparse(ast.Module(handler.body, []))):
                    return True
        elif isinstance(outer.node, ast.If | ast.With) and _NEVER_FAILS.fullmatch(ast.unparse(outer.parts[0])):
            return True
    return False


def _lost_assertions(revision: Revision, old: list[Statement], new: list[Statement]) -> Iterator[Hit]:
    scope = (old or new)[0].scope
    went, came = list(filter(_asserts, old)), list(filter(_asserts, new))
    for after, before in pairs(went, came).items():
        if len(came) <= len(went) and (how := loosening(before, after)):
            yield Hit(revision.line_of(after), "medium", f"{scope or 'A test'} accepts more: {how}")
    muffled = [
        [s for s in side.scopes.get(scope, ()) if _asserts(s) and _is_muffled(s)]
        for side in (revision.old, revision.new)
    ]
    if len(muffled[1]) > len(muffled[0]):
        yield Hit(
            revision.line_of(new[0]) if new else muffled[1][0].line,
            "medium",
            f"An assertion of {scope} can no longer fail",
        )
    # Where as much was written as was removed, the test was reworked, or its checks moved to a helper.
    gone = [statement for statement in went if statement in revision.removed]
    gained = sum(map(_asserts, revision.added)) - sum(map(_asserts, revision.removed))
    if gone and len(came) < len(went) and gained < 0:
        is_reworked = came or any(last_name(call) != "print" for statement in new for call in statement.calls)
        yield revision.removal(gone[0], "low" if is_reworked else "medium", f"{scope or 'A test'} lost an assertion")


def _is_test(statement: Statement) -> bool:
    return isinstance(statement.node, ast.FunctionDef | ast.AsyncFunctionDef) and statement.node.name.startswith("test")


def _removed_tests(revision: Revision) -> Iterator[Hit]:
    gone = [found for found in revision.removed if _is_test(found) and found.scope not in revision.new.scopes]
    if revision.is_test and gone and not any(map(_is_test, revision.added)):
        is_alone = all(found.scope for found in revision.removed) and not any(map(_asserts, revision.added))
        yield revision.removal(gone[0], "medium" if is_alone else "low", f"{gone[0].scope} no longer runs")


def _in_other_languages(revision: Revision) -> Iterator[Hit]:
    if not (revision.old.lines and (revision.is_test or revision.path.endswith(".rs"))):
        return
    sides = revision.removed_lines, revision.added_lines
    went, came = ([line for line in side if _SKIP_LINE.search(line[1])] for side in sides)
    if len(came) > len(went):
        yield Hit(came[0][0], "medium", "A test is now skipped")
    went, came = ([line for line in side if _ASSERTION_LINE.match(line[1])] for side in sides)
    if went and not came:
        above = [line for line, text in enumerate(revision.new.lines[: went[0][0] - 1], 1) if text.strip()]
        is_reworked = any(not re.match(r"\s*(//|/\*|$)", text) for _, text in revision.added_lines)
        yield Hit(max(above, default=1), "low" if is_reworked else "medium", "A test lost an assertion", went[0][1])
