"""The least work that would settle some claims or runs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from glass_cockpit.evidence.chain import needs_of
from glass_cockpit.evidence.change import Change, is_stale, said
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Produced
from glass_cockpit.evidence.verdict import Verdict


class Step:
    """One command. It stands for every wanted run of a recipe that had the same redirections."""

    def __init__(self, run: RunFinished) -> None:
        self.run = run
        """The newest of `runs`."""
        self.runs: dict[str, RunFinished] = {}
        self.forced = ""
        """Why it runs even if those are fresh."""
        self.after: list[Step] = []
        """The steps that write its inputs."""


class Plan:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._history, self._changes = ledger, ledger.history, ledger.staleness.changes
        self._steps: dict[tuple[str, str, str], Step] = {}
        self._unexplored: list[tuple[Step, RunFinished]] = []

    def add_claim(self, verdict: Verdict) -> None:
        for cited in verdict.citations if verdict.status in ("recheck", "accepted", "unknown") else ():
            if not (run := self._history.finished(cited.latest_run)):
                continue
            own = self._changes(run)
            edit = Change(cited.path, f"{cited.field or 'it'} was edited by hand").cause
            edited = next((change.cause for change in verdict.changes if change.cause.startswith(edit)), "")
            if is_stale(own) or edited:
                self._add(run, edited)
            for source, forced in [
                *(self._sources(run) if own and not is_stale(own) else ()),
                *(() if cited.field else self._carried(run, cited.path)),
            ]:
                self._add(source, forced)

    def add_run(self, run: RunFinished) -> None:
        is_fresh = run.status == "succeeded" and not self._changes(run)
        self._add(run, "" if is_stale(self._changes(run)) and run.status == "succeeded" else _why_named(is_fresh))

    def steps(self) -> list[Step]:
        """Oldest first, each with those that it is known to come after."""
        while self._unexplored:
            step, run = self._unexplored.pop()
            for source, forced in self._sources(run):
                # A run that resumes its own earlier work cannot be put before itself.
                if _key(source) != _key(run) and (upstream := self._add(source, forced)) not in step.after:
                    step.after.append(upstream)
        return sorted(self._steps.values(), key=lambda step: step.run.order)

    def _add(self, run: RunFinished, forced: str) -> Step:
        step = self._steps.setdefault(_key(run), Step(run))
        step.forced = step.forced or forced
        if run.run not in step.runs:
            step.runs[run.run], step.run = run, max(run, step.run, key=lambda run: run.order)
            self._unexplored.append((step, run))
            # After an edit that was run and then undone, the last run knows other inputs.
            if (last := self._history.latest_of(run.recipe)) and last.run != run.run and _key(last) == _key(run):
                self._unexplored.append((step, last))
        return step

    def _sources(self, run: RunFinished) -> Iterator[tuple[RunFinished, str]]:
        """The runs to repeat before this one, each with why if that is not that it is stale."""
        for need in needs_of(self._ledger, run):
            if isinstance(need, Produced):
                yield from self._makers(need)
        for resumed in run.resumed:
            if origin := self._history.finished(resumed.run):
                overwritten = not resumed.keys and self._digest(resumed.path) != resumed.digest
                if overwritten or not any(not self._changes(repeat) for repeat in self._history.repeats(origin)):
                    yield origin, f"{resumed.path} has been rewritten since" if overwritten else ""

    def _makers(self, need: Produced) -> Iterator[tuple[RunFinished, str]]:
        """What is on the disk counts: an older recipe is never run over what a newer one has written."""
        path, history = need.path, self._history
        is_there = bool(self._ledger.disk.entries(path)) if path.endswith("/") else self._ledger.disk.exists(path)
        newest = next(history.writers(path), None)
        digest = self._digest(path) or getattr(newest and newest.output(path), "digest", "")
        writers = history.writers_of(path, digest)
        maker = next(writers, None) or next(history.writers_of(path, need.digest), None)
        if not maker:
            return
        if not is_there:
            yield maker, f"{path} is missing"
        elif maker.status != "succeeded" and digest != need.digest:
            yield maker, f"{path} is from a run that did not succeed"
        elif is_stale(self._changes(maker)) and all(map(self._changes, writers)):
            yield maker, ""
        yield from self._carried(maker, path)

    def _carried(self, run: RunFinished, path: str) -> Iterator[tuple[RunFinished, str]]:
        """The stale runs that wrote other parts of a shared file."""
        others = map(self._history.finished, getattr(run.output(path), "carried", ()))
        return ((other, "") for other in others if other and is_stale(self._changes(other)))

    def _digest(self, path: str) -> str | None:
        with suppress(OSError):
            return self._ledger.disk.digest(path)
        return None


def _key(run: RunFinished) -> tuple[str, str, str]:
    return run.recipe or run.run, run.stdin, run.stdout


def _why_named(is_fresh: bool) -> str:
    return "it is fresh, so this tests whether it reproduces" if is_fresh else "it was named"


def step_changes(ledger: Ledger, step: Step) -> list[Change]:
    return said([change for run in step.runs.values() for change in ledger.staleness.changes(run)])


def is_needed(ledger: Ledger, run_ids: Iterable[str]) -> bool:
    """Asked when a step's turn has come: its inputs may have come out the same."""
    return any(not run or is_stale(ledger.staleness.changes(run)) for run in map(ledger.history.finished, run_ids))
