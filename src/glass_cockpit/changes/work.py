"""The files that differ from HEAD, and which of them nobody has reported."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import islice

from glass_cockpit.base.checkout import as_name, as_path
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.git import Git
from glass_cockpit.base.hashing import NotHashedYet, digest
from glass_cockpit.changes.events import Aliases, ChangesReported, Edit
from glass_cockpit.changes.versions import COMPARED_BYTES, incoming_revisions, stored
from glass_cockpit.evidence.events import FileRestored, holds
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.remaking import was_remade
lazy from glass_cockpit.changes.lines import comes_from, is_same_edit, lines_mark
lazy from glass_cockpit.evidence.snapshots import Snapshots
lazy from glass_cockpit.source.notebook import written_text

GONE = "gone"
_MOST_WRITERS = 200
_SOURCE = (
    *(".py", ".sh", ".js", ".jsx", ".ts", ".tsx", ".R", ".jl", ".rb"),
    *(".go", ".rs", ".c", ".cc", ".cpp", ".h", ".java"),
)


class Work:
    """`differing` are the git-visible files that differ from HEAD, apart from Cockpit's own."""

    def __init__(self, ledger: Ledger, git: Git, differing: Collection[str]) -> None:
        self._ledger, self._git, self.differing = ledger, git, sorted(differing)
        self._checkout, self._index = ledger.checkout, ledger.history.index
        self._aliases = Aliases(self._index, ledger.redact)
        self._folders: dict[str, list[dict[str, str]]] = {}

    @cached_property
    def changed(self) -> list[str]:
        """Without what runs wrote, what a merge brings, and notebooks whose outputs alone differ."""
        paths = self._without(self.differing, self._is_output)
        notebooks = [path for path in paths if path.endswith(".ipynb")]
        before = self._stored("HEAD", notebooks)
        paths = [path for path in paths if path not in before or before[path] != self._text(path)]
        return self._not_brought(paths) if paths else []

    @cached_property
    def unreported(self) -> list[str]:
        known = {path for path in self.changed if self._index.names("reported", f"{self._aliases.logged(path)}\n")}
        paths = self._without(self.changed, lambda path: path in known and self.is_reported(path))
        moved = {edit.path for edit in self.edits([path for path in paths if path in known]) if self._has_moved(edit)}
        return [path for path in paths if path not in moved]

    def is_reported(self, path: str) -> bool:
        """Whether a report names the file as it is now, committed or not."""
        name = self._aliases.logged(path)
        return self._counts(name, self._index.latest(ChangesReported, f"reported {name}\n{self.content(path)}"))

    def was_noticed(self, edit: Edit) -> bool:
        return bool(self._index.names("noticed", f"{self._aliases.logged(edit.path)}\n{edit.content}"))

    def as_logged(self, edits: Sequence[Edit]) -> list[Edit]:
        return [Edit(self._aliases.to_log(edit.path), edit.content, edit.lines) for edit in edits]

    def _has_moved(self, edit: Edit) -> bool:
        """Whether the file's latest report was of this edit, made on another version of the file."""
        name = self._aliases.logged(edit.path)
        keys = self._index.keys_starting(f"reported {name}\n")
        reports = filter(None, (self._index.latest(ChangesReported, key) for key in keys))
        last = max(reports, key=lambda report: report.order)
        said = next(reported.lines for reported in last.edits if reported.path == name)
        return is_same_edit(edit.lines, said) and self._counts(name, last)

    def _counts(self, name: str, report: ChangesReported | None) -> bool:
        """To make an edit again after it was restored is a new change."""
        restored = self._index.latest(FileRestored, f"restored {name}")
        return bool(report) and not (report and restored and restored.order > report.order)

    def edits(self, paths: Sequence[str]) -> list[Edit]:
        before = self._stored("HEAD", paths)
        texts = ((path, self._text(path) if path in before else None) for path in paths)
        return [
            Edit(path, self.content(path), "" if text is None else lines_mark(before[path], text))
            for path, text in texts
        ]

    def content(self, path: str) -> str:
        """A hash of what is there now."""
        whole = self._checkout.path(path)
        if os.path.islink(whole):
            return digest(os.fsencode(os.readlink(whole)))
        if path.endswith(".ipynb") and (text := self._text(path)) is not None:
            return digest(text)
        try:
            if os.path.exists(f"{whole}/.git"):
                return digest(Git(whole).head.commit.encode())
            return self._ledger.disk.digest(path) or ("folder" if os.path.exists(whole) else GONE)
        except PermissionError, CockpitError:
            return "unreadable"

    def _without(self, paths: Sequence[str], is_settled: Callable[[str], bool]) -> list[str]:
        """A hurried caller does not accuse anyone over a file that it cannot wait to hash."""

        def settled(path: str) -> bool:
            try:
                return is_settled(path)
            except NotHashedYet:
                return True

        return [path for path in paths if not settled(path)]

    def _is_output(self, path: str) -> bool:
        """An output that was edited by hand is a change like any other."""
        history = self._ledger.history
        if history.outputs().may_hold(path):
            if not (now := self._ledger.disk.digest(path)):
                return path in history.outputs()
            if next(history.writers_of(path, now), None) or self._is_in_folder_of_outputs(path, now):
                return not self._was_edited_by_a_run(path)
        return self._has_recordings and bool(self._ledger.disk.run_writing(path))

    def _was_edited_by_a_run(self, path: str) -> bool:
        """`cockpit run -- sed -i` or a formatter edits source, or a claim's input that no run had made."""
        if path.endswith(_SOURCE):
            return as_path(path) in self._git.tracked()
        return path in self._blamed and not was_remade(self._ledger, path)

    @cached_property
    def _blamed(self) -> set[str]:
        return {
            change.path
            for verdict in self._ledger.verdicts
            if verdict.status == "recheck"
            for change in verdict.changes
        }

    def _is_in_folder_of_outputs(self, path: str, now: str) -> bool:
        if (folder := os.path.dirname(path)) not in self._folders:
            writers = islice(self._ledger.history.writers(f"{folder}/" if folder else "./"), _MOST_WRITERS)
            folded = {o.digest for run in writers for o in run.outputs if holds(o.path, path)}
            self._folders[folder] = [Snapshots(self._checkout).members(key) or {} for key in folded]
        return any(members.get(path) == now for members in self._folders[folder])

    @cached_property
    def _has_recordings(self) -> bool:
        return os.path.isdir(folder := f"{self._checkout.sheltered}/recording") and bool(os.listdir(folder))

    def _not_brought(self, paths: list[str]) -> list[str]:
        if not (revisions := incoming_revisions(self._git)):
            return paths
        before = self._stored("HEAD", paths)
        for revision in revisions:
            theirs = self._stored(revision, paths)
            # Deletions, and files too large to compare by line.
            same = self._paths("diff-tree", "-r", "HEAD", revision) - self._paths("diff-index", revision)
            paths = [path for path in paths if not (path in same or self._is_blend(path, before, theirs))]
        return paths

    def _paths(self, command: str, *arguments: str) -> set[str]:
        return set(
            map(as_name, self._git.paths(command, "-z", "--name-only", "--relative", *arguments, allowed=(128,)))
        )

    def _is_blend(self, path: str, before: dict[str, bytes], theirs: dict[str, bytes]) -> bool:
        text = self._text(path) if path in theirs else None
        return text is not None and comes_from(theirs[path], before.get(path, b""), text)

    def _stored(self, revision: str, paths: Sequence[str]) -> dict[str, bytes]:
        contents = stored(self._git, revision, list(map(as_path, paths)))
        return {path: _compared(path, contents[as_path(path)]) for path in paths if as_path(path) in contents}

    def _text(self, path: str) -> bytes | None:
        """None if it cannot be compared by line."""
        try:
            content = read_bytes(self._checkout.path(path), COMPARED_BYTES + 1)
        except OSError:
            return None
        return _compared(path, content) if len(content) <= COMPARED_BYTES else None


def _compared(path: str, content: bytes) -> bytes:
    if not path.endswith(".ipynb"):
        return content

    return written_text(content)
