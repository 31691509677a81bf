"""`cockpit claim`, `accept` and `retire`."""

import getpass
from collections.abc import Sequence
from typing import Annotated

from glass_cockpit.base.errors import Refused
from glass_cockpit.evidence.claiming import make_claim
from glass_cockpit.evidence.events import ClaimAccepted, ClaimEvent, ClaimRetired
from glass_cockpit.evidence.history import Claim
from glass_cockpit.evidence.values import shown
from glass_cockpit.log.event import Event
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import verdict_json, verdict_lines
from glass_cockpit.project.gate import write
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import HypothesisUpdated
from glass_cockpit.research.lookup import find_id

ClaimId = Annotated[str, Doc("The claim's id, or the start of it.", "CLAIM")]


def claim(
    project: Project,
    text: Annotated[str, Doc("What is claimed. Its numbers must agree with the cited values.")],
    *,
    cite: Annotated[
        Sequence[str], Doc("A value that a run wrote. Without RUN, the latest that did.", "[RUN:]FILE[#FIELD]")
    ] = (),
    expect: Annotated[str | None, Doc("A comparison of two cited fields or numbers that must hold.", "'A > B'")] = None,
    tolerance: Annotated[float | None, Doc("How far a rerun's value may stray from the cited one.", "X")] = None,
    amend: Annotated[str | None, Doc("Replace this claim, keeping its id.", "ID")] = None,
    hypothesis: Annotated[str | None, Doc("The hypothesis that it is evidence for.", "ID")] = None,
    against: Annotated[bool, Doc("It is evidence against that hypothesis.")] = False,
) -> Reply:
    """Make a claim that cites values which recorded runs wrote.

    It is refused if a run failed or is stale, or if a number in the text is not one that the runs wrote.
    With --amend and no --cite, the claim cites the same fields, from the newest runs of the same recipes.
    It keeps its --expect, and its --tolerance unless it cites other fields.
    """

    def decide() -> list[Event]:
        made = make_claim(project.ledger, text, cite, expect, tolerance, amend)
        if hypothesis is None and not against:
            return [made]
        name = find_id(project.log.index, "hypothesis", hypothesis or "")
        sides = ([], [made.claim]) if against else ([made.claim], [])
        return [made, HypothesisUpdated(name, supported_by=sides[0], opposed_by=sides[1])]

    return _reply(project, write(project, "claim", decide))


def accept(
    project: Project, claim: ClaimId, *, why: Annotated[str, Doc("Why the change does not matter.", "TEXT")]
) -> Reply:
    """Vouch, as a person, that a change does not matter to a claim.

    For when a rerun would cost days. The claim shows as accepted, not valid, until the next change.
    """

    def decide() -> list[Event]:
        project.actor.require_person("accept a claim", "cockpit accept CLAIM --why TEXT")
        verdict = project.ledger.judge.verdict(_live_claim(project, claim))
        if verdict.status not in ("recheck", "accepted"):
            message = (
                f"{verdict.id} is {verdict.status}, and only a claim to recheck can be accepted. Nothing was changed."
            )
            raise Refused("claim-not-stale", message, f"cockpit why {verdict.id}")
        return [ClaimAccepted(verdict.id, project.text(why, "--why"), _login(), verdict.state)]

    return _reply(project, write(project, "accept", decide))


def retire(project: Project, claim: ClaimId, *, why: Annotated[str, Doc("Why it is withdrawn.", "TEXT")]) -> Reply:
    """Withdraw a claim. It stays in the history."""

    def decide() -> list[Event]:
        return [ClaimRetired(_live_claim(project, claim).made.claim, project.text(why, "--why"))]

    return _reply(project, write(project, "retire", decide))


def _live_claim(project: Project, typed: str) -> Claim:
    if (found := project.ledger.history.find_claim(typed)).retired:
        raise Refused("claim-retired", f"{found.made.claim} is retired. Nothing was changed.", "cockpit claims")
    return found


def _login() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:
        return ""


def _reply(project: Project, written: list[Event]) -> Reply:
    event = written[0]
    assert isinstance(event, ClaimEvent)
    found = project.ledger.history.find_claim(event.claim)
    verdict = project.ledger.judge.verdict(found)
    cited = [f"{' ' * 12}{c.label} = {shown(c.value)}, from {c.run}" for c in found.made.citations]
    terms = {"expects": verdict.expect or None, "tolerance": verdict.tolerance}
    cited += [f"{' ' * 12}{word} {term}" for word, term in terms.items() if term is not None]
    return Reply(verdict_json(verdict), [*verdict_lines(verdict), *cited])
