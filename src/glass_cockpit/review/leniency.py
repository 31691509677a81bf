"""The ways in which a piece of Python can come to accept more than it did."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from glass_cockpit.base.regex import regex
from glass_cockpit.review.names import names_in, phrase, words
from glass_cockpit.review.revision import Statement, assigned, number
from glass_cockpit.source.canonical import canonical
from glass_cockpit.source.definitions import last_name
lazy from glass_cockpit.review.patterns import accepts_more

# What each step throws away of a value before it is compared.
_LOSSY = {
    **dict.fromkeys(("lower", "upper", "casefold"), "case"),
    **dict.fromkeys(("strip", "lstrip", "rstrip", "replace", "sub", "translate"), "some characters"),
    **dict.fromkeys(("round", "floor", "ceil", "trunc", "int"), "decimals"),
    **dict.fromkeys(("set", "frozenset", "sorted", "Counter"), "order"),
    **dict.fromkeys(("len", "bool", "type"), "the content"),
    "abs": "the sign",
}
_PARTIAL = frozenset({
    *("startswith", "endswith", "find", "count", "search", "match", "findall", "issubset", "issuperset"),
    *("intersection", "assertIn", "assertRegex", "assertTrue", "assertIsNotNone", "assertIsInstance", "isinstance"),
    *("assertGreater", "assertGreaterEqual", "assertLess", "assertLessEqual"),
})  # fmt: skip
_NEAR = regex(r"(?i)close|approx|almost|ratio$|distance|levenshtein|similar|fuzz|overlap")
_EXACT = frozenset({"fullmatch", "equal", "array_equal", "assertEqual", "assert_equal", "assert_array_equal", "eq"})
_WEAKER = {"fullmatch": ("match", "search", "findall"), "match": ("search", "findall"), "all": ("any",)}
_WEAKER |= {"startswith": ("find", "count"), "search": ("findall",)}
_FLAGS = frozenset({"I", "IGNORECASE", "S", "DOTALL", "M", "MULTILINE"})
_MORE_IS_LOOSER = regex(r"\b([ar]?tol|tolerance|eps|epsilon|delta|margin|slack|rel|abs|max (dist|err|diff|edit))")
_LESS_IS_LOOSER = regex(
    r"\b(thresh|cutoff|pass|min (score|acc|match|overlap|ratio|sim|f1)|places|decimal|n?digits|precision|prefix)"
)
_UPWARD = {ast.Lt: 1, ast.LtE: 1, ast.Gt: -1, ast.GtE: -1}
_COMPARED = "what is compared"
_REGEX_CALLS = frozenset({"compile", "match", "search", "fullmatch", "findall", "finditer"})


def loosening(old: Statement, new: Statement, file: Sequence[Statement] = ()) -> str:
    """How `new`, which took the place of `old`, accepts more. Empty if it does not. `file` shows how a name is used."""
    if type(old.node) is type(new.node) and len(old.parts) == len(new.parts):
        sign = -1 if rejects(new) else 1
        pairs = zip(old.parts, new.parts, strict=True)
        role = " ".join(name + _use_of(name, file) for name, _ in assigned(new))
        if found := next((how for a, b in pairs for how in _differences(a, b, sign, role)), ""):
            return found
    return by_features(old.nodes, new.nodes, [])


def _use_of(name: str, file: Sequence[Statement]) -> str:
    for statement in file:
        for node in statement.nodes:
            if isinstance(node, ast.Call) and last_name(node) in _REGEX_CALLS and name in names_in(node.args[:1]):
                return ", a pattern,"
            if isinstance(node, ast.Compare) and (way := _UPWARD.get(type(node.ops[0]), 0)):
                sides = [name in names_in([side]) for side in (node.left, node.comparators[0])]
                if name.isupper() and (way := way * (sides[1] - sides[0]) * (-1 if rejects(statement) else 1)):
                    return ", an upper bound," if way > 0 else ", a lower bound,"
    return ""


def rejects(statement: Statement) -> bool:
    """Whether it is an `if` whose branch turns something down."""
    return isinstance(statement.node, ast.If) and verdict_of(statement.node.body[-1]) is False


def verdict_of(node: ast.AST) -> bool | None:
    match node:
        case ast.Return(value=ast.Constant(value=value)) if value in (True, False):
            return bool(value)
        case ast.Raise() | ast.Continue():
            return False
    return None


def is_comparison(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return last_name(node) in _EXACT | _PARTIAL or bool(_NEAR.search(last_name(node)))
    return isinstance(node, ast.Compare)


def losses(nodes: list[ast.AST]) -> Counter[str]:
    """What these expressions throw away."""
    found = Counter(_LOSSY[name] for n in nodes if isinstance(n, ast.Call) and (name := last_name(n.func)) in _LOSSY)
    for node in nodes:
        if isinstance(node, ast.Subscript) and (isinstance(node.slice, ast.Slice) or number(node.slice) is not None):
            found["all but a part"] += 1
    return found


def _is_exact(node: ast.AST) -> bool:
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq):
        return not any(last_name(side) in ("approx", "find", "count") for side in (node.left, *node.comparators))
    return isinstance(node, ast.Call) and last_name(node) in _EXACT


def _inexact(node: ast.AST) -> str:
    match node:
        case ast.Compare(ops=[ast.In() | ast.NotIn(), *_]) | ast.BinOp(op=ast.BitAnd()):
            return "a partial match"
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE(), *_]):
            return "a bound"
        case ast.Compare(ops=[ast.IsNot()]):
            return "a test that anything is there"
        case ast.Call() if is_comparison(node) and not _is_exact(node):
            return "a partial match" if last_name(node) in _PARTIAL else "a near match"
    return ""


def by_features(old: list[ast.AST], own: list[ast.AST], helper: list[ast.AST]) -> str:
    """`own` are the nodes of the new statement, and `helper` those of a function that it has come to call."""
    new = own + helper
    exact = [sum(map(_is_exact, nodes)) for nodes in (old, new)]
    inexact = Counter(map(_inexact, new)) - Counter(map(_inexact, old))
    if exact[1] < exact[0] and (how := next(filter(None, inexact), "")):
        return f"an exact comparison became {how}"
    if any(map(is_comparison, old)) and any(map(is_comparison, new)):
        compared = [node for top in own if is_comparison(top) for node in ast.walk(top)] + helper
        if sum(map(is_comparison, new)) <= sum(map(is_comparison, old)) and (
            lost := [what for what in losses(compared) if what not in losses(old)]
        ):
            return f"the comparison now ignores {lost[0]}"
    return ""


def _differences(old: ast.AST, new: ast.AST, sign: int, role: str) -> Iterator[str]:
    """Walks two trees in step. `sign` is -1 where a true condition rejects; `role` is what the value is called."""
    if canonical(old) == canonical(new):
        return
    yield from _of_logic(old, new, sign)
    if (before := number(old)) is not None and (after := number(new)) is not None:
        is_looser = (after - before) * _looser_way(role) > 0
        yield from [f"{role} went from {before:g} to {after:g}"] if is_looser else []
    elif isinstance(old, ast.Constant | ast.JoinedStr) and isinstance(new, ast.Constant | ast.JoinedStr):
        yield from _of_pattern(_text(old), _text(new), role)
    elif isinstance(old, ast.Compare) and isinstance(new, ast.Compare) and len(old.ops) == len(new.ops) == 1:
        yield from _of_comparison(old, new, sign)
    elif isinstance(old, ast.Call) and isinstance(new, ast.Call):
        yield from _of_call(old, new, sign, role)
    elif isinstance(old, ast.List | ast.Set | ast.Tuple) and type(new) is type(old) and _has_grown(old, new):
        is_accepted = re.search(r"(?i)accept|allow|valid|correct|alias|synonym|^in$", role)
        yield from ["more values are accepted"] if is_accepted and sign > 0 else []
    elif type(old) is type(new):
        sign = -sign if isinstance(old, ast.UnaryOp) and isinstance(old.op, ast.Not) else sign
        for (before_part, _), (after_part, name) in zip(_parts(old, role), _parts(new, role), strict=False):
            yield from _differences(before_part, after_part, sign, name)


def _looser_way(role: str) -> int:
    """1 if a larger number of this name lets more through, and -1 if a smaller does."""
    name = phrase(role)
    if name.endswith(" bound"):
        return 1 if name.endswith("upper bound") else -1
    return 1 if _MORE_IS_LOOSER.search(name) else -bool(_LESS_IS_LOOSER.search(name))


def _text(node: ast.expr) -> object:
    """A letter stands for each computed part."""
    if isinstance(node, ast.JoinedStr):
        return "".join(str(part.value) if isinstance(part, ast.Constant) else "x" for part in node.values)
    return getattr(node, "value", None)


def _parts(node: ast.AST, role: str) -> list[tuple[ast.AST, str]]:
    match node:
        case ast.arguments():
            named = [*node.posonlyargs, *node.args][::-1], node.defaults[::-1]
            pairs = [*zip(*named, strict=False), *zip(node.kwonlyargs, node.kw_defaults, strict=True)]
            return [(default, parameter.arg) for parameter, default in pairs if default]
        case ast.Dict():
            keys = [str(getattr(key, "value", "")) for key in node.keys]
            return list(zip(node.values, keys, strict=True))
        case ast.Slice(lower=None, upper=ast.expr() as upper):
            return [(upper, "the compared prefix" if role == _COMPARED else "")]
        case ast.Subscript(value=value, slice=ast.Constant()):
            return [(value, role)]
        case ast.BinOp(left=left, op=ast.Div() | ast.Sub() | ast.Pow(), right=right):
            return [(left, role), (right, "")]
    return [(child, role) for child in ast.iter_child_nodes(node)]


def _has_grown(old: ast.AST, new: ast.AST) -> bool:
    before, after = ({canonical(item) for item in getattr(node, "elts", ())} for node in (old, new))
    return before < after


def _operands(node: ast.AST, operator: type) -> set[str]:
    is_joined = isinstance(node, ast.BoolOp) and isinstance(node.op, operator)
    return set(map(canonical, node.values if isinstance(node, ast.BoolOp) and is_joined else [node]))


def _of_logic(old: ast.AST, new: ast.AST, sign: int) -> Iterator[str]:
    if not any(map(is_comparison, ast.walk(old))):
        return
    widening, narrowing = (ast.Or, ast.And) if sign > 0 else (ast.And, ast.Or)
    if _operands(old, widening) < _operands(new, widening):
        yield "another way to pass was added"
    elif _operands(new, narrowing) < _operands(old, narrowing):
        yield "a condition was dropped"
    elif isinstance(old, ast.BoolOp) and _operands(old, narrowing) == _operands(new, widening):
        yield "one condition now does where all were needed"
    elif isinstance(new, ast.Constant) and new.value == (sign > 0):
        yield "the comparison is gone, and everything passes"


def _of_pattern(old: object, new: object, role: str) -> Iterator[str]:
    if isinstance(old, str) and isinstance(new, str) and {"pattern", "regex", "re", "rx", "pat"} & {*words(role)}:
        yield from ["the pattern accepts text that it did not"] if accepts_more(old, new) else []


def _of_comparison(old: ast.Compare, new: ast.Compare, sign: int) -> Iterator[str]:
    sides, operator = [(old.left, new.left), (old.comparators[0], new.comparators[0])], new.ops[0]
    is_same = [canonical(before) == canonical(after) for before, after in sides]
    roles = [_COMPARED, "in" if isinstance(operator, ast.In | ast.NotIn) else _COMPARED]
    if (way := _UPWARD.get(type(operator), 0) * sign) and _UPWARD.get(type(old.ops[0])) == way * sign:
        roles = ["the lower bound", "the upper bound"][::way] if any(is_same) else ["", ""]
        inclusive = [isinstance(found.ops[0], ast.LtE | ast.GtE) for found in (old, new)]
        yield from ["the bound itself now passes"] if (inclusive[1] - inclusive[0]) * sign > 0 and all(is_same) else []
    for (before, after), role in zip(sides, roles, strict=True):
        yield from _differences(before, after, -sign if isinstance(operator, ast.NotIn) else sign, role)


def _argument_roles(function: str, role: str) -> list[str]:
    if function in _REGEX_CALLS:
        return ["pattern"]
    if function == "round":
        return ["", "the number of digits"] if role == _COMPARED else []
    if _NEAR.search(function):
        return ["", "", "the number of places" if "Almost" in function else "the tolerance"]
    return [role, role] if function in ("float", "set", "frozenset", "get", "getenv") else []


def _of_call(old: ast.Call, new: ast.Call, sign: int, role: str) -> Iterator[str]:
    was, name = last_name(old.func), last_name(new.func)
    if name in _WEAKER.get(was, ()) and sign > 0:
        yield f"{was}() became {name}()"
    yield from _differences(old.func, new.func, sign, role)
    roles = _argument_roles(name, role)
    for place, (before, after) in enumerate(zip(old.args, new.args, strict=False)):
        yield from _differences(before, after, sign, roles[place] if place < len(roles) else "")
    flags = [_FLAGS.intersection(names_in(ast.walk(call))) for call in (old, new)]
    if name in _REGEX_CALLS and flags[1] - flags[0]:
        yield f"the pattern gained re.{min(flags[1] - flags[0])}"
    # A constructor's `eps` or `margin` is a model's.
    if name[:1].isupper() and not re.search("Grader|Judge|Scorer|Match", name):
        return
    given = {keyword.arg: keyword.value for keyword in old.keywords}
    for keyword in new.keywords:
        label = keyword.arg or ""
        if keyword.arg == "default" and old.args and isinstance(old.args[0], ast.Constant):
            label = str(old.args[0].value)
        if keyword.arg in given:
            yield from _differences(given[keyword.arg], keyword.value, sign, label)
        elif (
            was == name and _NEAR.search(name) and _MORE_IS_LOOSER.search(label) and (number(keyword.value) or 0) > 1e-5
        ):
            yield f"{name}() was given a wider {label}"
