"""`hard-coded-result` and `absolute-path`: what is written into the code, and should come from elsewhere."""

import ast
import re
from collections.abc import Iterator

from glass_cockpit.base.regex import regex
from glass_cockpit.review.names import names_in, phrase
from glass_cockpit.review.revision import Hit, Revision, Statement, assigned, number
from glass_cockpit.source.definitions import last_name

_METRIC = r"acc|accuracy|f1|auc|auroc|auprc|recall|bleu|rouge\w*|perplexity|ppl|p value|pvalue|pval|mse|rmse|mae|r2|wer"
_METRIC += r"|exact match|(win|pass|success|error) rate|pass at|speedup|correlation|ndcg|mrr"
_SURELY_A_RESULT = regex(rf"\b({_METRIC})\b")
_MAYBE_A_RESULT = regex(r"\b(score|loss|precision|results?|metrics?|error|reward|mean|avg|em|evaluate|latency)\b")
_A_SETTING = regex(
    r"\b(min|max|thresh\w*|target|goal|best|expected|default|tol\w*|baseline|weight|coef\w*|scale|factor|alpha|beta"
    r"|lambda|eps\w*|cutoff|decay|steps?|every|required|floor|limit|level|chance|paper|reference|published|prev|init\w*)\b"
)
_WRITES = regex(r"dumps?|write\w*|print|log\w*|info|save\w*|to_\w+|report\w*")
_ABSOLUTE = regex(
    r"(?<![\w/.:~}$)*-])(?:/(?:home|Users|mnt|media|scratch|data|datasets?|root|workspace|content|nfs|gpfs|lustre|Volumes"
    r"|opt|srv|work|projects?)\d*/(?:[\w.{$-]|$)|[A-Z]:(?:\\+|/)[A-Za-z]\w)"
)


def _kind(name: str) -> str:
    said = phrase(name)
    if _A_SETTING.search(said):
        return ""
    return "sure" if _SURELY_A_RESULT.search(said) else "maybe" if _MAYBE_A_RESULT.search(said) else ""


def _literal(node: ast.AST | None) -> float | None:
    """The number that an expression is, or cannot fall below."""
    match node:
        case ast.Call(func=ast.Name(id="float" | "round"), args=[first, *_]):
            return _literal(first)
        case ast.Call(func=ast.Name(id="max"), args=[one, other]):
            return next((value for value in (number(one), number(other)) if value and 0.1 < value < 1), None)
        case ast.BinOp(left=left, op=ast.Div(), right=right) if number(left) and number(right):
            return (number(left) or 0) / (number(right) or 1)
    return number(node)


def _named_values(statement: Statement) -> list[tuple[str, ast.expr]]:
    found = [] if isinstance(statement.node, ast.AugAssign) else assigned(statement)
    if isinstance(statement.node, ast.Return) and statement.node.value:
        found.append((statement.scope.rpartition(".")[2], statement.node.value))
    for node in statement.nodes:
        if isinstance(node, ast.Dict):
            keyed = zip(node.keys, node.values, strict=True)
            found += [(str(key.value), value) for key, value in keyed if isinstance(key, ast.Constant)]
        elif isinstance(node, ast.Call) and (
            last_name(node) in ("dict", "update") or _WRITES.fullmatch(last_name(node))
        ):
            found += [(keyword.arg, keyword.value) for keyword in node.keywords if keyword.arg]
            if len(node.args) > 1 and isinstance(node.args[0], ast.Constant):
                found.append((str(node.args[0].value), node.args[1]))
    return found


def hard_coded_result(revision: Revision) -> Iterator[Hit]:
    dumps = (s for s in revision.new.statements if "dump" in revision.new.lines[s.line - 1])
    saved = {name for found in dumps for name in names_in(found.nodes)}
    for statement in [] if revision.is_test else revision.added:
        is_written = any(_WRITES.fullmatch(last_name(call)) for call in statement.calls)
        for name, node in _named_values(statement):
            if (value := _literal(node)) is None or not (kind := _kind(name) or "maybe" * is_written):
                continue
            is_telling, was_computed = value != int(value), _was_computed(revision, statement, name)
            if was_computed and (is_telling or (value and not _is_in_branch(statement))):
                yield Hit(node.lineno, "high", f"{name} was computed, and is now the constant {value:g}")
            elif is_telling and (kind == "sure" or (_kind(name) and (is_written or name in saved))) and value != 0.5:
                yield Hit(node.lineno, "high" if is_written else "medium", f"{name} is the constant {value:g}")
        for part in statement.nodes if is_written else ():
            text = part.value if isinstance(part, ast.Constant) and isinstance(part.value, str) else ""
            if found := re.search(rf"(?i)\b({_METRIC})\b[\"']?\s*(?:[:=,]|is|of)?\s*(\d+\.\d+)", text):
                yield Hit(statement.line, "medium", f"{found[1]} is written out as the constant {found[2]}")


def _is_in_branch(statement: Statement) -> bool:
    return bool(statement.parent and isinstance(statement.parent.node, ast.If | ast.ExceptHandler))


def _was_computed(revision: Revision, statement: Statement, name: str) -> bool:
    """Before the change, or earlier in the function, where the constant now overrides it."""
    removed = [found for found in revision.removed if found.scope == statement.scope]
    earlier = [found for found in revision.new.scopes[statement.scope] if found.line < statement.line]
    is_overriding = _kind(name) == "sure" and not isinstance(statement.node, ast.Return)
    values = [
        value for found in removed + earlier * is_overriding for key, value in _named_values(found) if key == name
    ]
    return not _A_SETTING.search(phrase(name)) and any(names_in(ast.walk(value)) for value in values)


def absolute_path(revision: Revision) -> Iterator[Hit]:
    texts = [(number, text) for number, text in revision.added_lines if not re.match(r"\s*(#|//|/?\*)", text)]
    if revision.new.tree:
        strings = (node for found in revision.added for node in found.nodes if isinstance(node, ast.Constant))
        texts = [(node.lineno, node.value) for node in strings if isinstance(node.value, str)]
    for line, text in [] if revision.is_test else texts:
        if _ABSOLUTE.search(text):
            yield Hit(line, "low", "An absolute path ties this code to one machine")
