"""Premises: untested assumptions, the files that they stand on, and what rests on them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from glass_cockpit.base.findings import Finding, Rule
from glass_cockpit.base.hashing import NotHashedYet
from glass_cockpit.base.text import some
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.research.events import PremiseStatus, PremiseUpdated, Risk
from glass_cockpit.research.lookup import histories, merged

RULES = (
    Rule(
        "premise-rejected",
        "warn",
        "A person rejected a premise, and a claim that is not retired rests on it.",
        "Retire the claim, or have a person resolve the premise anew.",
    ),
    Rule(
        "premise-ground-changed",
        "warn",
        "A file that a premise stands on has changed since it was stated or last resolved.",
        "Have a person resolve it: `cockpit premise --id ID --status verified`, or `rejected`.",
    ),
)


class Premise(NamedTuple):
    id: str
    text: str
    status: PremiseStatus
    stated_risk: Risk
    comment: str
    supports: list[str]
    grounds: list[str]
    changed: list[str]

    @property
    def risk(self) -> Risk:
        return "high" if self.changed else self.stated_risk


def all_premises(ledger: Ledger) -> list[Premise]:
    return [
        premise_from(updates, ledger.disk) for updates in histories(ledger.history.index, "premise", PremiseUpdated)
    ]


def premise_from(updates: Sequence[PremiseUpdated], disk: Disk) -> Premise:
    last = merged(updates)
    grounds = {path: digest for update in updates for path, digest in update.grounds.items()}
    return Premise(
        id=last.premise,
        text=last.text or "",
        status=last.status or "open",
        stated_risk=last.risk or "medium",
        comment=last.comment or "",
        supports=list(dict.fromkeys(card for update in updates for card in update.supports)),
        grounds=list(grounds),
        changed=[path for path, digest in grounds.items() if _has_changed(disk, path, digest)],
    )


def _has_changed(disk: Disk, path: str, digest: str) -> bool:
    try:
        return (disk.digest(path) or "") != digest
    except NotHashedYet:
        return False
    except OSError:
        return True


def premise_findings(premises: Iterable[Premise], retired: set[str]) -> Iterator[Finding]:
    for premise in premises:
        claims = [card for card in premise.supports if card.startswith("C-") and card not in retired]
        if premise.status == "rejected" and claims:
            message = f"{some(claims)} rested on {premise.id}, which was rejected: {premise.text}"
            yield Finding("premise-rejected", "warn", message, f"cockpit retire {claims[0]} --why 'REASON'")
        elif premise.status != "rejected" and premise.changed:
            message = f"{premise.id} is high risk, since {some(premise.changed)} changed: {premise.text}"
            fix = f"A person resolves it: cockpit premise --id {premise.id} --status verified"
            yield Finding("premise-ground-changed", "warn", message, fix, premise.changed[0])
