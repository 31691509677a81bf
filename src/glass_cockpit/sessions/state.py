"""`state.json`: what it says, and what is wrong with its form."""

import json
import time
from collections.abc import Callable, Mapping
from typing import Any, NoReturn
lazy from binascii import crc32

from glass_cockpit.base.limits import STATE_BYTES
from glass_cockpit.sessions.frontmatter import Broken
from glass_cockpit.sessions.names import PENDING, clean_path, composed, is_outside, stem
lazy from glass_cockpit.sessions.json_text import members, repeated_key, with_members

Changes = dict[str, object]
_Kind = tuple[str, Callable[[Any], object]]


def _is_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_folder(value: object) -> bool:
    return isinstance(value, str) and not is_outside(clean_path(value))


_TEXT: _Kind = ("text", lambda value: isinstance(value, str))
_TEXT_OR_NULL: _Kind = ("text or null", lambda value: isinstance(value, str | None))
_NAMES: _Kind = ("a list of names in quotes", _is_names)
_FOLDER: _Kind = ("a folder inside the project", _is_folder)
# No rule reads the date, so any spelling of one will do.
_DATE: _Kind = ("a date", lambda value: isinstance(value, str) and any(map(str.isdigit, value)))

# Each key's kind, and an example.
_REQUIRED = {
    "updated_at": (_DATE, '"2030-01-31"'),
    "current_phase": (_TEXT_OR_NULL, '"the-phase-last-shipped"'),
    "next_phase": (_TEXT_OR_NULL, "null"),
    "next_prompt": (_TEXT_OR_NULL, "null"),
    "last_session_id": (_TEXT, '"pending"'),
    "last_commit": (_TEXT, '"pending"'),
    "phases_shipped": (_NAMES, "[]"),
}
_OPTIONAL = {
    "phases_queued": (_NAMES, "[]"),
    "phases_backlog": (_NAMES, "[]"),
    "migrations_applied": (_NAMES, "[]"),
    "migrations_dir": (_TEXT, '"migrations"'),
    "sessions_dir": (_FOLDER, '"docs/plan/sessions"'),
    "logs_dir": (_FOLDER, '"session-logs"'),
    "last_commit_seal": (_TEXT, '""'),
}


class State:
    """A key that is wrong reads as absent, and is listed in `unusable`."""

    def __init__(self, content: bytes) -> None:
        self.problems: list[tuple[Broken, str]] = []
        """Each with its fix."""
        self.unusable: set[str] = set()
        self._text = content.decode(errors="replace")
        self.values = values = self._checked(content)
        self.current_phase: str | None = values.get("current_phase")
        self.next_phase: str | None = values.get("next_phase")
        self.next_prompt: str | None = values.get("next_prompt")
        self.last_session_id = stem(values.get("last_session_id", PENDING))
        self.last_commit: str = values.get("last_commit", PENDING).strip().lower()
        self.shipped: list[str] = values.get("phases_shipped", [])
        self.queued: list[str] = values.get("phases_queued", [])
        self.backlog: list[str] = values.get("phases_backlog", [])
        self.sessions_dir = clean_path(values.get("sessions_dir") or "docs/plan/sessions")
        self.logs_dir = clean_path(values.get("logs_dir") or "session-logs")

    @property
    def is_parked(self) -> bool:
        return self.next_phase is None and self.next_prompt is None

    @property
    def has_session(self) -> bool:
        return self.last_session_id.lower() != PENDING

    @property
    def is_sealed(self) -> bool:
        return self.values.get("last_commit_seal") == seal(self.last_commit, self.last_session_id)

    def line(self, key: str) -> int | None:
        return next((self._place(member.key_start)[0] for member in members(self._text) if member.key == key), None)

    def edited(self, changes: Mapping[str, object]) -> bytes:
        return with_members(self._text, changes).encode(errors="backslashreplace")

    def _checked(self, content: bytes) -> dict[str, Any]:
        try:
            values = self._parsed(content)
        except Broken as broken:
            self.problems.append((broken, "Correct it there, or take the last good version from git."))
            self.unusable = {*_REQUIRED, *_OPTIONAL}
            return {}
        for key, ((kind, fits), example) in (_REQUIRED | _OPTIONAL).items():
            if key in _REQUIRED and key not in values:
                self.problems.append((Broken(f"{key} is missing"), f'Add it, as in "{key}": {example}'))
                self.unusable.add(key)
            elif (key in _REQUIRED or values.get(key) is not None) and not fits(values[key]):
                wrong = Broken(f"{key} must be {kind}", self.line(key))
                self.problems.append((wrong, f'Correct it, as in "{key}": {example}'))
                self.unusable.add(key)
        return {key: value for key, value in values.items() if key not in self.unusable and value is not None}

    def _parsed(self, content: bytes) -> dict[str, Any]:
        if len(content) > STATE_BYTES:
            raise Broken("it is larger than 32 MB")
        try:
            values = json.loads(
                content.decode("utf-8-sig"), object_pairs_hook=self._object, parse_constant=self._refuse
            )
        except UnicodeDecodeError:
            raise Broken("it is not saved as UTF-8", *self._place(self._text.index("\ufffd"))) from None
        except json.JSONDecodeError as error:
            is_conflict = error.doc.startswith("<<<<<<<", error.pos)
            cause = "a merge left its conflict markers" if is_conflict else f"it is not JSON: {error.msg}"
            raise Broken(cause, error.lineno, error.colno) from None
        except RecursionError, ValueError:
            raise Broken("a value is too deeply nested or too long") from None
        if not isinstance(values, dict):
            raise Broken("it must be one JSON object", 1, 1)
        if self.unusable:
            self._note_repeat()
        return values

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(values := dict(pairs)) < len(pairs):
            seen: set[str] = set()
            for key, _ in pairs:
                (self.unusable if key in seen else seen).add(key)
        return values

    def _refuse(self, constant: str) -> NoReturn:
        raise Broken(f"it is not JSON: {constant} is no value", *self._place(self._text.index(constant)))

    def _note_repeat(self) -> None:
        if member := repeated_key(self._text):
            broken = Broken(f"{member.key} is given twice", *self._place(member.key_start))
            self.problems.append((broken, "Delete the one that is wrong."))

    def _place(self, index: int) -> tuple[int, int]:
        return self._text.count("\n", 0, index) + 1, index - self._text.rfind("\n", 0, index)


def seal(commit: str, session: str) -> str:
    """Shows that `close` wrote this pair. It guards against slips, not forgery, so a checksum will do."""
    return f"{crc32(composed(f'{commit} {session}').encode(errors='replace')):08x}"


def today() -> str:
    return time.strftime("%Y-%m-%d")


def at_commit(commit: str, session: str) -> Changes:
    return {"last_commit": commit or PENDING, "last_commit_seal": seal(commit or PENDING, session)}
