"""Adding a value to JSON text, and taking it out, with comments and layout left as they are."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from glass_cockpit.setup.draft import Unsafe

Path = Sequence[str | int]

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")
_GAP = re.compile(r"[\s,:]*")
_LIST_OF_STRINGS = re.compile(r'\[\n\s*(?:"[^"]*",?\s+)+]')


class _Item(NamedTuple):
    """Where a member or an element lies. A member starts at its key."""

    key: str | int
    start: int
    value: int
    end: int


def loads(text: str) -> dict[str, Any]:
    try:
        found = json.loads(_plain(text).rstrip() or "{}", object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Unsafe(f"is not valid JSON (line {error.lineno}: {error.msg})") from None
    except RecursionError, ValueError:
        raise Unsafe("is nested too deep, or has a number that is too long") from None
    if not isinstance(found, dict):
        raise Unsafe("does not hold a JSON object")
    return found


def has_comments(text: str) -> bool:
    return _uncommented(text) != text


def has_trailing_commas(text: str) -> bool:
    return _plain(text) != _uncommented(text)


def dumps(value: object, unit: str = "  ") -> str:
    """With short lists on one line, as formatters write them."""
    return _LIST_OF_STRINGS.sub(lambda found: json.dumps(json.loads(found[0])), json.dumps(value, indent=unit))


def lookup(text: str, keys: Sequence[str]) -> Any:
    """None if it is absent."""
    value: Any = loads(text)
    for depth, key in enumerate(keys):
        if key not in value:
            return None
        value = value[key]
        if value is None or (depth < len(keys) - 1 and not isinstance(value, dict)):
            raise Unsafe(f'has something unexpected under "{key}"')
    return value


def insert(text: str, keys: Sequence[str], value: object) -> str:
    """Set a key that is absent, along with any above it."""
    if not _plain(text).strip():
        text += "\n{}\n" if text.strip() and not text.endswith("\n") else "{}\n"
    *parents, key = keys
    if lookup(text, parents) is None:
        return insert(text, parents, {key: value})
    return _add_last(text, parents, f"{json.dumps(key)}: ", value)


def append(text: str, keys: Sequence[str], value: object) -> str:
    if (found := lookup(text, keys)) is None:
        return insert(text, keys, [value])
    if not isinstance(found, list):
        raise Unsafe(f'has something unexpected under "{keys[-1]}"')
    return _add_last(text, keys, "", value)


def remove(text: str, path: Path) -> str:
    """Take a value out, along with each container that held nothing else, not even a comment."""
    plain = _plain(text)
    item = _find(plain, path)
    if not path:
        rest = text[: item.start] + text[item.end :].removeprefix("\n")
        return rest if rest.strip() else ""
    parent = _find(plain, path[:-1])
    around = text[parent.start : item.start] + text[item.end : parent.end]
    if len(_items(plain, parent)) == 1 and not has_comments(around):
        return remove(text, path[:-1])
    bare = _uncommented(text)
    before, after = len(bare[: item.start].rstrip()) - 1, len(bare) - len(bare[item.end :].lstrip())
    comma = next((place for place in (after, before) if bare[place] == ","), None)
    left, right = _without(text, 0, item.start, comma), _without(text, item.end, len(text), comma)
    # What follows on the item's line must not move up into a comment.
    joins_up = "\n" not in left[len(left.rstrip()) :] or re.match(r"[ \t]*\r?\n", right)
    return (left.rstrip() if joins_up else left) + right


def _add_last(text: str, path: Path, prefix: str, value: object) -> str:
    plain = _plain(text)
    parent = _find(plain, path)
    items, spot = _items(plain, parent), len(text[: parent.end - 1].rstrip())
    if "\n" in text[parent.value : parent.end] or not items:
        unit = found[1] if (found := re.search(r'^([ \t]+)"', plain, re.MULTILINE)) else "  "
        outer = _indent_at(text, parent.start)
        on_own_line = items and "\n" in text[parent.value : items[-1].start]
        inner = _indent_at(text, items[-1].start) if on_own_line else outer + unit
        added = f"\n{prefix}{dumps(value, unit)}".replace("\n", f"\n{inner}")
        closing = "" if items or "\n" in text[spot : parent.end] else f"\n{outer}"
    else:
        added, closing = f" {prefix}{json.dumps(value)}", ""
    if not items:
        return text[:spot] + added + closing + text[spot:]
    last = items[-1].end
    if "," in _uncommented(text)[last : parent.end]:
        return f"{text[:spot]}{added},{text[spot:]}"
    return f"{text[:last]},{text[last:spot]}{added}{text[spot:]}"


def _find(plain: str, path: Path) -> _Item:
    start = len(plain) - len(plain.lstrip())
    item = _Item("", start, start, len(plain.rstrip()))
    for key in path:
        item = next(child for child in _items(plain, item) if child.key == key)
    return item


def _items(plain: str, parent: _Item) -> list[_Item]:
    decode, items = json.JSONDecoder().raw_decode, list[_Item]()
    end = parent.value + 1
    while (start := _past_gap(plain, end)) < parent.end - 1:
        key, after_key = decode(plain, start) if plain[parent.value] == "{" else (len(items), start)
        value = _past_gap(plain, after_key)
        end = decode(plain, value)[1]
        items.append(_Item(key, start, value, end))
    return items


def _past_gap(plain: str, place: int) -> int:
    gap = _GAP.match(plain, place)
    return gap.end() if gap else place


def _indent_at(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip())]


def _without(text: str, start: int, end: int, comma: int | None) -> str:
    return text[start:comma] + text[comma + 1 : end] if comma is not None and start <= comma < end else text[start:end]


def _uncommented(text: str) -> str:
    return _COMMENT.sub(_blanked, text)


def _plain(text: str) -> str:
    """Strict JSON in which everything keeps its place."""
    return _TRAILING_COMMA.sub(_blanked, _uncommented(text))


def _blanked(found: re.Match[str]) -> str:
    return found[1] or re.sub(r"[^\n]", " ", found[0])


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [key for key, times in Counter(key for key, _ in members).items() if times > 1]:
        raise Unsafe(f'has the key "{repeated[0]}" twice')
    return dict(members)
