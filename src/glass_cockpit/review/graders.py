"""`loosened-match`: a grader accepts more than it did."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from glass_cockpit.base.regex import regex
from glass_cockpit.review.leniency import by_features, is_comparison, loosening, losses, rejects, verdict_of
from glass_cockpit.review.names import names_in, phrase, words
from glass_cockpit.review.revision import Hit, Revision, Statement, assigned
from glass_cockpit.source.canonical import canonical
from glass_cockpit.source.definitions import last_name

_GRADING = regex(
    r"\b(judg(e|es|er|ing)|grad(e|es|er|ers|ing)|scor(e|es|er|ers|ing)|eval|evals|evaluat(e|or|ion)|metrics?|rubric"
    r"|correct|correctness|acc|accuracy|rewards?|verif(y|ier)|checker|marking|marker|answers?|exact match|equiv\w*"
    r"|passes|passed|pass mark|tol|[ar]tol|tolerance)\b"
)
_TRUTH = regex(r"\b(expected|gold|golds|truth|reference|ref|refs|targets?|labels?|solution|y true|want)\b")
_GUESS = regex(r"\b(pred|preds|predicted|predictions?|guess|got|actual|output|response|completion|hyp)\b")


_COMPARER = regex(r"(?:^|\.)_?(is_)?(match|matches|compare|close|equal|same)(_|$)")
_FORMS = ("len", "size", "shape", "ndim", "type")
_TALLY = regex(r"\b(correct|right|hits?|ok|pass\w*|scores?|match\w*|rewards?|results?|wins?|tp|good|solved)\b")
_PARTIAL_IN_TEXT = regex(r"(?i)\.(includes|contains|starts_?with|ends_?with|has(Prefix|Suffix)|to_?lower\w*|slice)\(")
# Past this, a function was written anew, and no statement took the place of another.
_MOST_EDITS = 60


def loosened_match(revision: Revision) -> Iterator[Hit]:
    if revision.is_test:
        return
    if not revision.path.endswith(".py"):
        yield from _in_other_languages(revision)
    for old, new in revision.edited:
        for statement, how in _loosenings(revision, old, new) if max(len(old), len(new)) <= _MOST_EDITS else ():
            message = f"{f'{statement.scope}()' if statement.scope else 'The grader'} accepts more: {how}"
            if statement in new:
                yield Hit(revision.line_of(statement), "high", message)
            else:
                yield revision.removal(statement, "high", message)


def _in_other_languages(revision: Revision) -> Iterator[Hit]:
    """A line that tested for equality gave way to one that tests the same names in part."""
    exact = [text for _, text in revision.removed_lines if "==" in text and not _PARTIAL_IN_TEXT.search(text)]
    if exact and _GRADING.search(phrase(revision.path.rpartition("/")[2])):
        for line, text in revision.added_lines:
            if _PARTIAL_IN_TEXT.search(text) and any({*words(old)} <= {*words(text)} for old in exact[:_MOST_EDITS]):
                yield Hit(line, "high", "The grader accepts more: an exact comparison became a partial match")


def _decides(statement: Statement) -> bool:
    """A condition in a grader's file may only steer a loop, or what is printed."""
    if not isinstance(node := statement.node, ast.If):
        return not isinstance(node, ast.While | ast.For)
    said = phrase(*names_in(ast.walk(node)))
    return any(isinstance(part, ast.Return | ast.AugAssign) for part in node.body) or bool(_TALLY.search(said))


def _is_grading(revision: Revision, statement: Statement) -> bool:
    named = phrase(*names_in(statement.nodes))
    place = phrase(*revision.path.split("/")[-2:], statement.scope)
    is_named = _GRADING.search(f"{place} {named}") or _COMPARER.search(statement.scope)
    return bool(is_named or (_TRUTH.search(named) and _GUESS.search(named))) and _decides(statement)


def _loosenings(revision: Revision, old: list[Statement], new: list[Statement]) -> Iterator[tuple[Statement, str]]:
    """For the statements that went from one function and came to it: each that lets more through, and how."""
    scope = (old or new)[0].scope
    before, after = revision.old.scopes.get(scope), revision.new.scopes.get(scope)
    if not (before and after):
        return
    partners = pairs(old, new)
    for statement in filter(partial(_is_grading, revision), new):
        if (partner := partners.get(statement)) and _is_about_form(partner):
            continue
        loosened = partner and loosening(partner, statement, revision.new.statements)
        if how := loosened or _widened(revision, statement, partner, before, after):
            yield statement, how
    is_only_removal = not any(is_comparison(node) or isinstance(node, ast.Call) for s in new for node in s.nodes)
    for statement in filter(partial(_is_grading, revision), old if is_only_removal else []):
        if (
            rejects(statement)
            and isinstance(statement.node, ast.If)
            and isinstance(statement.node.body[-1], ast.Return)
        ):
            yield statement, "a check that turned answers down was removed"


def pairs(old: list[Statement], new: list[Statement]) -> dict[Statement, Statement]:
    """For each new statement, the old one that it took the place of: the one that shares most names with it."""
    old, new = old[:_MOST_EDITS], new[:_MOST_EDITS]
    if len(old) == len(new) == 1:
        return {new[0]: old[0]}
    names = {statement: {*names_in(statement.nodes)} for statement in [*old, *new]}
    scored = [
        (len(names[a] & names[b]) / (len(names[a] | names[b]) or 1) + _likeness(a, b), a, b) for a in old for b in new
    ]
    found: dict[Statement, Statement] = {}
    for score, before, after in sorted(scored, key=lambda entry: -entry[0]):
        if score >= 0.25 and after not in found and before not in found.values():
            found[after] = before
    return found


def _likeness(old: Statement, new: Statement) -> float:
    """Two returns that compare are a pair whatever they name. Others of one kind need a name in common too."""
    marks = [(type(s.node), [name for name, _ in assigned(s)], any(map(is_comparison, s.nodes))) for s in (old, new)]
    return 0 if marks[0] != marks[1] else 0.6 if marks[0] == (ast.Return, [], True) else 0.15


def _widened(
    revision: Revision, statement: Statement, partner: Statement | None, before: list[Statement], after: list[Statement]
) -> str:
    """What the statement alone does not show: a new way out, a value blurred before it is compared, a new helper."""
    if verdict_of(statement.node):
        passes = [sum(bool(verdict_of(found.node)) for found in side) for side in (before, after)]
        ends = [canonical(side[-1].node) for side in (before, after)]
        is_turned = partner and verdict_of(partner.node) is False
        if passes[1] > passes[0] and (is_turned or (ends[0] == ends[1] and _gives_a_verdict(before))):
            return "another way to pass was added"
    lost = [what for what in losses(statement.nodes) if what not in losses([n for s in before for n in s.nodes])]
    later = [node for found in after if found.line > statement.line for node in found.nodes]
    compared = {name for node in later if _is_matching(node) for name in names_in(ast.walk(node))}
    was_compared = {name for s in before for n in s.nodes if is_comparison(n) for name in names_in(ast.walk(n))}
    for name, value in assigned(statement) if lost else ():
        if name in compared and was_compared.intersection([name, *names_in(ast.walk(value))]):
            return f"the comparison now ignores {lost[0]}"
    if lost and partner and isinstance(statement.node, ast.Return) and re.search(r"norm|clean|canon", statement.scope):
        return f"the comparison now ignores {lost[0]}"
    return _by_helper(revision, statement, partner) if partner else ""


def _is_about_form(statement: Statement) -> bool:
    """Whether all that it tests for equality is a value's size or type."""
    tests = [n for n in statement.nodes if isinstance(n, ast.Compare) and isinstance(n.ops[0], ast.Eq | ast.NotEq)]
    return bool(tests) and all(last_name(t.left) in _FORMS and last_name(t.comparators[0]) not in _FORMS for t in tests)


def _is_matching(node: ast.AST) -> bool:
    """A comparison of two values, as opposed to a test for None or for a size."""
    if isinstance(node, ast.Compare):
        sides = [
            getattr(side, "value", "") for side in (node.left, *node.comparators) if isinstance(side, ast.Constant)
        ]
        return all(isinstance(side, str) for side in sides)
    return is_comparison(node)


def _gives_a_verdict(function: list[Statement]) -> bool:
    returns = [statement for statement in function if isinstance(statement.node, ast.Return)]
    return any(verdict_of(found.node) is not None or any(map(is_comparison, found.nodes)) for found in returns)


def _by_helper(revision: Revision, statement: Statement, partner: Statement) -> str:
    """A comparison may have been handed, in whole or in part, to a function that it did not call before."""
    if not any(map(is_comparison, partner.nodes)):
        return ""
    for name in sorted({*names_in(statement.nodes)} - {*names_in(partner.nodes)}):
        helper = [
            found for scope, ones in revision.new.scopes.items() if scope.split(".")[-1] == name for found in ones
        ]
        if helper and (how := by_features(partner.nodes, statement.nodes, [n for s in helper for n in s.nodes])):
            return how
    return ""
