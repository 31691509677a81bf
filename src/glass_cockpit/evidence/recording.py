"""A recorded run as events: one when it starts, and those that say what it used and wrote."""

import os
import re
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.ids import new_id
from glass_cockpit.base.limits import require_text
from glass_cockpit.base.text import storable
from glass_cockpit.evidence.events import RunFinished, RunStarted
from glass_cockpit.evidence.invocation import keep_invocation, run_folder
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.manifest import ManifestBuilder
from glass_cockpit.evidence.outputs import Outputs
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.writes import Writes
from glass_cockpit.log.event import Event
from glass_cockpit.log.redaction import Redactor
from glass_cockpit.log.store import utc_now
from glass_cockpit.recorder.liveness import process_birth
from glass_cockpit.recorder.process import Ending, as_executed
from glass_cockpit.recorder.session import Session
from glass_cockpit.recorder.variables import recipe_variables

_TAIL_CHARACTERS = 400
_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)"


class Recorded(NamedTuple):
    events: list[Event]
    contested: list[str]
    """Files that it wrote while another run did too."""


class Recording:
    def __init__(
        self, checkout: Checkout, command: Sequence[str], inputs: Sequence[str], ignore: Sequence[str]
    ) -> None:
        self._checkout, self._command, self.run = checkout, command, new_id("R")
        require_text(" ".join(command), "The command")
        self._inputs = [os.path.abspath(path) for path in inputs]
        if absent := [path for path in inputs if not os.path.exists(path)]:
            raise CockpitError(
                "input-not-found", f"--input {absent[0]} does not exist. Nothing was run.", "Check the path."
            )
        self.session = Session(checkout, self.run, as_executed(command), ignore)
        self._started, self._seconds = utc_now(), 0.0
        self._redactor = Redactor(self.session.environment, command, checkout.home)
        self._shared: dict[str, Any] = {
            "run": self.run,
            "command": self._redactor.command(command),
            "directory": checkout.name(self.session.folder),
            "commit": checkout.git.head.commit if checkout.git else "",
            "host": checkout.host,
        }

    def start_event(self) -> RunStarted:
        return RunStarted(**self._shared, pid=os.getpid(), pid_birth=process_birth(os.getpid()) or "")

    def execute(self, stdout: int) -> Ending:
        os.makedirs(folder := run_folder(self._checkout, self.run))
        self._started, began = utc_now(), time.monotonic()
        try:
            return self.session.run(f"{folder}/output", stdout)
        finally:
            self._seconds = round(time.monotonic() - began, 3)

    def account(self, ending: Ending, ledger: Ledger) -> Recorded:
        """What the run used and wrote. `ledger` must be one made after it ended."""
        session, snapshots = self.session, Snapshots(self._checkout)
        seen = session.observe(ledger.disk.library)
        keep_invocation(self._checkout, self.run, self._command, seen.variables)
        recipe = self._recipe(seen.variables)
        writes = Writes(session, seen, ledger.history.outputs())
        outputs = Outputs(session, seen, ledger, snapshots, recipe, self._redactor.text)
        outputs.take(writes.writes)
        builder = ManifestBuilder(session, seen, ledger, snapshots, writes.paths - outputs.unchanged, writes.paths)
        inputs = self._inputs or self._inputs_given_before(ledger, recipe)
        manifest = builder.build(inputs, outputs.needs)
        finished = msgspec.structs.replace(
            self.bare_finish(ending),
            recipe=recipe,
            manifest=manifest.manifest,
            observers=seen.observers,
            python=", ".join(sorted(seen.probe.values("python"))),
            inputs=list(map(self._checkout.name, inputs)),
            variables=list(map(storable, recipe_variables(seen.variables))),
            outputs=outputs.outputs,
            resumed=outputs.resumed,
        )
        known = ledger.history.manifest(manifest.manifest)
        return Recorded([finished] if known else [manifest, finished], list(map(self._checkout.name, writes.contested)))

    def bare_finish(self, ending: Ending) -> RunFinished:
        """The end of a run, with nothing of what it used. On its own it can back no claim."""
        text = re.sub(_ESCAPE_SEQUENCE, "", ending.output_tail[-16384:].decode(errors="replace"))
        return RunFinished(
            **self._shared,
            status="interrupted" if ending.interrupted else "failed" if ending.exit_status else "succeeded",
            exit_status=ending.exit_status,
            started=self._started,
            seconds=self._seconds,
            recipe="",
            manifest="",
            observers=[],
            # Redacted before it is cut, or half a secret would no longer be recognised.
            output_tail=self._redactor.text(text).rstrip()[-_TAIL_CHARACTERS:],
        )

    def _inputs_given_before(self, ledger: Ledger, recipe: str) -> list[str]:
        """A repeat that forgot --input would support the claim without depending on that input."""
        earlier = ledger.history.latest_of(recipe)
        return list(filter(os.path.exists, map(self._checkout.path, earlier.inputs if earlier else ())))

    def _recipe(self, variables: dict[str, str]) -> str:
        """The same in every clone: the root is spelled `.`, and secrets are left out."""
        root = self._checkout.root
        command = self._redactor.command([word.replace(root, ".") for word in self._command])
        settings = {
            name: self._redactor.text(value.replace(root, ".")) for name, value in recipe_variables(variables).items()
        }
        return short_digest(ascii([command, self._shared["directory"], settings]))
