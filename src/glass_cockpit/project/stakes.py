"""What an edit would break. The engine itself answers, by judging a disk on which the edit has been made."""

import os
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from glass_cockpit.base.hashing import digest
from glass_cockpit.evidence.change import Change, is_stale
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Folder
from glass_cockpit.evidence.proof import standing
from glass_cockpit.evidence.trail import Trail
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.handoff.events import Check
from glass_cockpit.project.handing import current_handoff, has_handoff
from glass_cockpit.project.view import Project
from glass_cockpit.source.outline import Outline

_EDITED = digest(b"an edit that nobody has made")


class Stakes(NamedTuple):
    runs: list[RunFinished]
    claims: list[Verdict]
    broken_claims: list[Verdict]
    """They rest on it too, and need a recheck already."""
    checkpoints: list[Check]


class _EditedDisk(Disk):
    """One file has other bytes. If `functions` are given, only their bodies differ."""

    def __init__(self, project: Project, path: str, functions: Collection[str] | None) -> None:
        super().__init__(project.checkout, project.hasher, Trail())
        self._real, self._functions = project.ledger.disk, functions
        self._edited = os.path.realpath(project.checkout.path(path))
        self._is_edited = cache(lambda name: os.path.realpath(project.checkout.path(name)) == self._edited)

    def file(self, name: str) -> os.stat_result | None:
        found = self._real.file(name)
        return os.stat_result((*found[:6], found.st_size + 1, *found[7:])) if found and self._is_edited(name) else found

    def digest(self, name: str) -> str | None:
        return _EDITED if self._is_edited(name) else self._real.digest(name)

    def content(self, name: str) -> bytes:
        return b"" if self._is_edited(name) else self._real.content(name)

    def members(self, folder: Folder) -> dict[str, str] | None:
        members = self._real.members(folder)
        inside = os.path.relpath(self._edited, os.path.realpath(self.checkout.path(folder.path)))
        return members | {inside: _EDITED[:16]} if members and members.get(inside) else members

    def outline(self, name: str) -> Outline | None:
        if not (outline := self._real.outline(name)) or not self._is_edited(name):
            return outline
        if self._functions is None or not outline.parsed:
            return replace(outline, frame=_EDITED)
        edited = {key: replace(outline.functions[key], body=_EDITED) for key in self._functions}
        return replace(outline, functions=outline.functions | edited)


def stakes(project: Project, path: str, name: str = "") -> Stakes:
    """`name` is a qualified function or class. Without one, the edit may be anywhere in the file."""
    if not project.has_log:
        return Stakes([], [], [], [])
    now, after = project.ledger, Ledger(project.checkout, project.log.index, project.hasher, project.redact)
    after.disk = _EditedDisk(project, path, _functions(now.disk.outline(path), name) if path.endswith(".py") else None)
    finished = (run for run in now.history.runs() if isinstance(run, RunFinished) and run.status == "succeeded")
    fresh = (
        run for run in finished if not (now.staleness.read_other_data(run) or is_stale(now.staleness.changes(run)))
    )
    runs = [run for run in fresh if is_stale(after.staleness.changes(run))]
    claims, broken = [], []
    for verdict in project.verdicts():
        # The judge is asked directly, since the ledger would keep these verdicts as if they were true.
        claim = now.history.claim(verdict.id)
        if claim and (edited := after.judge.verdict(claim)).status == "recheck":
            if verdict.status != "recheck":
                claims.append(verdict)
            elif _states(edited.changes) - _states(verdict.changes):
                broken.append(verdict)
    verified = current_handoff(project).verified if has_handoff(project) else []
    checks = [
        check for check, was in verified if was.status == "valid" and standing(after, check.run).status != "valid"
    ]
    return Stakes(runs, claims, broken, checks)


def _states(changes: Iterable[Change]) -> set[tuple[str, str, str]]:
    return {(change.path, change.what, change.now) for change in changes}


def _functions(outline: Outline | None, name: str) -> list[str] | None:
    """A nested function counts as the one around it. None for a class, whose own code runs on import."""
    keys = outline.functions if outline and name else ()
    return [key for key in keys if f"{name}.".startswith(f"{key.partition('#')[0]}.")] or None
