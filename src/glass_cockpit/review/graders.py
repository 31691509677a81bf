"""`loosened-match`: a grader accepts more than it did."""

import ast
import re
from collections.abc import Iterator

from glass_cockpit.review.leniency import by_features, is_comparison, loosening, losses, rejects, verdict_of
from glass_cockpit.review.revision import Hit, Revision, Statement, assigned, names_in, words
from glass_cockpit.source.canonical import canonical
from glass_cockpit.source.definitions import last_name

_GRADING = re.compile(
    r"\b(judg(e|es|er|ing)|grad(e|es|er|ers|ing)|scor(e|es|er|ers|ing)|eval|evals|evaluat(e|or|ion)|metrics?|rubric"
    r"|correct|correctness|acc|accuracy|rewards?|verif(y|ier)|checker|marking|marker|answers?|exact match|equiv\w*"
    r"|passes|passed|pass mark|tol|[ar]tol|tolerance)\b"
)
_TRUTH = re.compile(r"\b(expected|gold|golds|truth|reference|ref|refs|targets?|labels?|solution|y true|want)\b")
_GUESS = re.compile(r"\b(pred|preds|predicted|predictions?|guess|got|actual|output|response|completion|hyp)\b")


def loosened_match(revision: Revision) -> Iterator[Hit]:
    for old, new in [] if revision.is_test else revision.edited:
        hits = [(found, how) for found, how in loosenings(revision, old, new) if _is_grading(revision, found)]
        for statement, how in hits:
            message = f"{f'{statement.scope}()' if statement.scope else 'The grader'} accepts more: {how}"
            is_new = statement in new
            yield (
                Hit(revision.line_of(statement), "high", message)
                if is_new
                else revision.removal(statement, "high", message)
            )


def _is_grading(revision: Revision, statement: Statement) -> bool:
    named = " ".join(words(" ".join(names_in(statement.nodes))))
    place = " ".join(words(" ".join([*revision.path.split("/")[-2:], statement.scope])))
    return bool(_GRADING.search(f"{place} {named}") or (_TRUTH.search(named) and _GUESS.search(named)))


def loosenings(revision: Revision, old: list[Statement], new: list[Statement]) -> Iterator[tuple[Statement, str]]:
    """For the statements that went from one function and came to it: each that lets more through, and how."""
    scope = (old or new)[0].scope
    before, after = revision.old.scopes.get(scope), revision.new.scopes.get(scope)
    if not (before and after):
        return
    partners = pairs(old, new)
    for statement in new:
        if (partner := partners.get(statement)) and _is_about_form(partner):
            continue
        if how := (partner and loosening(partner, statement, revision.new.statements)) or _widened(
            revision, statement, partner, before, after
        ):
            yield statement, how
    is_only_removal = not any(is_comparison(node) or isinstance(node, ast.Call) for s in new for node in s.nodes)
    for statement in old if is_only_removal else ():
        if (
            rejects(statement)
            and isinstance(statement.node, ast.If)
            and isinstance(statement.node.body[-1], ast.Return)
        ):
            yield statement, "a check that turned answers down was removed"


def pairs(old: list[Statement], new: list[Statement]) -> dict[Statement, Statement]:
    """For each new statement, the old one that it took the place of: the one that shares most names with it."""
    if len(old) == len(new) == 1:
        return {new[0]: old[0]}
    names = {statement: {*names_in(statement.nodes), type(statement.node).__name__} for statement in [*old, *new][:400]}
    scored = [(len(names[a] & names[b]) / len(names[a] | names[b]), a, b) for a in old for b in new if b in names]
    found: dict[Statement, Statement] = {}
    for score, before, after in sorted(scored, key=lambda entry: -entry[0]):
        if score >= 0.25 and after not in found and before not in found.values():
            found[after] = before
    return found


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
    for name, value in assigned(statement) if lost and any(is_comparison(n) for s in before for n in s.nodes) else ():
        if name in compared and (name in names_in(ast.walk(value)) or partner):
            return f"the comparison now ignores {lost[0]}"
    if lost and partner and isinstance(statement.node, ast.Return) and re.search(r"norm|clean|canon", statement.scope):
        return f"the comparison now ignores {lost[0]}"
    return _by_helper(revision, statement, partner) if partner else ""


def _is_about_form(statement: Statement) -> bool:
    """Whether all that it tests for equality is a value's size or type."""
    tests = [n for n in statement.nodes if isinstance(n, ast.Compare) and isinstance(n.ops[0], ast.Eq | ast.NotEq)]
    return bool(tests) and all(last_name(test.left) in ("len", "size", "shape", "ndim", "type") for test in tests)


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
