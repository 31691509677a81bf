"""Wiring that is an entry in a client's JSON: the MCP server, and the hooks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from glass_cockpit.setup import jsonc
from glass_cockpit.setup.draft import Unsafe
from glass_cockpit.setup.piece import Piece

SERVER = "cockpit"


@dataclass(frozen=True, kw_only=True)
class _Entry(Piece):
    takes_comments: bool = False
    takes_trailing_commas: bool = False

    def flaw(self, text: str) -> str:
        if not self.takes_comments and jsonc.has_comments(text):
            return "has comments, which its client does not accept"
        if not self.takes_trailing_commas and jsonc.has_trailing_commas(text):
            return "has a trailing comma, which its client does not accept"
        return ""


@dataclass(frozen=True)
class Server(_Entry):
    key: str
    value: Mapping[str, object]

    def add(self, text: str) -> str:
        if (found := jsonc.lookup(text, [self.key, SERVER])) is None:
            return jsonc.insert(text, [self.key, SERVER], self.value)
        require_our_server(found)
        return text

    def remove(self, text: str) -> str:
        if SERVER not in text or (found := jsonc.lookup(text, [self.key, SERVER])) is None:
            return text
        if found != self.value and _starts_ours(found):
            raise Unsafe(f'has a "{SERVER}" server with settings of your own')
        return jsonc.remove(text, [self.key, SERVER]) if found == self.value else text


@dataclass(frozen=True)
class Hooks(_Entry):
    events: Mapping[str, Mapping[str, Any]]
    """The client's name for each event, and the hook."""
    is_grouped: bool = False
    """Whether an event lists groups, each with "hooks" of its own."""
    version: int | None = None

    def add(self, text: str) -> str:
        if self.version and jsonc.lookup(text, ["version"]) is None:
            text = jsonc.insert(text, ["version"], self.version)
        for event, hook in self.events.items():
            if not any(_verb(command) == _verb(hook["command"]) for command, _ in _commands(text, event)):
                text = jsonc.append(text, ["hooks", event], {"hooks": [hook]} if self.is_grouped else hook)
        return text

    def remove(self, text: str) -> str:
        rest = text
        for event, hook in self.events.items() if SERVER in text else ():
            while path := next((path for command, path in _commands(rest, event) if command == hook["command"]), None):
                rest = jsonc.remove(rest, path)
        is_hollow = rest != text and jsonc.loads(rest) == {"version": self.version}
        return jsonc.remove(rest, ["version"]) if is_hollow else rest

    def flaw(self, text: str) -> str:
        return "sets disableAllHooks" if jsonc.loads(text).get("disableAllHooks") is True else super().flaw(text)


def require_our_server(entry: object) -> None:
    """A person may have wired Cockpit their own way. The name may also be taken."""
    if not _starts_ours(entry):
        raise Unsafe(f'already has another server called "{SERVER}"')


def _starts_ours(entry: object) -> bool:
    started = str([entry.get("command"), entry.get("args")]) if isinstance(entry, dict) else ""
    return bool(re.search(r"cockpit[^\w-].*\bmcp\b", started))


def _commands(text: str, event: str) -> Iterator[tuple[str, jsonc.Path]]:
    """Each command of an event, and what goes if it is removed: its group too, when it is alone there."""
    listed = jsonc.lookup(text, ["hooks", event])
    for place, item in enumerate(listed if isinstance(listed, list) else []):
        is_group = isinstance(item, dict) and isinstance(item.get("hooks"), list)
        hooks = item["hooks"] if is_group else [item]
        for inner, hook in enumerate(hooks):
            if isinstance(hook, dict):
                yield str(hook.get("command")), ("hooks", event, place, *(("hooks", inner) if hooks[1:] else ()))


def _verb(command: str) -> list[str]:
    return re.findall(r"cockpit\W* hook ([\w-]+)", command)[:1]
