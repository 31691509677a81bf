"""What a run that has ended used and wrote, as events."""

import os
from typing import NamedTuple

import msgspec

from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.text import storable
from glass_cockpit.evidence.invocation import keep_invocation
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.manifest import ManifestBuilder
from glass_cockpit.evidence.outputs import Outputs
from glass_cockpit.evidence.recording import Recording
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.writes import Writes
from glass_cockpit.log.event import Event
from glass_cockpit.recorder.process import Ending
from glass_cockpit.recorder.variables import recipe_variables


class Account(NamedTuple):
    events: list[Event]
    contested: list[str]
    """Files that it wrote while another run did too."""


def account_for(recording: Recording, ending: Ending, ledger: Ledger) -> Account:
    """`ledger` must be one made after the run ended."""
    session, checkout, snapshots = recording.session, ledger.checkout, Snapshots(ledger.checkout)
    seen = session.observe(ledger.disk.library)
    keep_invocation(checkout, recording.run, recording.command, seen.variables)
    variables = recipe_variables(seen.variables)
    recipe = _recipe(recording, variables)
    inputs = recording.inputs or _inputs_given_before(ledger, recipe)

    writes = Writes(session, seen, ledger.history.outputs())
    outputs = Outputs(session, seen, ledger, snapshots, recipe, recording.redactor.text)
    outputs.take(writes.writes)
    builder = ManifestBuilder(session, seen, ledger, snapshots, writes.paths - outputs.unchanged, writes.paths)
    manifest = builder.build(inputs, outputs.needs)

    finished = msgspec.structs.replace(
        recording.bare_finish(ending),
        recipe=recipe,
        manifest=manifest.manifest,
        observers=seen.observers,
        python=", ".join(sorted(seen.probe.values("python"))),
        inputs=list(map(checkout.name, inputs)),
        variables=list(map(storable, variables)),
        outputs=outputs.outputs,
        resumed=outputs.resumed,
    )
    events: list[Event] = [finished] if ledger.history.manifest(manifest.manifest) else [manifest, finished]
    return Account(events, list(map(checkout.name, writes.contested)))


def _recipe(recording: Recording, variables: dict[str, str]) -> str:
    """The same in every clone: the root is spelled `.`, and secrets are left out."""
    checkout, redactor = recording.session.checkout, recording.redactor
    command = redactor.command([word.replace(checkout.root, ".") for word in recording.command])
    settings = {name: redactor.text(value.replace(checkout.root, ".")) for name, value in variables.items()}
    return short_digest(ascii([command, checkout.name(recording.session.folder), settings]))


def _inputs_given_before(ledger: Ledger, recipe: str) -> list[str]:
    """A repeat that forgot --input would support the claim without depending on that input."""
    earlier = ledger.history.latest_of(recipe)
    return list(filter(os.path.exists, map(ledger.checkout.path, earlier.inputs if earlier else ())))
