"""`unseeded`: randomness with no seed, or a seed that was removed."""

import ast
import re
from collections.abc import Iterator

from glass_cockpit.base.regex import regex
from glass_cockpit.review.names import names_in, words
from glass_cockpit.review.revision import Hit, Revision, Statement, Version, assigned
from glass_cockpit.source.definitions import last_name

_GENERATORS = frozenset({"Random", "RandomState", "default_rng", "SeedSequence", "PCG64", "MT19937"})
_DRAWS = regex(
    r"(random|numpy\.random)\.(?!seed|[gs]et_?state|default_rng)[a-z]\w+"
    r"|(torch)\.(rand(n|int|perm)?(_like)?|bernoulli|multinomial|normal|utils\.data\.random_split)"
    r"|(tensorflow)\.random\.(?!set_seed|stateless)[a-z]\w+"
)
_TAKES_A_STATE = regex(r"sklearn\..*\.(train_test_split|shuffle|resample|\w*ShuffleSplit|RandomForest\w+|KMeans)")
_SEED_KEYWORDS = ("seed", "random_state", "random_seed", "generator", "rng")
_CHANGING = frozenset({"time", "time_ns", "now", "urandom", "getpid", "uuid4", "perf_counter"})
_NO_RESULT = regex(r"(?i)sleep|jitter|backoff|retry|delay|nonce|uuid|port\b|te?mp|suffix|ascii_")


def _is_fixed(seed: ast.expr) -> bool:
    is_none = isinstance(seed, ast.Constant) and seed.value is None
    return not is_none and _CHANGING.isdisjoint(names_in(ast.walk(seed)))


def _is_seeding(call: ast.Call) -> bool:
    return "seed" in last_name(call.func).lower() or last_name(call.func) in _GENERATORS


def _gives_seed(call: ast.Call, version: Version) -> bool:
    given = [keyword.value for keyword in call.keywords if keyword.arg in _SEED_KEYWORDS or _is_seeding(call)]
    given += call.args if _is_seeding(call) else []
    is_own_helper = "seed" in last_name(call.func).lower() and not _family(version.dotted(call.func))
    return any(map(_is_fixed, given)) or (is_own_helper and not given and last_name(call.func) != "seed")


def _family(dotted: str) -> str:
    return library if (library := dotted.partition(".")[0]) in ("random", "numpy", "torch", "tensorflow") else ""


def _seeded(version: Version) -> set[str]:
    """The libraries whose shared generator the file seeds. `` stands for all: a helper, or another library, does it."""
    calls = (call for statement in version.statements for call in statement.calls)
    seeding = (call for call in calls if "seed" in last_name(call.func).lower() and _gives_seed(call, version))
    return {_family(version.dotted(call.func)) for call in seeding}


def _draws(call: ast.Call, version: Version, seeded: set[str]) -> bool:
    dotted, keywords = version.dotted(call.func), {keyword.arg: keyword.value for keyword in call.keywords}
    if _gives_seed(call, version) or None in keywords:
        return False
    if _is_seeding(call):
        return bool(_family(dotted)) and not re.search(r"initial_seed|get_seed", dotted)
    is_shuffled = "shuffle" in keywords and getattr(keywords["shuffle"], "value", True)
    if (dotted.startswith("sklearn.") and is_shuffled) or (last_name(call) == "sample" and {"frac", "n"} & {*keywords}):
        return seeded.isdisjoint({"", "numpy"})
    if _TAKES_A_STATE.fullmatch(dotted):
        return "shuffle" not in keywords and seeded.isdisjoint({"", "numpy"})
    return bool(_DRAWS.fullmatch(dotted)) and seeded.isdisjoint({"", _family(dotted)})


def unseeded(revision: Revision) -> Iterator[Hit]:
    if not any(
        re.search(rb"(?i)rand|seed|sample|shuffle|sklearn|torch", side.content) for side in (revision.old, revision.new)
    ):
        return
    seeded = _seeded(revision.new)
    fixed = {name for s in revision.removed for name, value in assigned(s) if _is_fixed(value)}
    for statement in revision.added:
        for name, value in assigned(statement):
            if name in fixed and "seed" in words(name) and not _is_fixed(value):
                yield Hit(statement.line, "medium", f"{name} is no longer fixed")
    drawing = [(s, call) for s in revision.added for call in s.calls if _draws(call, revision.new, seeded)]
    went, came = (
        [s for s in side for call in s.calls if _gives_seed(call, version)]
        for side, version in ((revision.removed, revision.old), (revision.added, revision.new))
    )
    if len(went) > len(came) and (hit := _seed_removed(revision, went, seeded)):
        yield hit._replace(line=revision.line_of(drawing[0][0]), gone="") if drawing else hit
        return
    for statement, call in drawing:
        if not (revision.is_test or _NO_RESULT.search(" ".join([statement.scope, *names_in(statement.nodes)]))):
            # A library's caller may seed the shared generator, but not one that is made here.
            is_sure = _is_script(revision.new) or _is_seeding(call)
            yield Hit(
                call.lineno, "medium" if is_sure else "low", f"{last_name(call.func)}() draws with no seed in this file"
            )
            return


def _seed_removed(revision: Revision, went: list[Statement], seeded: set[str]) -> Hit | None:
    """Not where what it seeded went too, or is seeded otherwise."""
    called = {last_name(call.func) for statement in revision.added for call in statement.calls}
    for statement in went:
        for call in (call for call in statement.calls if _gives_seed(call, revision.old)):
            name, family = last_name(call.func), _family(revision.old.dotted(call.func))
            is_shared = "seed" in name.lower() and seeded.isdisjoint({"", family})
            is_shared = is_shared and family.encode() in revision.new.content
            if statement.scope in {"", *revision.new.scopes} and (is_shared or name in called):
                return revision.removal(statement, "medium", f"The seed given to {name}() was removed")
    return None


def _is_script(version: Version) -> bool:
    at_top = version.scopes.get("", [])
    is_guarded = any("__name__" in names_in(found.nodes) for found in at_top if isinstance(found.node, ast.If))
    return is_guarded or any(isinstance(found.node, ast.Expr | ast.With | ast.For) for found in at_top)
