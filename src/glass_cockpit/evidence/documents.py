"""Outputs that have fields: JSON, JSON Lines and CSV."""

import json
import re
from collections.abc import Iterator, Sequence
lazy import csv

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.limits import CITED_FILE_BYTES, NESTING
from glass_cockpit.evidence.tables import Ambiguous, read_table

Keys = tuple[str, ...]
_LINES, _TABLES = (".jsonl", ".ndjson"), (".csv", ".tsv")


class NoSuchField(Exception):
    pass


def has_fields(name: str) -> bool:
    return name.lower().endswith((".json", *_LINES, *_TABLES))


def require_citable_size(name: str, size: int) -> None:
    if size > CITED_FILE_BYTES:
        message = f"{name} is larger than 256 MB, the limit for a cited file."
        raise Refused("file-too-large", message, "Have the run write its results to a small file, and cite that.")


def read_document(name: str, content: bytes) -> object:
    require_citable_size(name, len(content))
    try:
        document = _parse(name.lower(), content)
    except RecursionError:
        raise _unreadable(name, f"it is nested more than {NESTING} deep") from None
    except (ValueError, csv.Error) as error:
        raise _unreadable(name, "it is not saved as UTF-8" if isinstance(error, UnicodeError) else str(error)) from None
    if _is_too_deep(document):
        raise _unreadable(name, f"it is nested more than {NESTING} deep")
    return document


def readable_document(name: str, content: bytes | None) -> object:
    """None for a file that has no fields, or whose fields cannot be read."""
    try:
        return read_document(name, content) if content is not None and has_fields(name) else None
    except Refused:
        return None


def _parse(name: str, content: bytes) -> object:
    if name.endswith(".json"):
        return json.loads(content, object_pairs_hook=_object)
    if "\0" in (text := content.decode("utf-8-sig", errors="replace")):
        raise UnicodeError
    if name.endswith(_TABLES):
        return read_table(text)
    return [_line(line, number) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(pairs)) < len(pairs):
        found |= {key: Ambiguous(f"the key {key!r} stands twice") for key, value in pairs if found[key] != value}
    return found


def _line(line: str, number: int) -> object:
    try:
        return json.loads(line, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        return Ambiguous(f"line {number} is not JSON: {error.msg}")


def _is_too_deep(document: object) -> bool:
    level = [document]
    for _ in range(NESTING + 1):
        containers = [node.values() if type(node) is dict else node for node in level if type(node) in (dict, list)]
        if not containers:
            return False
        level = [child for node in containers for child in node]  # type: ignore[attr-defined]
    return True


def _unreadable(name: str, cause: str) -> Refused:
    fix = "Correct the program that writes it and run it again, or cite the whole file, with no #FIELD."
    return Refused("output-unreadable", f"The fields of {name} cannot be read: {cause}.", fix)


def children(node: object) -> dict[str, object]:
    if isinstance(node, list):
        return {str(place): child for place, child in enumerate(node)}
    return node if isinstance(node, dict) else {}


def find_field(node: object, field: str) -> tuple[Keys, object]:
    """A key that itself holds dots matches first."""
    if isinstance(node, Ambiguous):
        return (), node
    for end in [len(field), *(place for place in reversed(range(len(field))) if field[place] == ".")]:
        try:
            key, child = _child(node, field[:end])
            keys, value = ((), child) if end == len(field) else find_field(child, field[end + 1 :])
        except NoSuchField:
            continue
        return (key, *keys), value
    raise NoSuchField


def value_at(node: object, keys: Sequence[str]) -> object:
    for key in keys:
        node = _child(node, key)[1]
    return node


def _child(node: object, key: str) -> tuple[str, object]:
    if isinstance(node, dict) and key in node:
        return key, node[key]
    if isinstance(node, list) and re.fullmatch(r"-?[0-9]{1,12}", key) and -len(node) <= int(key) < len(node):
        return str(int(key) % len(node)), node[int(key)]
    raise NoSuchField


def leaves(node: object, above: Keys = ()) -> Iterator[tuple[Keys, object]]:
    if not (inside := children(node)):
        yield above, node
    for key, child in inside.items():
        yield from leaves(child, (*above, key))


def main_fields(node: object, above: str = "") -> Iterator[str]:
    """Field names worth offering: of a long list or a table, only the last item's."""
    inside = {"-1": node[-1]} if isinstance(node, list) and node and (len(node) > 4 or not above) else children(node)
    if above and not inside:
        yield above[:-1]
    for key, child in sorted(inside.items(), key=lambda item: isinstance(item[1], dict | list)):
        yield from main_fields(child, f"{above}{key}.")


def as_text(value: object) -> str:
    """The same text for the same value."""
    return json.dumps(value, sort_keys=True)


def changed_keys(old: object, new: object, above: Keys = ()) -> Iterator[Keys]:
    """The topmost places where `new` holds what `old` did not."""
    if type(old) is not type(new) or not isinstance(new, dict | list):
        yield from [above] if as_text(old) != as_text(new) else []
        return
    before = children(old)
    for key, child in children(new).items():
        yield from changed_keys(before[key], child, (*above, key)) if key in before else [(*above, key)]


def covers(credited: Sequence[Sequence[str]] | None, keys: Sequence[str]) -> bool:
    return credited is None or any(tuple(keys[: len(prefix)]) == tuple(prefix) for prefix in credited)


def covers_value(credited: Sequence[Sequence[str]] | None, keys: Keys, value: object) -> bool:
    """An object may be credited as a whole, or field by field."""
    return covers(credited, keys) or all(covers(credited, leaf) for leaf, _ in leaves(value, keys))


def overlaps(credited: Sequence[Sequence[str]] | None, keys: Keys) -> bool:
    return covers(credited, keys) or (bool(keys) and any(covers([keys], prefix) for prefix in credited or ()))
