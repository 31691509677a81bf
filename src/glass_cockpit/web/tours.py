"""A walk along a claim's chain, told at three levels of detail."""

from collections.abc import Iterator
from typing import NamedTuple

from glass_cockpit.base.text import count, some
from glass_cockpit.evidence.chain import needs_of
from glass_cockpit.evidence.code_changes import function_label
from glass_cockpit.evidence.needs import Code
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.project.chains import Chains, Link
from glass_cockpit.project.view import Project
from glass_cockpit.web.canvas import FILE
from glass_cockpit.web.details import find_verdict
from glass_cockpit.web.pages import as_value, duration

_MOST_FILES = 8
_MEANINGS = {
    "valid": "It holds: nothing that went into it has changed.",
    "recheck": "It may no longer be true: something that went into it has changed, so the work must be done again.",
    "contradicted": "It does not hold: the work was done again, and gave another answer.",
    "accepted": "Something that went into it has changed, and a person judged that this does not matter.",
    "unknown": "It cannot be checked here, so nobody can say whether it holds.",
    "retired": "It has been withdrawn.",
}
_SINCE = {
    "fresh": "None of that has changed since.",
    "stale": "Some of that has changed since.",
    "unknown": "Some of that cannot be checked here.",
}


class Stop(NamedTuple):
    cards: list[str]
    title: str
    texts: tuple[str, ...]
    """One for each level."""


def claim_tour(project: Project, card: str) -> list[Stop]:
    with project.hasher.hurrying(True):
        return list(_claim_tour(project, find_verdict(project, card)))


def _claim_tour(project: Project, verdict: Verdict) -> Iterator[Stop]:
    chains, meaning = Chains(project.ledger, [verdict]), _MEANINGS[verdict.status]
    cited = some([f"{c.path}{'#' * bool(c.field)}{c.field} = {as_value(c.value)}" for c in verdict.citations])
    plain = f"This is a result that someone reported: “{verdict.text}”."
    junior = f"{plain} It is not taken on trust, but tied to a value that a recorded run wrote: {cited}."
    yield Stop([verdict.id], "The claim", (plain, junior, f"{verdict.id} cites {cited}."))
    yield from (_run_stop(link) for link in chains.runs.values())
    names = dict.fromkeys([*chains.blamed, *(name for link in chains.runs.values() for name in link.recorded.inputs)])
    yield from (_file_stop(project, chains, name) for name in list(names)[:_MOST_FILES])
    reasons = some(verdict.reasons)
    settle = f" To settle it: {verdict.rerun}" if verdict.rerun and verdict.status == "recheck" else ""
    texts = meaning, f"{meaning} {reasons}".strip(), f"{verdict.status}. {reasons or 'No dependency differs'}.{settle}"
    yield Stop([verdict.id], "Where it stands", texts)


def _run_stop(link: Link) -> Stop:
    run, command, inputs = link.recorded.run, link.recorded.command, count(len(link.recorded.inputs), "file")
    state = _SINCE[link.status]
    wrote = some([output.path for output in run.outputs]) or "nothing"
    return Stop(
        [run.run],
        "A run behind it",
        (
            f"A program did this part of the work, and Cockpit noted everything that it used. {state}",
            f"{run.actor} ran `{command}`. It read {inputs} and wrote {wrote}. {state}",
            f"{run.run}: {command}; {duration(run.seconds)} on {run.host}, at {run.commit[:8] or 'no commit'}, "
            f"observed by {', '.join(run.observers)}. It is {link.status}. {some([c.cause for c in link.changes])}",
        ),
    )


def _file_stop(project: Project, chains: Chains, name: str) -> Stop:
    runs = [link.recorded.run for link in chains.runs.values() if name in link.recorded.inputs]
    code = [n for run in runs for n in needs_of(project.ledger, run) if n.path == name and isinstance(n, Code)]
    functions = some(list(dict.fromkeys(function_label(reached) for need in code for reached in need.reached)), 6)
    changes = some(list(dict.fromkeys(change.what for change in chains.blamed.get(name, ()))))
    role = "holds instructions that the program followed" if code else "holds data that the program read"
    made = f" An earlier run, {some(list(chains.writers[name]))}, made it." if name in chains.writers else ""
    used = f" Only what the run reached counts: {functions}." if functions else " Any change to it counts."
    state = f" Since then: {changes}." if changes else ""
    return Stop(
        [FILE + name],
        name,
        (
            f"This file {role}.{' It is not as it was, and that is the trouble.' if changes else ''}",
            f"{name} {role}.{made}{used}{state}",
            f"{'Code, compared by function' if code else 'Data, compared by hash'}"
            f"{f': {functions}' if functions else ''}.{made}{state}",
        ),
    )
