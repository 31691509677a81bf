"""The fleet's YAML files as people type them. Every scalar stays text, and every mapping knows its lines."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import yaml

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.findings import Finding
from glass_cockpit.base.limits import CONFIG_BYTES, NESTING
from glass_cockpit.base.text import shorten

_NULLS = ("", "~", "null", "Null", "NULL")
# Causes that an editor does not show.
_UNSEEN = {rb"^ *\t": "it is indented with a tab; use spaces", b":\xc2\xa0": "a no-break space follows the colon"}
_TRUTHS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(("false", "no", "n", "off", "0"), False)


class Unreadable(Exception):
    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.cause, self.line = cause, line

    def finding(self, path: str) -> Finding:
        message = f"{path}, line {self.line}: {self.cause}"
        return Finding("record-unreadable", "fail", message, "Correct it in a text editor.", path, self.line)


def refusal_for(fault: Finding) -> Refused:
    """For a command that would build on a file that cannot be read."""
    return Refused(fault.rule, f"{fault.message}. Nothing was changed.", fault.fix or "")


class Fields(dict[str, Any]):
    """A mapping. Asking for a key in a shape that it does not have raises Unreadable, with its line."""

    def __init__(self, line: int = 1) -> None:
        self.line = line
        self.lines: dict[str, int] = {}

    def wrong(self, key: str, cause: str) -> Unreadable:
        return Unreadable(f"{key} {cause}", self.lines.get(key, self.line))

    def text(self, key: str, required: bool = False) -> str:
        if not isinstance(value := self.get(key) or "", str):
            raise self.wrong(key, "must be text; put quotes round it")
        if required and not value.strip():
            raise self.wrong(key, "is missing")
        return value.strip()

    def choice(self, key: str, choices: Sequence[str], default: str) -> str:
        if (value := self.text(key).lower() or default) not in choices:
            raise self.wrong(key, f"is {shorten(value, 40)!r}, and must be one of: {', '.join(choices)}")
        return value

    def flag(self, key: str, default: bool) -> bool:
        if (value := self.text(key).lower()) and value not in _TRUTHS:
            raise self.wrong(key, "must be true or false")
        return _TRUTHS.get(value, default)

    def number(self, key: str, default: float) -> float:
        try:
            if 0 <= (value := float(self.text(key) or default)) < float("inf"):
                return value
        except ValueError:
            pass
        raise self.wrong(key, "must be a number, 0 or more")

    def listed(self, key: str) -> list[Any]:
        """One item may stand in place of a list."""
        value = self.get(key)
        return list(filter(None, value if isinstance(value, list) else [value]))

    def texts(self, key: str) -> list[str]:
        items = value.split(",") if isinstance(value := self.get(key), str) else self.listed(key)
        if not all(isinstance(item, str) for item in items):
            raise self.wrong(key, "must be a list of words")
        return [item.strip() for item in items if item.strip()]

    def part(self, key: str, main: str = "") -> Fields:
        return self._as_fields(key, self.get(key) or Fields(self.line), main)

    def each[T](self, key: str, main: str, read: Callable[[Fields], T], faults: list[Unreadable]) -> list[T]:
        """A list's entries. A broken one spoils only itself. Plain text in place of one gives its `main` key."""
        found = []
        for item in self.listed(key):
            try:
                found.append(read(self._as_fields(key, item, main)))
            except Unreadable as fault:
                faults.append(fault)
        return found

    def _as_fields(self, key: str, value: object, main: str) -> Fields:
        if isinstance(value, Fields):
            return value
        if not (main and isinstance(value, str)):
            raise self.wrong(key, "must hold lines of `key: value`")
        fields = Fields(self.lines[key])
        fields[main] = value
        return fields


def read_fields(path: str) -> Fields:
    """Empty if there is no such file."""
    try:
        return parse_fields(read_bytes(path, CONFIG_BYTES + 1))
    except FileNotFoundError, NotADirectoryError:
        return Fields()
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None


def parse_fields(content: bytes) -> Fields:
    if len(content) > CONFIG_BYTES:
        raise Unreadable("it is larger than 4 MB")
    try:
        parsed = yaml.parse(content, yaml.CBaseLoader)
        events = (event for event in parsed if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent))
        documents = [(_node(event, events, {}, 0), _line(event)) for event in events]
    except yaml.MarkedYAMLError as error:
        raise _explained(error, content.rstrip().split(b"\n")) from None
    except yaml.reader.ReaderError as error:
        cause = "it is not saved as UTF-8, or holds a control character"
        raise Unreadable(cause, content[: error.position].count(b"\n") + 1) from None
    (first, line), *others = [pair for pair in documents if pair[0] is not None] or [(Fields(), 1)]
    if others or not isinstance(first, Fields):
        raise Unreadable("it must be one set of `key: value` lines", others[0][1] if others else line)
    return first


def _explained(error: Any, lines: list[bytes]) -> Unreadable:
    # An open quote or bracket shows only later, far from its cause.
    is_open = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
    place = min((error.context_mark if is_open else error.problem_mark).line, len(lines) - 1)
    for near in (place, max(0, place - 1)):
        if unseen := next((cause for sign, cause in _UNSEEN.items() if re.search(sign, lines[near])), ""):
            return Unreadable(unseen, near + 1)
    return Unreadable(" ".join(filter(None, [error.problem, error.context])), place + 1)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _node(event: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """From the parser's events: its own tree builder recurses in C, and deep nesting would crash it."""
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise Unreadable(f"*{event.anchor} needs quotes", _line(event))
        return anchors[event.anchor]
    if depth > NESTING:
        raise Unreadable(f"it is nested more than {NESTING} deep", _line(event))
    node: Any = None
    if isinstance(event, yaml.ScalarEvent):
        node = None if event.value in _NULLS and not event.style else event.value
    else:
        inside = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            inside.append((_node(inner, events, anchors, depth + 1), _line(inner)))
        node = [item for item, _ in inside] if isinstance(event, yaml.SequenceStartEvent) else _mapping(event, inside)
    anchors[event.anchor] = node
    return node


def _mapping(start: Any, inside: list[tuple[Any, int]]) -> Fields:
    fields = Fields(_line(start))
    for (spelled, line), (value, _) in zip(inside[::2], inside[1::2], strict=True):
        # `ssh-alias`, as the option is spelled, must not turn a far host into this machine.
        key = re.sub(r"[ -]", "_", spelled.strip().lower()) if isinstance(spelled, str) else f"? {line}"
        if key in fields:
            raise Unreadable(f"{key} is given twice", line)
        fields[key], fields.lines[key] = value, line
    for merged in fields.listed("<<"):
        for key in merged.keys() - fields.keys() if isinstance(merged, Fields) else ():
            fields[key], fields.lines[key] = merged[key], merged.lines[key]
    return fields
