"""What the log says of runs and claims."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glass_cockpit.base.clock import seconds_since
from glass_cockpit.base.ids import id_prefix, only_match
from glass_cockpit.evidence.events import (
    ClaimAccepted,
    ClaimEvent,
    ClaimMade,
    ClaimRetired,
    ManifestLogged,
    RunEvent,
    RunFinished,
    RunStarted,
    VerdictChanged,
)
from glass_cockpit.evidence.trail import Trail
from glass_cockpit.log.event import type_name
from glass_cockpit.log.index import Index
lazy from glass_cockpit.recorder.liveness import job_has_ended, process_birth


class Claim(NamedTuple):
    made: ClaimMade
    first_clock: int
    accepted: ClaimAccepted | None = None
    retired: ClaimRetired | None = None


def reduce_claim(events: Iterable[ClaimEvent]) -> Claim | None:
    """One claim, from its events in order."""
    claim = None
    for event in events:
        if isinstance(event, ClaimMade):
            claim = claim._replace(made=event, accepted=None) if claim else Claim(event, event.clock)
        elif claim and isinstance(event, ClaimAccepted):
            claim = claim._replace(accepted=event)
        elif claim and isinstance(event, ClaimRetired):
            claim = claim._replace(retired=event)
    return claim


def run_status(run: RunEvent, host: str) -> str:
    """Only a run's own host, or Slurm, can tell that it is lost."""
    if isinstance(run, RunFinished):
        return run.status

    assert isinstance(run, RunStarted)
    if run.host != host:
        return "lost" if job_has_ended(run.job, seconds_since(run.time)) else "running"
    return "lost" if process_birth(run.pid) != run.pid_birth else "running"


class History:
    def __init__(self, index: Index, trail: Trail) -> None:
        self.index, self._trail = index, trail

    def _key(self, key: str) -> str:
        self._trail.note(("log", key))
        return key

    def claim_ids(self) -> list[str]:
        return self.index.names("claim")

    def claim(self, claim_id: str) -> Claim | None:
        return reduce_claim(self.index.keyed(ClaimEvent, self._key(f"claim {claim_id}")))

    def find_claim(self, typed: str) -> Claim:
        claims = {
            name: claim for name in self.index.names("claim", id_prefix(typed, "C")) if (claim := self.claim(name))
        }
        return claims[only_match(typed, claims, "claim")]

    def is_claim(self, typed: str) -> bool:
        return bool(self.index.names("claim", id_prefix(typed, "C")))

    def is_run(self, typed: str) -> bool:
        return bool(self.index.names("run", id_prefix(typed, "R")))

    def cited_fields(self, path: str) -> set[str]:
        claims = self.index.keyed(ClaimMade, f"cited {path}")
        return {cited.field for made in claims for cited in made.citations if cited.path == path and cited.field}

    def logged_verdict(self, claim_id: str) -> VerdictChanged | None:
        return self.index.latest(VerdictChanged, self._key(f"verdict {claim_id}"))

    def run(self, run_id: str) -> RunEvent | None:
        """Its finish, or its start if it has none."""
        events = self.index.keyed(RunEvent, self._key(f"run {run_id}"))
        return max(events, key=lambda event: isinstance(event, RunFinished), default=None)

    def finished(self, run_id: str) -> RunFinished | None:
        run = self._trail.once(("run", run_id), lambda: self.run(run_id))
        return run if isinstance(run, RunFinished) else None

    def find_run(self, typed: str) -> RunEvent:
        run = self.run(only_match(typed, self.index.names("run", id_prefix(typed, "R")), "run"))
        assert run
        return run

    def runs(self) -> Iterator[RunEvent]:
        """Newest first, each once."""
        seen = set()
        for event in self.index.newest([type_name(RunStarted), type_name(RunFinished)]):
            if isinstance(event, RunEvent) and event.run not in seen:
                seen.add(event.run)
                yield event if isinstance(event, RunFinished) else self.finished(event.run) or event

    def repeats(self, run: RunFinished) -> list[RunFinished]:
        """This run and the later ones of its recipe that succeeded, newest first."""
        runs = self.index.keyed(RunFinished, self._key(f"recipe {run.recipe}"), run.clock)
        return [later for later in reversed(runs) if later.status == "succeeded" and later.order >= run.order]

    def latest_of(self, recipe: str) -> RunFinished | None:
        return self.index.latest(RunFinished, self._key(f"recipe {recipe}"))

    def manifest(self, manifest: str) -> ManifestLogged | None:
        return self.index.latest(ManifestLogged, self._key(f"manifest {manifest}"))

    def writers(self, path: str) -> Iterator[RunFinished]:
        """Runs that wrote a path, newest first; then those whose folder of outputs could hold it."""
        folders = [path[: end + 1] for end, letter in enumerate(path) if letter == "/"] or ["./"]
        for name in [path, *reversed(folders)]:
            yield from self.index.newest_keyed(RunFinished, self._key(f"wrote {name}"))

    def writers_of(self, path: str, digest: str) -> Iterator[RunFinished]:
        return self.index.newest_keyed(RunFinished, self._key(f"content {digest} {path}"))

    def outputs(self) -> OutputPaths:
        self._key("outputs")
        return self._trail.once("outputs", lambda: OutputPaths(self.index.names("wrote")))


class OutputPaths:
    """Every path that a run has written."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        self._folders = tuple(name for name in self.names if name.endswith("/") and name != "./")

    def __contains__(self, name: str) -> bool:
        return name in self.names or name.startswith(self._folders)

    def may_hold(self, name: str) -> bool:
        return name in self or ("./" in self.names and not os.path.dirname(name))
