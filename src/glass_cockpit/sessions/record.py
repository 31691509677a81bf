"""The session files of one tree. Each is read only when something asks for it."""

import os
from functools import cache, cached_property
from typing import NamedTuple

from glass_cockpit.base.checkout import STATE_FILES, Checkout
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.limits import STATE_BYTES
from glass_cockpit.sessions.frontmatter import Broken, Fields, conflict_line, read_fields
from glass_cockpit.sessions.names import clean_path, is_absent, is_outside, phase_key, session_order, stem
from glass_cockpit.sessions.state import State
from glass_cockpit.sessions.tree import DiskTree, Tree

OPEN = ("queued", "in-progress")
STATUSES = (*OPEN, "shipped", "archived")


class Prompt(NamedTuple):
    path: str
    status: str
    fields: Fields | None
    broken: Broken | None = None

    @property
    def name(self) -> str:
        return stem(self.path)

    def values(self, key: str) -> list[str]:
        return given(self.fields, key)


def given(fields: Fields | None, key: str) -> list[str]:
    """A field's values, without placeholders."""
    return [value for value in map(str.strip, fields.get(key, ()) if fields else ()) if not is_absent(value)]


def split_commas(values: list[str]) -> list[str]:
    return [part for value in values for part in map(str.strip, value.split(",")) if not is_absent(part)]


def _prompt(path: str, content: bytes | OSError) -> Prompt:
    line = conflict_line(content) if isinstance(content, bytes) else None
    conflict = Broken("a merge left its conflict markers", line, 1) if line else None
    try:
        fields = read_fields(content)
    except Broken as broken:
        return Prompt(path, "", None, conflict or broken)
    status = " ".join(fields.get("status", ())) if fields else ""
    if status not in STATUSES:
        status = "-".join(" ".join(given(fields, "status")).lower().replace("_", " ").split())
    return Prompt(path, status, fields, conflict)


class Record:
    def __init__(self, tree: Tree, state_path: str) -> None:
        self.tree, self.state_path = tree, state_path
        self.home = os.path.dirname(state_path)
        self.key = cache(phase_key)

    @cached_property
    def state(self) -> State:
        return State(self.tree.read(self.state_path, STATE_BYTES))

    @cached_property
    def prompts(self) -> dict[str, Prompt]:
        """By path. The next prompt is one of them, wherever it lies."""
        paths = self._pages(self.state.sessions_dir)
        prompts = dict(zip(paths, map(_prompt, paths, self.tree.read_each(paths), strict=True), strict=True))
        return prompts | ({self.next_prompt.path: self.next_prompt} if self.next_prompt else {})

    @cached_property
    def open_prompts(self) -> list[Prompt]:
        return [prompt for prompt in self.prompts.values() if prompt.status in OPEN]

    @cached_property
    def next_prompt(self) -> Prompt | None:
        path = self.file(self.state.next_prompt or "")
        if not path or self.tree.leads_outside(path):
            return None
        return _prompt(path, next(self.tree.read_each([path])))

    @cached_property
    def logs(self) -> dict[str, str]:
        """Each log's path, by its session id."""
        return {path[path.rfind("/") + 1 : -3]: path for path in self._pages(self.state.logs_dir)}

    @cached_property
    def log_phases(self) -> dict[str, list[str] | Broken]:
        """The phases that each log names, by its path."""
        paths = list(self.logs.values())
        return dict(zip(paths, map(_phases, self.tree.read_each(paths)), strict=True))

    @cached_property
    def new_logs(self) -> list[str]:
        """The ids of the sessions since the last that the state records, oldest first."""
        last = session_order(self.state.last_session_id)
        newer = [log for log in self.logs if not self.state.has_session or session_order(log) > last]
        return sorted(newer, key=session_order)

    @property
    def is_half_closed(self) -> bool:
        """The next prompt was shipped by a session that the state does not record yet."""
        if not (self.next_prompt and self.next_prompt.status == "shipped" and self.new_logs):
            return False
        linked = set(map(stem, self.linked_logs(self.next_prompt)))
        return not linked or not linked.isdisjoint(self.new_logs)

    @property
    def left_open(self) -> Prompt | None:
        """The prompt of the phase that `close` shipped, if that edit was lost, as when only the state is committed."""
        phase = self.state.current_phase
        if not (phase and self.state.is_sealed and self.among(phase, self.state.shipped)):
            return None
        prompts = (prompt for prompt in self.open_prompts if prompt != self.next_prompt)
        return next((prompt for prompt in prompts if self.key(prompt.name) == self.key(phase)), None)

    def file(self, written: str) -> str | None:
        """The file that a path in the state or in frontmatter means."""
        path = clean_path(written)
        return None if is_outside(path) else self.tree.find(path)

    def log_file(self, written: str) -> str | None:
        """From a path, or from a session id."""
        if self.logs.get(stem(written)) == written:
            return written
        is_id = "/" not in clean_path(written)
        return self.file(written) or (self.file(f"{self.state.logs_dir}/{stem(written)}.md") if is_id else None)

    def linked_logs(self, prompt: Prompt) -> list[str]:
        """As written. A comma parts two, unless it is in a file's name."""
        values = prompt.values("session_log")
        if "," not in "".join(values):
            return values
        return [part for value in values for part in ([value] if self.log_file(value) else split_commas([value]))]

    def prompt_for(self, name: str) -> Prompt | None:
        """By a path, a file's name or a phase. Of several that match, an open one."""
        if (path := self.file(name)) in self.prompts:
            return self.prompts[path]
        return self._by_key.get(self.key(name)) or self._by_key.get(self.key(stem(name)))

    def among(self, phase: str, phases: list[str]) -> str | None:
        """The one of these that is the same phase."""
        key = self.key(phase)
        return next((other for other in phases if self.key(other) == key), None)

    def without(self, phases: list[str], gone: list[str]) -> list[str]:
        keys = set(map(self.key, gone))
        return [phase for phase in phases if self.key(phase) not in keys]

    @cached_property
    def _by_key(self) -> dict[str, Prompt]:
        return {self.key(prompt.name): prompt for prompt in [*self.prompts.values(), *self.open_prompts]}

    def _pages(self, folder: str) -> list[str]:
        start = "" if folder == "." else f"{folder}/"
        names = [name for name, is_file in self.tree.listing(folder).items() if is_file and name[-3:].lower() == ".md"]
        return [start + name for name in sorted(names) if name[0] != "." and name.lower() != "readme.md"]


def _phases(content: bytes | OSError) -> list[str] | Broken:
    try:
        return given(read_fields(content), "phase")
    except Broken as broken:
        return broken


def find_record(tree: Tree) -> Record | None:
    return next((Record(tree, path) for path in STATE_FILES if tree.find(path)), None)


def require_record(checkout: Checkout) -> Record:
    """For a command that builds on the state."""
    if not (record := find_record(DiskTree(checkout))):
        message = f"{checkout.root} has no {STATE_FILES[0]}. Nothing was changed."
        raise Refused("no-sessions", message, "cockpit init --only sessions")
    for broken, fix in record.state.problems:
        raise Refused("state-invalid", f"{broken.describe(record.state_path)}. Nothing was changed.", fix)
    return record
