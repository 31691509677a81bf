"""Wiring that lies between two marker comments, in a file that is otherwise a person's."""

import re
import textwrap
import tomllib
import zlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from glass_cockpit.setup.draft import Unsafe
from glass_cockpit.setup.entries import SERVER, require_our_server
from glass_cockpit.setup.piece import Piece

_CODEX_READS_BYTES = 32 * 1024


@dataclass(frozen=True)
class Block(Piece):
    """The end marker has a checksum, which tells an older release's block from one that a person edited."""

    body: str
    label: str = ""
    comment: ClassVar[str] = "# {}"
    is_prose: ClassVar[bool] = False

    def add(self, text: str) -> str:
        if not (found := self._find(text)):
            return self._place(text)
        if _checksum(found["body"]) == _checksum(self.body):
            return text
        if _checksum(found["body"]) != found["sum"]:
            if not self._has_every_line(found["body"]):
                raise Unsafe("was edited between Cockpit's markers")
            return text
        return text[: found.start()] + textwrap.indent(self.snippet(), found["indent"]) + text[found.end() :]

    def remove(self, text: str) -> str:
        while found := self._find(text):
            text = self._close_gap(text[: found.start()], self._added_lines(found) + text[found.end() :])
        return text

    def by_hand(self) -> str:
        return self.snippet()

    def snippet(self) -> str:
        end = self.comment.format(f"cockpit:end {_checksum(self.body)}")
        return f"{self._begin}\n{self.body}{end}\n"

    def is_in(self, text: str) -> bool:
        return self._begin in map(str.strip, text.split("\n"))

    @property
    def _begin(self) -> str:
        return self.comment.format(f"cockpit:begin {self.label}".strip())

    def _place(self, text: str) -> str:
        gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
        return text + gap + self.snippet()

    def _close_gap(self, before: str, after: str) -> str:
        return re.sub(r"(?<=\n)\r?\n\Z", "", before) + after if before else after.removeprefix("\n")

    def _find(self, text: str) -> re.Match[str] | None:
        opening, closing = map(re.escape, self.comment.split("{}"))
        begin = rf"^(?P<indent>[ \t]*){re.escape(self._begin)}[ \t\r]*\n"
        end = rf"^[ \t]*{opening}cockpit:end ?(?P<sum>\w*){closing}[ \t\r]*(\n|\Z)"
        found = re.search(rf"{begin}(?P<body>(?:(?!.*cockpit:begin).*\n)*?){end}", text, re.MULTILINE)
        if not found and self.is_in(text):
            raise Unsafe("has Cockpit's first marker without its last")
        return found

    def _added_lines(self, found: re.Match[str]) -> str:
        if _checksum(found["body"]) == found["sum"]:
            return ""
        if not (self.is_prose or self._has_every_line(found["body"])):
            raise Unsafe("was edited between Cockpit's markers")
        ours, added = [line.strip() for line in self.body.splitlines()], ""
        for line in found["body"].splitlines(keepends=True):
            if line.strip() in ours:
                ours.remove(line.strip())
            else:
                added += line
        return added

    def _has_every_line(self, body: str) -> bool:
        return {*map(str.strip, self.body.splitlines())} <= {"", *map(str.strip, body.splitlines())}


@dataclass(frozen=True)
class Passage(Block):
    """In Markdown."""

    comment = "<!-- {} -->"
    is_prose = True


@dataclass(frozen=True)
class Instructions(Passage):
    """At the end, unless Codex stops reading before that."""

    def _place(self, text: str) -> str:
        is_cut = len(text.encode(errors="surrogateescape")) > _CODEX_READS_BYTES
        return f"{self.snippet()}\n{text}" if is_cut else super()._place(text)


@dataclass(frozen=True)
class Import(Passage):
    """Has a client's own instructions file read another."""

    def add(self, text: str) -> str:
        is_imported = re.search(r"(?<!\S)@(\./)?AGENTS\.md\b", text)
        return text if is_imported else super().add(text)


@dataclass(frozen=True)
class Page(Passage):
    """A skill or a command: a whole file, unless a person has one of that name."""

    frontmatter: str = ""

    def by_hand(self) -> str:
        return self.add("")

    def flaw(self, text: str) -> str:
        return "" if self.is_in(text) else "is a file of your own, so Cockpit's is not there"

    def remove(self, text: str) -> str:
        rest = super().remove(text)
        return "" if rest != text and rest.split() == self.frontmatter.split() else rest

    def _place(self, text: str) -> str:
        return text if text.strip() else super()._place(self.frontmatter)


@dataclass(frozen=True)
class TomlServer(Block):
    """Each edit is parsed again: a table's keys run on past any comment."""

    def add(self, text: str) -> str:
        settings, server = _settings_and_server(text)
        if server is not None and not self.is_in(text):
            require_our_server(server)
            return text
        if server is not None and not self._has_every_line(text):
            return text
        return _verified(super().add(text), settings)

    def remove(self, text: str) -> str:
        if not self.is_in(text):
            return text
        rest = _verified(super().remove(text), _settings_and_server(text)[0])
        if _settings_and_server(rest)[1] is not None:
            raise Unsafe(f'has a "{SERVER}" server with settings of your own')
        return rest


def _verified(text: str, settings: dict[str, Any]) -> str:
    with suppress(Unsafe):
        if _settings_and_server(text)[0] == settings:
            return text
    raise Unsafe("has settings of your own that the edit would change")


def _settings_and_server(text: str) -> tuple[dict[str, Any], object]:
    try:
        settings = tomllib.loads(text, parse_float=str)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Unsafe(f"is not valid TOML ({error})") from None
    if not isinstance(servers := settings.setdefault("mcp_servers", {}), dict):
        raise Unsafe("has something unexpected under mcp_servers")
    return settings, servers.pop(SERVER, None)


def _checksum(body: str) -> str:
    """Blind to white space, which formatters and line ends change."""
    return f"{zlib.crc32(''.join(body.split()).encode(errors='surrogateescape')):08x}"
