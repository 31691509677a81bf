"""The members of a JSON object where they stand in its text, so that an edit leaves the others as they were saved."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Member(NamedTuple):
    key: str
    key_start: int
    start: int
    end: int


def members(text: str, place: int = 0) -> Iterator[Member]:
    """Of the first object after `place`, in text that is valid JSON."""
    decode, gap = json.JSONDecoder().raw_decode, re.compile(r"[^\s:,]")
    place = text.index("{", place) + 1
    while (found := gap.search(text, place)) and found[0] == '"':
        key, place = decode(text, found.start())
        value = gap.search(text, place)
        assert value
        place = decode(text, value.start())[1]
        yield Member(key, found.start(), value.start(), place)


def repeated_key(text: str) -> Member | None:
    """In any object, however deep."""
    for token in re.finditer(r'"(?:[^"\\]|\\.)*+"|{', text):
        seen = set()
        for member in members(text, token.start()) if token[0] == "{" else ():
            if member.key in seen:
                return member
            seen.add(member.key)
    return None


def with_members(text: str, changes: Mapping[str, object]) -> str:
    """A new key goes last. The object must have a member already."""
    for key, value in changes.items():
        present = list(members(text))
        last = present[-1]
        indent = text[len(text[: last.key_start].rstrip()) : last.key_start]
        if old := next((member for member in present if member.key == key), None):
            if json.loads(was := text[old.start : old.end]) != value:
                text = text[: old.start] + _spelled(value, was, indent) + text[old.end :]
        else:
            text = f'{text[: last.end]},{indent}"{key}": {_spelled(value, "", indent)}{text[last.end :]}'
    return text


def _spelled(value: object, was: str, indent: str) -> str:
    """A list that was on one line stays there. Otherwise each item gets a line, which merges best."""
    if not (isinstance(value, list) and value and "\n" in indent) or (was[1:-1].strip() and "\n" not in was):
        return json.dumps(value, ensure_ascii=False)
    lead = was[1 : len(was) - len(was[1:].lstrip())] if '"' in was else indent + indent.lstrip("\r\n")
    return f"[{','.join(lead + json.dumps(item, ensure_ascii=False) for item in value)}{indent}]"
