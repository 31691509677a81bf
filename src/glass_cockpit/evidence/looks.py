"""What a run depends on without opening it: listings, globs, existence tests and links."""

import glob
import json
import os
import re
import stat as modes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from glass_cockpit.base.checkout import STATE_FILES, Checkout, as_name
from glass_cockpit.base.files import ancestors, is_under, read_bytes, stat_or_none
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.limits import STATE_BYTES
from glass_cockpit.evidence import needs
from glass_cockpit.evidence.checks import counted_entries, link_target
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.needs import AnyNeed
from glass_cockpit.evidence.visibility import MOST_LISTED, sample
from glass_cockpit.recorder.observation import Observation

_MOST_MEASURED = 5000
# The keys of the state file, with their defaults. `sessions` stands below us, so we cannot ask it.
_SESSION_FOLDERS = {"sessions_dir": "docs/plan/sessions", "logs_dir": "session-logs"}


class Looks:
    """`own` are the paths that the run wrote or removed."""

    def __init__(self, seen: Observation, disk: Disk, own: set[str]) -> None:
        self._seen, self._disk, self._own, self._name = seen, disk, own, disk.checkout.name
        self._globs: dict[str, set[str]] = defaultdict(set)
        for folder, pattern in [*seen.globs, *seen.naming.wildcards]:
            self._globs[folder].add(pattern)
        self._own_entries: dict[str, set[str]] = defaultdict(set)
        for path in own | {path for path, use in seen.uses.items() if use.made}:
            self._own_entries[os.path.dirname(path)].add(as_name(os.path.basename(path)))
        # Nobody else puts things into a scratch folder that the run made outside the project.
        uses = {path: use for path, use in seen.uses.items() if seen.places.is_project(path) or not use.own}
        self._uses = uses = {path: use for path, use in uses.items() if not use.cleared}
        self._opened_in = {os.path.dirname(path) for path, use in seen.uses.items() if use.read_at}
        self._listed = {
            path: use for path, use in uses.items() if use.listed and not seen.places.is_shared_folder(path)
        }
        self._matched = {path for path, use in uses.items() if use.unmatched or use.listed} & self._globs.keys()
        self._matched |= {folder for folder, _ in seen.naming.wildcards}
        self.deep_globs = sorted(
            (folder, pattern) for folder in self._matched for pattern in self._globs[folder] if _is_deep(pattern)
        )
        """Those that go through folders to files of one kind. Their matches count, and no listing on the way."""

    @cached_property
    def _passed_sessions(self) -> set[str]:
        """A test runner crawls the session folders and reads nothing, and every session adds a page to them."""
        return _session_folders(self._disk.checkout) - self._opened_in - self._matched

    def _skipped(self, folder: str) -> list[str]:
        """The entries of a folder that do not count. A folder of logs comes with the first log."""
        inside = sorted(as_name(os.path.basename(p)) for p in self._passed_sessions if os.path.dirname(p) == folder)
        pages = ["*.md"] if folder in self._passed_sessions else []
        return [*self._seen.places.ignored_inside(self._name(folder)), *map(glob.escape, inside), *pages]

    def listings(self) -> Iterator[AnyNeed]:
        folders = sorted({*self._listed, *self._matched})
        for folder in folders:
            if (patterns := self._patterns(folder)) is not None:
                yield self._listing(folder, patterns, is_one_of_few=len(folders) <= MOST_LISTED)

    def _patterns(self, folder: str) -> list[str] | None:
        """Empty if every entry counts, and None if none does."""
        if (use := self._listed.get(folder)) and not use.only_globbed:
            return []
        here = self._globs.get(folder, set())
        from_above = {pattern for up in ancestors(folder) for pattern in self._globs.get(up, ()) if "/" in pattern}
        if not (here or from_above) or not all(map(_is_deep, from_above)):
            return []
        return sorted({pattern.partition("/")[0] for pattern in here if not _is_deep(pattern)}) or None

    def _listing(self, folder: str, patterns: Sequence[str], is_one_of_few: bool) -> needs.Listing:
        name, own, use = self._name(folder), self._own_entries[folder], self._listed.get(folder)
        now = self._disk.entries(name) or []
        # Beyond what the log can list, the run's own entries count like any other.
        is_seen = use and use.entries is not None and not use.own and len(own) <= MOST_LISTED
        then = list(map(as_name, use.entries or ())) if use and is_seen and os.path.isdir(folder) else now
        need = needs.Listing("", list(map(as_name, patterns)), self._skipped(folder), path=name)
        need = replace(need, own=sorted(own & {*now, *then}) if len(own) <= MOST_LISTED else [])
        counted = counted_entries(need, then)
        is_short = not counted or (len(counted) <= MOST_LISTED and is_one_of_few)
        need = replace(need, private_entries=sample(counted) if is_one_of_few else counted[:1])
        return replace(need, digest=short_digest("/".join(counted)), entries=counted if is_short else None)

    def counted_files(self) -> Iterator[str]:
        """Files whose number or size may be the result, so that the run that wrote them matters."""
        for folder in self._listed.keys() - self._opened_in:
            # A run that lists the folder that it writes into is looking for a free name.
            if not (self._own_entries[folder] or self._seen.places.is_too_wide(folder)):
                listing = self._listing(folder, self._patterns(folder) or [], is_one_of_few=False)
                entries = counted_entries(listing, self._disk.entries(listing.path) or ())
                yield from (f"{folder}/{entry}" for entry in entries[:MOST_LISTED])
        if self._seen.used & {"getsize", "st_size"}:
            yield from (path for path, there in self._asked().items() if there and path not in self._own)

    def _asked(self) -> dict[str, bool]:
        """Each path that the run asked about, and whether it was there."""
        seen = self._seen
        asked = {
            path: use.found
            for path, use in self._uses.items()
            if (use.found or use.absent or (use.unmatched and path not in self._matched)) and not use.made
            if not use.own or (os.path.isdir(os.path.dirname(path)) and not os.path.exists(path))
        }
        named = {*seen.naming.tested, *(seen.naming.missing if seen.is_blind else ()), *self._measured_entries()}
        return {path: os.path.exists(path) for path in named} | asked

    def _measured_entries(self) -> list[str]:
        """The `stat` of an entry from `os.scandir` passes no observer."""
        if not self._seen.used >= {"scandir", "st_size"}:
            return []
        paths = (f"{folder}/{entry}" for folder, use in self._listed.items() for entry in use.entries or ())
        return list(filter(self._seen.places.matters, paths))[:_MOST_MEASURED]

    def existence(self, settled: set[str]) -> Iterator[AnyNeed]:
        """`settled` are the paths that count in some other way."""
        settled = settled | self._own
        settled |= {up for folder in {*map(os.path.dirname, settled)} for up in [folder, *ancestors(folder)]}
        for path, was_there in self._asked().items():
            if path not in settled and not self._holds_project(path):
                with suppress(PermissionError):
                    yield self._found(path) if was_there else needs.Absent(path=self._name(path))

    def _found(self, path: str) -> needs.Found:
        found = stat_or_none(path)
        return needs.Found(found.st_size if found and modes.S_ISREG(found.st_mode) else None, path=self._name(path))

    def links(self) -> Iterator[AnyNeed]:
        probe, checkout = self._seen.probe, self._disk.checkout
        entered = {up for folder in probe.values("chdir") for up in [folder, *ancestors(folder)]}
        for path in sorted({*probe.values("link"), *entered} - self._own)[:_MOST_MEASURED]:
            leads_somewhere = os.path.islink(path) and os.path.exists(path)
            if leads_somewhere and self._seen.places.matters(path) and not self._holds_project(os.path.realpath(path)):
                yield needs.Link(link_target(path, checkout), path=self._name(path))

    def _holds_project(self, path: str) -> bool:
        return is_under(self._disk.checkout.root, path)


def _is_deep(pattern: str) -> bool:
    return "/" in pattern and bool(re.search(r"[^/]\.\w+$", pattern))


def _session_folders(checkout: Checkout) -> set[str]:
    """Empty where there is no state file that can be read. The root is never one: its pages may be anything."""
    for file in STATE_FILES:
        with suppress(OSError, ValueError, RecursionError):
            if isinstance(state := json.loads(read_bytes(checkout.path(file), STATE_BYTES)), dict):
                names = (str(state.get(key) or default) for key, default in _SESSION_FOLDERS.items())
                paths = {checkout.path(name.strip().replace("\\", "/")) for name in names}
                return {path for path in paths if path.startswith(f"{checkout.root}/")}
    return set()
