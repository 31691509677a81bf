"""Which files a run wrote, seen or not, and which of those another run could have written instead."""

import os
import stat as modes
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from glass_cockpit.base.files import read_bytes, stat_or_none
from glass_cockpit.evidence.history import OutputPaths
from glass_cockpit.recorder.named import SCRIPTS, split_pattern
from glass_cockpit.recorder.observation import Observation
from glass_cockpit.recorder.places import is_download
from glass_cockpit.recorder.scratch import Scratch
from glass_cockpit.recorder.session import Session
from glass_cockpit.recorder.uses import Use
lazy from glass_cockpit.evidence.walking import walk, walk_visible

_SOURCE = (*SCRIPTS, ".py", ".sh", ".c", ".h", ".cpp", ".rs", ".go", ".java", ".tsx", ".jsx", ".toml", "makefile")


class Write(NamedTuple):
    path: str
    stat: os.stat_result
    use: Use
    seen: bool
    """An observer saw the run open it. Otherwise it is named, and changed during the run."""
    content_at: str
    """Where this run's version is: the file itself, or the copy that the next run took before changing it."""
    among_others: bool = False
    """Another run added to it at about the same time."""


class Writes:
    def __init__(self, session: Session, seen: Observation, earlier: OutputPaths) -> None:
        self._session, self._seen, self._earlier = session, seen, earlier
        self.contested: list[str] = []
        self.writes: list[Write] = []
        found = [*self._observed(), *self._inferred()]
        rivals = session.scratch.rivals() if found else []
        for write in found:
            if settled := self._despite(write, rivals):
                self.writes.append(settled)
            elif write.seen:
                self.contested.append(write.path)
        self.paths = {write.path for write in self.writes} | {*self.contested}

    def _changed(self, path: str) -> os.stat_result | None:
        with suppress(OSError):
            found = stat_or_none(path)
            if found and modes.S_ISREG(found.st_mode) and found.st_ctime_ns > self._session.started:
                return found if path not in self._session.our_streams else None
        return None

    def _observed(self) -> Iterator[Write]:
        for path, use in self._seen.uses.items():
            found = self._changed(path) if use.written_at or use.touched else None
            if found and (use.own or use.touched or found.st_mtime_ns > self._session.started):
                yield Write(path, found, use, True, path)

    def _inferred(self) -> Iterator[Write]:
        targets, before = self._targets(), self._session.named_before
        for path in sorted({*self._candidates(), *targets}):
            use = self._seen.uses.get(path) or Use()
            if use.written_at or use.touched or not (found := self._changed(path)):
                continue
            is_new = path in before.spelled and path not in before.files and path not in self._session.before
            # Source that changed was edited, and what Python had read before it changed was an input.
            edited = path not in targets and (path.lower().endswith(_SOURCE) or 0 < use.read_at < found.st_mtime)
            is_new |= targets.get(path, False) and path not in self._seen.naming.files and not use.read_at
            if not edited and found.st_mtime_ns > self._session.started:
                use.own, use.touched = use.own or is_new, path in self._seen.naming.touched
                yield Write(path, found, use, False, path)

    def _targets(self) -> dict[str, bool]:
        """What a script names as a place to write, each with whether that replaces it."""
        named = self._seen.naming.targets if self._seen.is_blind else {}
        groups = {text: split_pattern(text) for text in named}
        wide = self._seen.places.is_too_wide
        return {
            path: named[text]
            for text, group in groups.items()
            if not (group and wide(group[0]) and group[1] == "*")
            for path in (_files_in(*group) if group else [text])
        }

    def _candidates(self) -> set[str]:
        seen, checkout = self._seen, self._session.checkout
        paths = set[str]()
        if seen.is_blind:
            made = [(path, "*") for path, use in seen.uses.items() if use.made and use.own]
            paths.update(seen.naming.files, (path for path, use in seen.uses.items() if use.absent))
            paths.update(*(_files_in(folder, pattern) for folder, pattern in [*seen.naming.groups, *made]))
        if seen.depends_on_everything and checkout.git and checkout.top:
            tracked = {checkout.path(name) for name in checkout.git.tracked()}
            visible = (f"{checkout.top}/{name}" for name in walk_visible(checkout.top, ()))
            paths.update(path for path in visible if path not in tracked or checkout.name(path) in self._earlier)
        return {path for path in paths if seen.places.matters(path) and not is_download(path)}

    def _despite(self, write: Write, rivals: list[Scratch]) -> Write | None:
        """The write, as far as it can be told from those of the runs that overlapped it."""
        others = [use for rival in rivals if (use := rival.use_of(write.path)) and use.written_at]
        if not write.seen:
            mine = write.path in self._seen.naming.spelled and not self._is_spelled_by(rivals, write.path)
            return write if not rivals or (mine and not others) else None
        if not others:
            return write
        if write.use.prior_copy and any(_same_start(write.use, other) for other in others):
            return None
        later = [other for other in others if other.written_at > write.use.written_at]
        following = min(later, key=lambda other: other.written_at, default=None)
        if following and not following.prior_copy:
            return None
        return write._replace(content_at=following.prior_copy if following else write.path, among_others=True)

    def _is_spelled_by(self, rivals: list[Scratch], path: str) -> bool:
        """Two runs of one script both name whatever its code names."""
        scripts = set() if path in self._seen.arguments.spelled else self._seen.probe.values("entry")
        return any({path, *scripts}.intersection(rival.about["named"]) for rival in rivals)


def _files_in(folder: str, pattern: str) -> list[str]:
    with suppress(OSError):
        return [f"{folder}/{name}" for name in walk(folder, [pattern])]
    return []


def _same_start(one: Use, other: Use) -> bool:
    """Two runs that began from the same content raced, and one may have undone the other."""
    with suppress(OSError):
        return bool(other.prior_copy) and read_bytes(one.prior_copy) == read_bytes(other.prior_copy)
    return True
