"""Making or amending a claim, and refusing one that its runs do not support."""

import math
from collections.abc import Sequence

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import new_id
from glass_cockpit.base.limits import require_text
from glass_cockpit.base.text import some
from glass_cockpit.evidence.agreement import Agreement, parse_expectation
from glass_cockpit.evidence.citing import NOT_SAVED, Citer
from glass_cockpit.evidence.events import Citation, ClaimMade, RunFinished
from glass_cockpit.evidence.history import Claim
from glass_cockpit.evidence.invocation import run_redactor
from glass_cockpit.evidence.ledger import Ledger


def make_claim(
    ledger: Ledger, text: str, cite: Sequence[str], expect: str | None, tolerance: float | None, amend: str | None
) -> ClaimMade:
    text = ledger.redact(require_text(text, "The claim's text"))
    amended = ledger.history.find_claim(amend) if amend is not None else None
    if amended and amended.retired:
        raise Refused(
            "claim-retired", f"{amended.made.claim} is retired. {NOT_SAVED}", "Make it again without --amend."
        )
    if tolerance is not None and not (math.isfinite(tolerance) and tolerance >= 0):
        raise Refused("tolerance-invalid", f"A tolerance of {tolerance} means nothing. {NOT_SAVED}", "Give 0 or more.")
    citer = Citer(ledger)
    citations = list({(c.run, c.label): c for c in map(citer.cite, cite)}.values())
    if amended and not citations:
        citations = [citer.cite_again(citation) for citation in amended.made.citations]
    if amended:
        expect = _kept_expectation(amended.made, citations) if expect is None else expect
        tolerance = _kept_tolerance(amended.made, citations) if tolerance is None else tolerance
    if not citations:
        message = f"A claim must cite a value that a recorded run wrote. {NOT_SAVED}"
        raise Refused("citation-missing", message, "Add --cite 'FILE#FIELD'; `cockpit runs` shows what runs wrote.")
    expect = ledger.redact(require_text(expect, "--expect")) if expect else ""
    for run_id in {citation.run for citation in citations}:
        text = run_redactor(ledger.checkout, run_id).text(text)
    made = ClaimMade(amended.made.claim if amended else new_id("C"), text, citations, expect, tolerance)
    runs = [run for citation in citations if (run := ledger.history.finished(citation.run))]
    Agreement(made).require_true([word for run in runs for word in run.command[1:]])
    _require_standing(ledger, made, runs)
    return made


def _kept_expectation(old: ClaimMade, citations: list[Citation]) -> str:
    try:
        if old.expect:
            parse_expectation(old.expect, citations)
    except Refused:
        message = f"{old.claim} expects {old.expect}, which does not fit these citations. {NOT_SAVED}"
        raise Refused("expectation-invalid", message, "Give a new --expect, or --expect '' to drop it.") from None
    return old.expect


def _kept_tolerance(old: ClaimMade, citations: list[Citation]) -> float | None:
    """It is in the units of the fields that it was given for, and could hide any change in another."""
    return old.tolerance if {c.field for c in citations} <= {c.field for c in old.citations} else None


def _require_standing(ledger: Ledger, made: ClaimMade, runs: list[RunFinished]) -> None:
    for run in runs:
        if changes := [change for change in ledger.staleness.changes(run) if change.kind == "changed"]:
            message = f"{run.run} is stale: {some([change.reason for change in changes], 2)}. {NOT_SAVED}"
            raise Refused("run-stale", message, f"cockpit rerun {run.run}")
    verdict = ledger.judge.verdict(Claim(made, 0))
    if verdict.status in ("recheck", "contradicted"):
        fix = f"cockpit rerun {verdict.changes[0].run or runs[0].run}"
        raise Refused(f"claim-{verdict.status}", f"{verdict.reasons[0]}. {NOT_SAVED}", fix)
