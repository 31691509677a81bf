"""Whether a run is stale: what it depends on, and the runs upstream of it, against the disk."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

import msgspec

from glass_cockpit.base.hashing import NotHashedYet
from glass_cockpit.evidence.change import Change, distinct, is_stale
from glass_cockpit.evidence.checks import check_need
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.events import ManifestLogged, Resumed, RunFinished
from glass_cockpit.evidence.history import History
from glass_cockpit.evidence.needs import Code, File, Produced
from glass_cockpit.evidence.trail import Trail
lazy from glass_cockpit.evidence.code_changes import code_changes
lazy from glass_cockpit.evidence.documents import covers


class Staleness:
    def __init__(self, history: History, disk: Disk, trail: Trail) -> None:
        self._history, self._disk, self._trail = history, disk, trail
        self._judging: list[str] = []
        self._rings = 0

    def changes(self, run: RunFinished) -> list[Change]:
        """Empty for a fresh run."""
        # Oldest first, so that a checkpoint resumed a thousand times is not a recursion that deep.
        for earlier in reversed(self._resumed_from(run)):
            self._changes(earlier)
        return self._changes(run)

    def carried_changes(self, run: RunFinished, path: str) -> list[Change]:
        """Those of the other runs whose fields are in a shared file as this run left it."""
        others = getattr(run.output(path), "carried", ())
        return [msgspec.structs.replace(c, via=c.via or path) for other in others for c in self._changes_by_id(other)]

    def read_other_data(self, run: RunFinished) -> bool:
        """A quick way to tell that a run is stale, for when the reasons are not wanted. False proves nothing."""
        manifest = self.manifest(run)
        with suppress(NotHashedYet, OSError):
            files = (need for need in (manifest.needs if manifest else ()) if type(need) is File)
            return any(self._disk.digest(need.path) not in (need.digest, None) for need in files)
        return False

    def manifest(self, run: RunFinished) -> ManifestLogged | None:
        return self._trail.once(("manifest", run.manifest), lambda: self._history.manifest(run.manifest))

    def _resumed_from(self, run: RunFinished) -> list[RunFinished]:
        found = {run.run: run}
        while run.resumed and (earlier := self._history.finished(run.resumed[0].run)) and earlier.run not in found:
            found[earlier.run] = run = earlier
        return list(found.values())[1:]

    def _changes(self, run: RunFinished) -> list[Change]:
        if run.run in self._judging:
            self._rings += 1
            return [Change("", "it rests on its own output", run=run.run, dated=False)]
        rings = self._rings
        self._judging.append(run.run)
        try:
            changes = self._trail.once(("changes", run.run), lambda: self._judge(run))
        finally:
            self._judging.pop()
        # What was found while a run further up was still undecided holds only under that doubt.
        if self._judging and self._rings != rings:
            self._trail.forget(("changes", run.run))
        return changes

    def _judge(self, run: RunFinished) -> list[Change]:
        if not (manifest := self.manifest(run)):
            return [Change("", "what it depends on is not in the log", kind="unknown", run=run.run)]
        own = self._trail.once(("own", run.manifest), lambda: self._against_disk(manifest))
        changes = [msgspec.structs.replace(change, run=run.run) for change in own]
        for need in manifest.needs:
            if isinstance(need, Produced):
                changes += self._upstream(need.path, self._history.writers_of(need.path, need.digest), whole=True)
        for resumed in run.resumed:
            changes += self._upstream(resumed.path, self._sources(resumed), whole=not resumed.keys)
        return distinct(changes)

    def _against_disk(self, manifest: ManifestLogged) -> list[Change]:
        changes, readable = [], []
        for need in manifest.needs:
            if not isinstance(need, Produced):
                changes += (found := check_need(need, self._disk, self._history))
                readable += [need] if isinstance(need, Code) and not found else []
        made = {need.path.rstrip("/") for need in manifest.needs if isinstance(need, Produced)}
        changes = [msgspec.structs.replace(c, can_be_made=c.kind == "unknown" and c.path in made) for c in changes]
        if edited := [need for need in readable if self._disk.digest(need.path) != need.digest]:
            changes = code_changes(edited, readable, self._disk.outline, manifest.test_names) + changes
        return changes

    def _sources(self, resumed: Resumed) -> Iterable[RunFinished]:
        """The run that wrote what was resumed, then others that wrote the same."""
        if not (origin := self._history.finished(resumed.run)):
            return []
        if not resumed.keys:
            return chain([origin], self._history.writers_of(resumed.path, resumed.digest))
        repeats = [(run, run.output(resumed.path)) for run in self._history.repeats(origin)]
        return [origin, *(run for run, output in repeats if output and covers(output.credited, resumed.keys))]

    def _upstream(self, path: str, writers: Iterable[RunFinished], whole: bool) -> list[Change]:
        """Nothing if any of the writers is fresh. Otherwise what is wrong with the best of them."""
        found: dict[object, list[Change]] = {}
        for writer in writers:
            output = writer.output(path)
            carried = tuple(output.carried if output and whole else ())
            alike = (writer.manifest, carried, *((resumed.path, resumed.digest) for resumed in writer.resumed))
            if alike not in found and writer.run not in self._judging[-1:]:
                found[alike] = [*self._changes(writer), *chain.from_iterable(map(self._changes_by_id, carried))]
                if not found[alike]:
                    return []
        if not found:
            return [Change(path, "the run that wrote it is not in the log", kind="unknown")]
        best = min(found.values(), key=lambda changes: (is_stale(changes), not changes[0].path))
        return [msgspec.structs.replace(change, via=change.via or path) for change in best]

    def _changes_by_id(self, run_id: str) -> list[Change]:
        run = self._history.finished(run_id)
        return self._changes(run) if run else [Change("", f"{run_id} is not in the log", kind="unknown")]
