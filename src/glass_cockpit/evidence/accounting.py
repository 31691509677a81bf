"""What a run that has ended used and wrote, as events."""

import os
from itertools import islice
from typing import NamedTuple

import msgspec

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.text import storable
from glass_cockpit.evidence.events import Output, Resumed, RunFinished
from glass_cockpit.evidence.invocation import Invocation, keep_invocation, recipe_of
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.manifest import ManifestBuilder
from glass_cockpit.evidence.outputs import Outputs
from glass_cockpit.evidence.recording import Recording
from glass_cockpit.evidence.secret_names import masked_name
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.writes import Writes
from glass_cockpit.log.event import Event
from glass_cockpit.recorder.observation import Observation
from glass_cockpit.recorder.process import Ending
from glass_cockpit.recorder.variables import ARRAY_TASK, recipe_variables


class Account(NamedTuple):
    events: list[Event]
    contested: list[str]
    """Files that it wrote while another run did too."""


def account_for(recording: Recording, ending: Ending, ledger: Ledger) -> Account:
    """`ledger` must be one made after the run ended."""
    session, checkout, snapshots = recording.session, ledger.checkout, Snapshots(ledger.checkout)
    seen = session.observe(ledger.disk.library, ending)
    variables = recipe_variables(seen.variables)
    recipe = _recipe(recording, variables)
    inputs = recording.inputs or _inputs_given_before(ledger, recipe)

    writes = Writes(session, seen, ledger.history.outputs())
    outputs = Outputs(session, seen, ledger, snapshots, recipe, recording.redactor.text)
    outputs.take(writes.writes)
    builder = ManifestBuilder(session, seen, ledger, snapshots, writes.paths - outputs.unchanged, writes.paths)
    manifest = builder.build(inputs, outputs.needs, recording.redactor.text)

    def masked[Named: (Output, Resumed)](record: Named) -> Named:
        return msgspec.structs.replace(record, path=masked_name(record.path, recording.redactor.text))

    stdin, stdout = (path and recording.logged_name(path) for path in session.redirections)
    finished = msgspec.structs.replace(
        recording.bare_finish(ending),
        recipe=recipe,
        manifest=manifest.manifest,
        observers=seen.observers,
        python=", ".join(sorted(seen.probe.values("python"))),
        inputs=list(map(recording.logged_name, inputs)),
        variables=list(map(storable, variables)),
        outputs=list(map(masked, outputs.outputs)),
        resumed=list(map(masked, outputs.resumed)),
        stdin=stdin,
        stdout=stdout,
        task={name: int(value) for name, value in variables.items() if name in ARRAY_TASK and value.isdecimal()},
    )
    keep_invocation(checkout, finished, _invocation(recording, seen, writes, finished))
    events: list[Event] = [finished] if ledger.history.manifest(manifest.manifest) else [manifest, finished]
    return Account(events, list(map(checkout.name, writes.contested)))


def _recipe(recording: Recording, variables: dict[str, str]) -> str:
    origin, checkout = recording.origin, recording.session.checkout
    if origin.recipe and (origin.only_with is None or variables.keys() <= {*origin.only_with}):
        return origin.recipe
    folder = checkout.name(recording.session.folder)
    return recipe_of(checkout, recording.command, folder, variables, recording.redactor)


def _invocation(recording: Recording, seen: Observation, writes: Writes, run: RunFinished) -> Invocation:
    checkout = recording.session.checkout
    written = (checkout.name(path) for path, use in seen.uses.items() if use.written_at)
    return Invocation(
        command=list(map(as_name, recording.command)),
        variables={as_name(name): as_name(value) for name, value in seen.variables.items()},
        unset=seen.unset,
        search_path=as_name(recording.session.environment.get("PATH", "")),
        root=as_name(checkout.root),
        sbatch=recording.origin.sbatch,
        also_wrote=list(islice((name for name in written if not run.output(name)), 100)),
        wrote_unseen=not all(write.seen for write in writes.writes),
    )


def _inputs_given_before(ledger: Ledger, recipe: str) -> list[str]:
    """A repeat that forgot --input would support the claim without depending on that input."""
    earlier = ledger.history.latest_of(recipe)
    return list(filter(os.path.exists, map(ledger.checkout.path, earlier.inputs if earlier else ())))
