"""Noticing that the last runs only turn knobs on one script."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import NamedTuple

from glass_cockpit.base.actor import COCKPIT
from glass_cockpit.base.files import is_under
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.ids import derived_id
from glass_cockpit.evidence.chain import needs_of
from glass_cockpit.evidence.events import SHELL, RunFinished
from glass_cockpit.evidence.invocation import recipe_settings
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Code, File, Notebook, Produced
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.values import is_number
from glass_cockpit.log.event import type_name
from glass_cockpit.recorder.named import is_settings
from glass_cockpit.recorder.places import is_prose
from glass_cockpit.research.decisions import logged_decisions
from glass_cockpit.research.events import DecisionAsked

SHORTEST = 4
_LONGEST = 30
_SEED = r"""(?i)((?:seed|random[_-]?state|rng)[a-z_-]*["']?\s*[=:]?\s*["']?)-?\d+"""


class Attempt(NamedTuple):
    run: RunFinished
    script: str
    fixed: dict[str, str]
    """The versions of its code and data."""
    knobs: str
    """Its arguments, variables and configuration, without seeds."""


def loop_event(ledger: Ledger, last: RunFinished) -> DecisionAsked | None:
    """The decision that `last` raises, or brings up to date."""
    runs = [] if last.rerun_of else _in_a_row(ledger, last)
    if len(runs) < SHORTEST or len({(run.recipe, run.manifest) for run in runs}) == 1:
        return None
    streak = list(_same_code(_attempt(ledger, run) for run in runs))[::-1]
    if len(list(groupby(attempt.knobs for attempt in streak))) < SHORTEST:
        return None
    runs, script, index = [attempt.run for attempt in streak], streak[0].script, ledger.history.index
    name = derived_id("D", short_digest(runs[0].run))
    earlier = index.latest(DecisionAsked, f"decisions loop {script}")
    if earlier and any(run.run in earlier.grounds for run in runs):
        name = earlier.decision
    if any(decision.status != "open" for decision in logged_decisions(index, [name])):
        return None
    question = f"{script} has run {len(runs)} times in a row with the same code. Change direction, or go on?"
    return DecisionAsked(
        name,
        question,
        options=["Change direction", "Go on"],
        kind="loop",
        reason="Only arguments or configuration differed.",
        grounds=[run.run for run in runs],
        path=script,
        values=_moved(runs),
        actor=COCKPIT,
    )


def _in_a_row(ledger: Ledger, last: RunFinished) -> list[RunFinished]:
    """Newest first, back to one with no values, or one that was started together with the next."""
    found: list[RunFinished] = []
    for run in islice(ledger.history.index.newest([type_name(RunFinished)]), _LONGEST):
        assert isinstance(run, RunFinished)
        if run.checkout != last.checkout or run.status != "succeeded" or run.rerun_of:
            continue
        if found and (run.time > found[-1].started or (run.batch and run.batch == found[-1].batch)):
            return found[:-1]
        if not _numbers(run):
            break
        found.append(run)
    return found


def _same_code(attempts: Iterator[Attempt]) -> Iterator[Attempt]:
    fixed: dict[str, str] = {}
    for attempt in attempts:
        versions = attempt.fixed | {"": attempt.script}
        if any(fixed.setdefault(path, version) != version for path, version in versions.items()):
            return
        yield attempt


def _attempt(ledger: Ledger, run: RunFinished) -> Attempt:
    needs, words = needs_of(ledger, run), _words(run)
    produced = {need.path for need in needs if isinstance(need, Produced)}
    files = {need.path: need.digest for need in needs if isinstance(need, File)}
    settings = [path for path in files if _is_configuration(path) and path not in produced]
    fixed = {path: digest for path, digest in files.items() if path not in settings}
    fixed |= {need.path: need.whole for need in needs if isinstance(need, Code)}
    fixed |= {need.path: need.cells for need in needs if isinstance(need, Notebook)}
    names = [os.path.normpath(os.path.join(run.directory, word.rpartition("=")[2])) for word in words]
    module = words[words.index("-m") + 1 :][:1] if "-m" in words else []
    script = next(iter([*module, *(name for name in names if name in fixed), *words]))
    # Where a run writes says nothing of what it tries, and often holds the seed.
    written = [output.path for output in run.outputs]
    knobs = [word for word, name in zip(words, names, strict=True) if not any(is_under(p, name) for p in written)]
    knobs += [f"{name}={value}" for name, value in recipe_settings(ledger.checkout, run).items()]
    kept = Snapshots(ledger.checkout)
    knobs += [(kept.get(files[path]) or files[path].encode()).decode(errors="replace") for path in settings]
    return Attempt(run, script, fixed, re.sub(_SEED, r"\1", " ".join(knobs)))


def _is_configuration(path: str) -> bool:
    """Prompts are tuned like settings."""
    return is_settings(path) or is_prose(path) or path.endswith(".txt")


def _words(run: RunFinished) -> list[str]:
    with suppress(ValueError):
        return (shlex.split(run.command[-1]) if run.command[:-1] == SHELL else []) or run.command
    return run.command


def _numbers(run: RunFinished) -> dict[str, int | float]:
    return {field: value for output in run.outputs for field, value in output.values.items() if is_number(value)}


def _moved(runs: Sequence[RunFinished]) -> dict[str, list[int | float]]:
    """Fields that every run wrote, those that moved first."""
    numbers = list(map(_numbers, runs))
    series = {
        field: [each[field] for each in numbers] for field in numbers[0] if all(field in each for each in numbers)
    }
    return dict(sorted(series.items(), key=lambda item: len({*item[1]}) == 1)[:5])
