"""A file with fields that several runs read and rewrite: which fields are whose."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from glass_cockpit.evidence.documents import Keys, NoSuchField, as_text, changed_keys, find_field, leaves, value_at
from glass_cockpit.evidence.events import Output, RunFinished
from glass_cockpit.evidence.values import as_value, same


class Writer(NamedTuple):
    """An earlier run, and its record of the file."""

    run: RunFinished
    output: Output


class Code(NamedTuple):
    """The keys that the run's code and arguments name. `fetched` ones it takes from data that it loaded."""

    keys: Collection[str]
    fetched: Collection[str]
    identifiers: Collection[str]


class _Prefixes:
    def __init__(self, credited: Iterable[Sequence[str]] | None) -> None:
        self._prefixes = {()} if credited is None else {tuple(keys) for keys in credited}

    def __contains__(self, keys: Keys) -> bool:
        return any(keys[:length] in self._prefixes for length in range(len(keys) + 1))


def changed_fields(priors: Sequence[object], document: object) -> list[Keys]:
    """Where several versions could have been there before, only what differs from them all."""
    each = [list(changed_keys(prior, document)) for prior in priors]
    others = [_Prefixes(changed) for changed in each]
    return list(dict.fromkeys(keys for changed in each for keys in changed if all(keys in other for other in others)))


def has_grown(prior: object, document: object, changed: Iterable[Keys]) -> bool:
    """Whether the run added to a list. The items before are then history, not results that it found again."""
    return any(keys and isinstance(value_at(document, keys[:-1]), list) and not _has(prior, keys) for keys in changed)


def inherited_fields(earlier: Output, earlier_document: object, document: object) -> list[Keys]:
    """What an earlier run of the recipe was credited with, where the file still says the same."""
    found: list[Keys] = []
    tops = [keys[:1] for keys, _ in leaves(earlier_document)] if earlier.credited is None else earlier.credited
    for top in dict.fromkeys(map(tuple, tops)):
        if _has(earlier_document, top):
            old = value_at(earlier_document, top)
            alike = [keys for keys, value in leaves(old, top) if _holds(document, keys, value)]
            found += [top] if _holds(document, top, old) else alike
    return found


def logged_fields(earlier: Output, document: object) -> list[Keys]:
    """The same, where the earlier file is gone and only the log's few values remain."""
    found = []
    for field, value in earlier.values.items():
        with suppress(NoSuchField):
            keys, now = find_field(document, field)
            found += [keys] if same(as_value(now, field, str), value) else []
    return found


def owners(document: object, writers: Sequence[Writer], apart_from: Iterable[Keys] = ()) -> dict[Keys, Writer]:
    """For each field, the newest of the writers that is credited with it."""
    taken = _Prefixes(apart_from)
    exact = {tuple(keys): writer for writer in reversed(writers) for keys in writer.output.credited or [[]]}
    found = {}
    for keys, _ in leaves(document):
        candidates = [exact[keys[:length]] for length in range(len(keys) + 1) if keys[:length] in exact]
        if candidates and keys not in taken:
            found[keys] = max(candidates, key=lambda writer: writer.run.order)
    return found


def used_fields(
    prior: object, mine: Sequence[Keys], code: Code, same_program: dict[Keys, bool]
) -> list[tuple[Keys, bool]]:
    """The earlier fields that the run took as input, each with whether the run left it in place.

    A program that fills one row of its own table does not use the other rows, or that row's old value,
    unless its code says so. Where another program wrote the field, less evidence will do.
    """
    is_mine = _Prefixes(mine)
    fields = [keys for keys, _ in leaves(prior)]
    own_words = {key for keys in [*mine, *filter(is_mine.__contains__, fields)] for key in keys}
    used = []
    for keys in fields:
        foreign, fetched = not same_program.get(keys, True), any(key in code.fetched for key in keys)
        if keys in is_mine:
            used += [(keys, False)] if foreign or fetched or "+" in code.fetched else []
        else:
            named = _is_named(keys, code, own_words) or (keys not in same_program and _is_setting(keys, code))
            used += [(keys, True)] if named or (foreign and (fetched or "*" in code.fetched)) else []
    return used


def _is_named(keys: Keys, code: Code, own_words: Collection[str]) -> bool:
    # Every row has an `acc`. It is the row's own key that names a field.
    by_row = any(key in code.keys for key in keys[:-1] or keys if key not in own_words)
    # The rows of a list have no key of their own, so taking a column from them names it in each.
    by_column = any(map(str.isdigit, keys[:-1])) and keys[-1] in code.fetched
    # A sum or a mean takes every row's value, where a printed table wants the keys too.
    return by_row or by_column or ("*" in code.fetched and "values" in code.identifiers)


def _is_setting(keys: Keys, code: Code) -> bool:
    """For a field that no run wrote, which is more likely an input than a result."""
    is_attribute = len(keys) == 1 and keys[0] in code.identifiers
    return is_attribute or "*" in code.fetched or any(key in code.keys for key in keys)


def _has(document: object, keys: Keys) -> bool:
    try:
        value_at(document, keys)
    except NoSuchField:
        return False
    return True


def _holds(document: object, keys: Keys, value: object) -> bool:
    return _has(document, keys) and as_text(value_at(document, keys)) == as_text(value)
