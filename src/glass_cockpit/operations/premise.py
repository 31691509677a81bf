"""`cockpit premise`."""

from collections.abc import Sequence
from typing import Annotated

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import new_id
from glass_cockpit.evidence.secret_names import require_no_secret
from glass_cockpit.log.event import Event
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.records import Subject
from glass_cockpit.project.cards import card_or_file
from glass_cockpit.project.view import Project
from glass_cockpit.research.events import PremiseStatus, PremiseUpdated, Risk
from glass_cockpit.research.premises import premise_from


def premise(
    project: Project,
    text: Annotated[str | None, Doc("What is assumed without a test.")] = None,
    *,
    id: Annotated[str | None, Doc("The premise to update.")] = None,
    risk: Annotated[Risk | None, Doc("By default, medium.")] = None,
    supports: Annotated[Sequence[str], Doc("A claim, hypothesis or task that rests on it.", "ID")] = (),
    grounds: Annotated[Sequence[str], Doc("A file whose change puts it at high risk.", "FILE", flag="ground")] = (),
    status: Annotated[PremiseStatus | None, Doc("Only a person may resolve it.")] = None,
    comment: Annotated[str | None, Doc("Why it was resolved so.", "TEXT")] = None,
) -> Reply:
    """State an untested assumption, update or resolve one, or list them.

    It is high risk once a ground changes. Rejecting it flags what rests on it.
    """
    subject = Subject(project, "premise", "premises", id, text)

    def decide() -> list[Event]:
        name, words, disk = subject.existing() or new_id("P"), subject.checked_title(), project.ledger.disk
        earlier = project.log.index.keyed(PremiseUpdated, f"premise {name}")
        old = premise_from(earlier, disk) if earlier else None
        is_resolved = old and old.status != "open"
        if status not in (None, "open") or (is_resolved and (status or words or comment)):
            command = f"cockpit premise --id {name if old else 'ID'} --status {status or 'open'}"
            project.actor.require_person("resolve a premise, or change one that is resolved", command)
        # Only a person's resolving vouches for what a known ground now holds.
        known = old.grounds if old else []
        paths = [path for typed in grounds if (path := _ground(project, typed)) not in known]
        paths += known if status not in (None, "open") else []
        resting = [require_no_secret(card_or_file(project, typed), project.redact) for typed in supports]
        digests = {path: disk.digest(path) or "" for path in paths}
        return [
            PremiseUpdated(name, words, risk, status, project.optional_text(comment, "--comment"), resting, digests)
        ]

    return subject.reply(decide, given=[risk, status, comment, supports or None, grounds or None])


def _ground(project: Project, typed: str) -> str:
    if name := next(filter(project.ledger.disk.file, project.checkout.names_for(typed)), None):
        return require_no_secret(name, project.redact)
    raise Refused("file-not-found", f"The ground {typed} is not a file. Nothing was saved.", "Name a file that exists.")
