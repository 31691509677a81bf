"""`test-leak`: training code reads test data."""

import ast
import re
from collections.abc import Iterator

from glass_cockpit.base.regex import regex
from glass_cockpit.review.names import names_in, phrase
from glass_cockpit.review.revision import Hit, Revision, Statement, assigned
from glass_cockpit.source.definitions import last_name

_HELD_OUT = regex(r"\b(test|testset|holdout|heldout|held out|hold out)\b")
_NOT_DATA = regex(r"\b(size|ratio|frac|fraction|acc|accuracy|loss|score|every|interval|steps|mode|n|num|is)\b")
_TRAINING = regex(r"\b((pre|re)?train(er|ing)?|fit|finetune|fine tune|finetuning|sft|learn)\b")
_EVALUATING = regex(r"\b(eval\w*|test|valid\w*|val|dev|scor\w+|predict\w*|accuracy|metrics?|report|infer\w*)\b")
_FITS = regex(r"(partial_)?fit(_\w+)?|(pre|re)?train(_(model|on_batch|step|epoch|one_epoch|loop))?|fine_?tune")
_READS = regex(r"(?i)open|read|load|dataset|from_|genfromtxt|glob")
_SHAPE = frozenset({"shape", "columns", "dtype", "dtypes", "size"})


def _said(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(phrase(name)))


def _is_held_out(name: str) -> bool:
    is_path_or_name = not re.search(r"\s|\.py$", name)
    return is_path_or_name and _said(_HELD_OUT, name) and not (_said(_NOT_DATA, name) or _said(_TRAINING, name))


def _holds(node: ast.AST, tainted: set[str]) -> bool:
    """Whether an expression carries test data, as opposed to its size, or training data without it."""
    match node:
        case ast.Constant(value=str(text)):
            return _is_held_out(text)
        case ast.Name(id=name):
            return name in tainted or _is_held_out(name)
        case ast.Attribute(attr=name, value=owner):
            return name not in _SHAPE and (_is_held_out(name) or _holds(owner, tainted))
        case ast.keyword(arg="train", value=ast.Constant(value=False)):
            return True
        case ast.keyword(arg=str(name)) if _said(_EVALUATING, name):
            return False
        case ast.Call() if re.search(r"^len$|split$|^drop|^isin$|difference", last_name(node)):
            return isinstance(node.func, ast.Attribute) and _holds(node.func.value, tainted)
        case ast.Compare() | ast.IfExp() | ast.BinOp(op=ast.Sub()):
            return False
        case ast.Subscript(value=owner, slice=ast.Slice(lower=start, upper=end)) if start or end:
            # Sets that were joined to be encoded together are cut apart again.
            return _holds(owner, set())
        case ast.Subscript(value=owner, slice=key):
            return _holds(key, tainted) or (_holds(owner, tainted) and not _said(_TRAINING, ast.unparse(key)))
    return any(_holds(child, tainted) for child in ast.iter_child_nodes(node))


def test_leak(revision: Revision) -> Iterator[Hit]:
    if revision.is_test or not re.search(rb"(?i)test|hold_?out|held_?out|train\s*=\s*False", revision.new.content):
        return
    added, shared = set(revision.added), set[str]()
    for scope, statements in sorted(revision.new.scopes.items()):
        if added.isdisjoint(statements) and scope:
            continue
        # For each variable that has come to hold test data, the new statement that made it so.
        tainted: dict[str, Statement | None] = dict.fromkeys(shared)
        reported: set[Statement] = set()
        for statement in statements:
            causes = [tainted.get(name) for name in names_in(statement.nodes)]
            cause = statement if statement in added else next(filter(None, causes), None)
            if cause and cause not in reported and (hit := _leak(revision, statement, {*tainted})):
                reported.update([cause, statement])
                yield hit._replace(line=revision.line_of(cause))
            _spread(statement, tainted, cause)
        shared = shared if scope else {*tainted}


def _spread(statement: Statement, tainted: dict[str, Statement | None], cause: Statement | None) -> None:
    for name, value in _stores(statement):
        if _holds(value, {*tainted}):
            tainted[name] = cause
        elif isinstance(statement.node, ast.Assign):
            tainted.pop(name, None)


def _stores(statement: Statement) -> list[tuple[str, ast.expr]]:
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(owner, "extend" | "append" | "update"), [value])):
            return [(last_name(owner), value)]
        case ast.With(items=items):
            return [(last_name(item.optional_vars), item.context_expr) for item in items if item.optional_vars]
        case ast.For(target=target, iter=value):
            return [(name, value) for name in names_in(ast.walk(target))]
        case ast.Assign(targets=[ast.Tuple()], value=ast.Call()):
            return []
    return assigned(statement)


def _leak(revision: Revision, statement: Statement, tainted: set[str]) -> Hit | None:
    for call in statement.calls:
        name = last_name(call.func)
        # A training function may be given test data to report on, after the data that it learns from.
        given = [*call.args[: 2 if "fit" in name else None], *call.keywords]
        learnt = given if "fit" in name or not any(_said(_TRAINING, ast.unparse(arg)) for arg in given) else given[:1]
        learnt = [*learnt * bool(_FITS.fullmatch(name)), *(k for k in call.keywords if _said(_TRAINING, k.arg or ""))]
        if any(_holds(arg, tainted) for arg in learnt if not isinstance(getattr(arg, "value", 0), ast.Constant)):
            return Hit(0, "high", f"{name}() learns from test data")
    for name, value in _stores(statement):
        if (
            _said(_TRAINING, name)
            and not _said(_EVALUATING, name)
            and "trainer" not in name.lower()
            and _holds(value, tainted)
        ):
            return Hit(0, "high", f"Test data goes into {name}")
    if isinstance(loop := statement.node, ast.For) and _holds(loop.iter, tainted) and ".backward(" in ast.unparse(loop):
        return Hit(0, "high", "A training loop runs over test data")
    return Hit(0, "medium", "Training code reads test data") if _reads(revision, statement, tainted) else None


def _reads(revision: Revision, statement: Statement, tainted: set[str]) -> bool:
    """A training script may well read test data in order to evaluate on it."""
    file = revision.path.rpartition("/")[2]
    if _said(_EVALUATING, statement.scope) or not (_said(_TRAINING, statement.scope) or _said(_TRAINING, file)):
        return False
    if not any(_READS.search(last_name(call.func)) and _holds(call, tainted) for call in statement.calls):
        return False
    names = {name for name, _ in _stores(statement)}
    for later in revision.new.statements[revision.new.statements.index(statement) :]:
        if later is statement or names.intersection(names_in(later.nodes)):
            names.update(name for name, _ in _stores(later))
            said = [*map(last_name, later.calls), *(k.arg or "" for c in later.calls for k in c.keywords), later.scope]
            if any(_said(_EVALUATING, name) and not _READS.search(name) for name in said):
                return False
    return True
