"""The earlier versions that files are reviewed against: HEAD's, and those that claims' runs used."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial

import msgspec

from glass_cockpit.base.checkout import as_path
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.hashing import NotHashedYet, short_digest
from glass_cockpit.base.limits import PARSED_SOURCE_BYTES
from glass_cockpit.graph.languages import is_source
from glass_cockpit.project.view import Project
lazy from glass_cockpit.changes.versions import stored
lazy from glass_cockpit.evidence.chain import needs_of, with_upstream
lazy from glass_cockpit.evidence.needs import Code, File
lazy from glass_cockpit.evidence.snapshots import Snapshots

Baseline = tuple[str, Callable[[], bytes]]
"""A word for its kind, then what tells it from others of that kind; and a way to read it."""

_MOST_VERSIONS = 3
_MOST_RENAMES = 200


class Baselines:
    def __init__(self, project: Project, hurried: bool) -> None:
        self._project, self._hurried = project, hurried

    def all(self) -> Iterator[tuple[str, Baseline]]:
        """Those behind claims come first, since a hurried review may not get to the end."""
        with self._project.hasher.hurrying(self._hurried):
            yield from [*self._of_runs(), *self._of_head()]

    @cached_property
    def _changed(self) -> list[str]:
        project = self._project
        if not (project.work and any(map(is_source, project.differing))):
            return []
        return [path for path in project.work.changed if is_source(path) and "node_modules/" not in path]

    @cached_property
    def _deleted(self) -> list[str]:
        return [path for path in self._changed if not os.path.lexists(self._project.checkout.path(path))]

    @cached_property
    def _committed(self) -> dict[str, bytes]:
        assert self._project.checkout.git
        return stored(self._project.checkout.git, "HEAD", list(map(as_path, self._changed)))

    def _of_head(self) -> Iterator[tuple[str, Baseline]]:
        if self._changed and (tree := self._project.work_tree):
            mark = f"HEAD {tree.commit} {short_digest(ascii(self._deleted))}"
            yield from ((path, (mark, partial(self._at_head, path))) for path in self._changed)

    def _at_head(self, path: str) -> bytes:
        """A new file is held against the deleted one that it mostly is, if any."""
        if as_path(path) in self._committed or not self._deleted:
            return self._committed.get(as_path(path), b"")
        lines = set(read_bytes(self._project.checkout.path(path), PARSED_SOURCE_BYTES).splitlines())
        earlier = [self._committed.get(as_path(name), b"") for name in self._deleted[:_MOST_RENAMES]]
        shared, content = max((len(lines.intersection(content.splitlines())), content) for content in earlier)
        return content if 2 * shared >= max(len(lines), len(set(content.splitlines()))) else b""

    def _of_runs(self) -> Iterator[tuple[str, Baseline]]:
        """A valid claim that was never rerun rests on the code as it is."""
        verdicts = [verdict for verdict in self._project.verdicts(self._hurried) if verdict.status != "retired"]
        cited = {c.run for v in verdicts for c in v.citations if v.status != "valid" or c.latest_run != c.run}
        for path, versions in self._used(sorted(cited)).items() if cited else ():
            with suppress(NotHashedYet, OSError):
                now = self._project.ledger.disk.digest(path)
                for used, commit in [pair for pair in versions.items() if now and pair[0] != now][:_MOST_VERSIONS]:
                    yield path, (used, partial(self._as_used, path, used, commit))

    def _used(self, run_ids: list[str]) -> dict[str, dict[str, str]]:
        """For each source file that git sees, the digests that these runs used, each with a commit to look in."""
        ledger, cache, stamp = self._project.ledger, self._project.hasher.cache, short_digest(" ".join(run_ids))
        if kept := cache.get("reviewed versions", stamp):
            return msgspec.msgpack.decode(kept, type=dict[str, dict[str, str]])

        found: dict[str, dict[str, str]] = {}
        for run in with_upstream(ledger, filter(None, map(ledger.history.finished, run_ids))):
            for need in needs_of(ledger, run):
                is_ours = not need.private and ledger.checkout.contains(ledger.checkout.path(need.path))
                if isinstance(need, Code | File) and is_ours and is_source(need.path):
                    found.setdefault(need.path, {})[need.digest] = run.commit
        cache.put("reviewed versions", stamp, msgspec.msgpack.encode(found))
        return found

    def _as_used(self, path: str, content_digest: str, commit: str) -> bytes:
        """Where that version is lost, nothing is known to have changed."""
        found = Snapshots(self._project.checkout).version(path, content_digest, commit)
        return read_bytes(self._project.checkout.path(path), PARSED_SOURCE_BYTES) if found is None else found
