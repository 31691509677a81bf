"""What the hooks remember of an agent's session: what was unreported when it began, and how often it was stopped."""

import os
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.base.hashing import NotHashedYet, short_digest
from glass_cockpit.changes.lines import is_same_edit
from glass_cockpit.log.store import session_id
from glass_cockpit.project.view import Project

MOST_BLOCKS = 3
_MOST_COMPARED = 100
# Changes that never hold still, such as a server's log, would otherwise earn new blocks for ever.
_MOST_BLOCKS_IN_A_ROW = 6


class _Memory(Struct):
    inherited: dict[str, list[str]] = {}
    inherited_lines: dict[str, str] = {}
    blocks: dict[str, int] = {}
    in_a_row: int = 0
    last_call: str = ""


class Turns:
    def __init__(self, project: Project) -> None:
        self._project, self._folder = project, f"{project.checkout.local}/turns"
        self._prefix = f"{short_digest(project.actor.name)}-"
        self._path = f"{self._folder}/{self._prefix}{session_id(project.actor)}"
        self._memory, self.is_new = self._read(self._path), not os.path.exists(self._path)

    def _read(self, path: str) -> _Memory:
        with suppress(OSError, ValueError):
            return msgspec.json.decode(read_bytes(path), type=_Memory)
        return _Memory()

    def begin(self, unreported: Sequence[str]) -> None:
        with self._project.hasher.hurrying(True):
            self._memory = _Memory({path: self._marks(path) for path in unreported}, self._lines(unreported))
        self._save()

    def continue_from(self, session: str) -> None:
        self._memory = self._read(f"{self._folder}/{self._prefix}{session}")
        self._save()

    def previous_session(self) -> str:
        """The one of this agent that a hook saw last."""
        with suppress(FileNotFoundError):
            own = [entry for entry in os.scandir(self._folder) if entry.name.startswith(self._prefix)]
            last = max(own, key=lambda entry: entry.stat().st_mtime_ns, default=None)
            return last.name.removeprefix(self._prefix) if last else ""
        return ""

    def own(self, unreported: Sequence[str]) -> dict[str, str]:
        """Those that do not predate the session, each with its version."""
        with self._project.hasher.hurrying(True):
            marks = {path: self._marks(path) for path in unreported}
            inherited, lines = self._memory.inherited, self._memory.inherited_lines
            own = {path: now[-1] for path, now in marks.items() if not {*now} & {*inherited.get(path, ())}}
            edits = self._lines([path for path in own if path in lines])
        return {path: now for path, now in own.items() if not is_same_edit(edits.get(path, ""), lines.get(path, ""))}

    def _lines(self, paths: Sequence[str]) -> dict[str, str]:
        with suppress(NotHashedYet):
            if paths and (work := self._project.work):
                return {edit.path: edit.lines for edit in work.edits(paths[:_MOST_COMPARED]) if edit.lines}
        return {}

    def may_block(self, cause: object, call: str) -> bool:
        """Counts the block. `call` names a turn's end for a client that runs the hook twice for it."""
        memory, key = self._memory, short_digest(repr(cause))
        if call and call == memory.last_call:
            return memory.in_a_row > 0
        blocks = bool(cause) and memory.blocks.get(key, 0) < MOST_BLOCKS and memory.in_a_row < _MOST_BLOCKS_IN_A_ROW
        if blocks:
            memory.blocks = dict([*memory.blocks.items()][-50:]) | {key: memory.blocks.get(key, 0) + 1}
        memory.in_a_row, memory.last_call = memory.in_a_row + 1 if blocks else 0, call
        self._save()
        return blocks

    def _marks(self, path: str) -> list[str]:
        """When it was saved, and unless that would take long, a hash of it."""
        found, work = self._project.ledger.disk.file(path), self._project.work
        marks = [f"{found.st_size} {found.st_mtime_ns}"] if found else []
        with suppress(NotHashedYet):
            marks += [work.content(path)] if work else []
        return marks

    def _save(self) -> None:
        write_atomically(self._path, msgspec.json.encode(self._memory), durable=False)
