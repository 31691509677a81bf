"""A run as proof that work was verified, for a task or a checkpoint."""

from typing import Literal, NamedTuple

from glass_cockpit.evidence.chain import needs_of
from glass_cockpit.evidence.change import said
from glass_cockpit.evidence.events import RunEvent, RunFinished
from glass_cockpit.evidence.exit_status import why_it_cannot_fail
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.needs import Code, Field, File, Folder, Notebook, Produced


class Standing(NamedTuple):
    run: str
    status: Literal["valid", "recheck"]
    reasons: list[str]


def standing(ledger: Ledger, run_id: str) -> Standing:
    """Whatever cannot be checked is to be rechecked."""
    run = ledger.history.run(run_id)
    reasons = objections(ledger, run) if run else [f"{run_id} is not in the log"]
    return Standing(run_id, "recheck" if reasons else "valid", reasons)


def objections(ledger: Ledger, run: RunEvent) -> list[str]:
    """Why a run verifies nothing now. Empty if it does."""
    if not isinstance(run, RunFinished):
        return ["it has not finished"]
    if run.status != "succeeded":
        return [f"it {run.failure}"]
    if changes := said(ledger.staleness.changes(run)):
        return [change.reason for change in changes]
    if not _read_the_project(ledger, run):
        return ["it read nothing in the project"]
    if reason := why_it_cannot_fail(run.command):
        return [reason]
    last = ledger.history.latest_of(run.recipe)
    if last and last.status == "failed" and not ledger.staleness.changes(last):
        return [f"the same command has failed since, in {last.run}"]
    return []


def _read_the_project(ledger: Ledger, run: RunFinished) -> bool:
    checkout = ledger.checkout
    return any(
        (isinstance(need, Code | File | Notebook | Field | Produced) or (isinstance(need, Folder) and need.count))
        and checkout.contains(checkout.path(need.path))
        for need in needs_of(ledger, run)
    )
