"""Frontmatter as YAML reads it, with the place of each value, so that an edit changes that value and no other byte."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import yaml

from glass_cockpit.base.limits import NESTING
from glass_cockpit.sessions.frontmatter import BLOCK, Broken, read_fields


class Entry(NamedTuple):
    values: list[str]
    start: int
    end: int


def entries(text: str, lines_before: int = 0) -> dict[str, Entry]:
    try:
        return _entries(text)
    except yaml.MarkedYAMLError as error:
        mark: Any = error.problem_mark
        # An open quote or bracket shows only at the end, far from its cause.
        mark = error.context_mark if error.context_mark and mark.index >= len(text) else mark
        raise Broken(f"broken frontmatter: {error.problem}", lines_before + mark.line + 1, mark.column + 1) from None
    except yaml.reader.ReaderError as error:
        line = lines_before + text.encode()[: error.position].count(b"\n") + 1
        raise Broken("broken frontmatter: it holds a control character", line) from None


def _entries(text: str) -> dict[str, Entry]:
    """From the parser's events: building a tree recurses in C, and deep nesting would crash it."""
    parsed = yaml.parse(text, yaml.CBaseLoader)
    events = (event for event in parsed if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent))
    found: dict[str, Entry] = {}
    anchors: dict[str, list[str]] = {}
    if (first := next(events, None)) and not isinstance(first, yaml.MappingStartEvent):
        raise _problem("it is not lines of `key: value`", first)
    for event in events:
        if not isinstance(event, yaml.MappingEndEvent):
            if (key := "".join(_entry(event, events, anchors).values).lower()) in found:
                raise _problem(f"{key} is given twice", event)
            found[key] = _entry(next(events), events, anchors)
    return found


def _entry(first: Any, events: Iterator[Any], anchors: dict[str, list[str]]) -> Entry:
    values, depth, end, event = [], 0, first.end_mark.index, first
    while True:
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > NESTING:
            raise _problem(f"it is nested more than {NESTING} deep", event)
        if isinstance(event, yaml.ScalarEvent):
            values.append(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _problem(f"*{event.anchor} needs quotes", event)
            values += [] if depth else anchors[event.anchor]
        # The end of an indented block is empty, and lies past the comments that follow it.
        end = event.end_mark.index if event.end_mark.index > event.start_mark.index else end
        if not depth:
            anchors[first.anchor] = values
            return Entry(values, first.start_mark.index, end)
        event = next(events)


def _problem(cause: str, event: Any) -> Exception:
    return yaml.MarkedYAMLError(problem=cause, problem_mark=event.start_mark)


def with_fields(content: bytes, changes: Mapping[str, list[str]]) -> bytes:
    """Raises Broken for a file that cannot be read."""
    newline = "\r\n" if content.partition(b"\n")[0].endswith(b"\r") else "\n"
    if read_fields(content) is None:
        rest = content.removeprefix(BOM_UTF8)
        content = content[: len(content) - len(rest)] + f"---{newline}---{newline * 2}".encode() + rest
    block = BLOCK.match(content)
    assert block
    text = block[2].decode(errors="surrogateescape")
    for key, values in changes.items():
        text = _with_field(text, key, values, newline)
    edited = content[: block.start(2)] + text.encode(errors="surrogateescape") + content[block.end(2) :]
    if not changes.items() <= (read_fields(edited) or {}).items():
        raise Broken("its frontmatter is laid out in a way that cannot be edited safely")
    return edited


def _with_field(text: str, key: str, values: list[str], newline: str) -> str:
    spelled = [_spelled(value) for value in values]
    new = spelled[0] if len(spelled) == 1 else f"[{', '.join(spelled)}]"
    # Bytes that are not UTF-8 become one character each, so the places hold.
    if not (entry := entries(text.encode(errors="replace").decode()).get(key)):
        return f"{text}{text[: len(text) - len(text.lstrip(' '))]}{key}: {new}{newline}"
    if entry.values == values:
        return text
    is_itemised = text.startswith("- ", entry.start, entry.end)
    return _with_items(text, entry, values, newline) if is_itemised else with_value(text, entry, new)


def with_value(text: str, entry: Entry, spelled: str) -> str:
    old = text[entry.start : entry.end].rstrip()
    return text[: entry.start] + (spelled if old else f" {spelled}") + text[entry.start + len(old) :]


def _with_items(text: str, entry: Entry, values: list[str], newline: str) -> str:
    """A list with a line for each item stays one. Added items leave the others, and their comments, alone."""
    dash = f"{newline}{text[text.rfind(chr(10), 0, entry.start) + 1 : entry.start]}- "
    if values[: len(entry.values)] != entry.values:
        return f"{text[: entry.start]}- {dash.join(map(_spelled, values))}{text[entry.end :]}"
    end = len(text[: text.index("\n", entry.end - 1)].removesuffix("\r"))
    return text[:end] + "".join(dash + _spelled(value) for value in values[len(entry.values) :]) + text[end:]


def _spelled(value: str) -> str:
    """Quoted where another tool would take it for a number, a date or a truth value."""
    is_plain = re.fullmatch(r"\w[\w./-]*", value) and yaml.safe_dump(value, allow_unicode=True).startswith(value)
    return value if is_plain else json.dumps(value, ensure_ascii=False)
