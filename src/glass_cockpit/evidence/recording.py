"""A run in progress, and the events for its start and its end."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.ids import new_id
from glass_cockpit.base.limits import require_text
from glass_cockpit.evidence.events import RunFinished, RunStarted
from glass_cockpit.evidence.invocation import run_folder
from glass_cockpit.log.redaction import Redactor
from glass_cockpit.log.store import utc_now
from glass_cockpit.recorder.liveness import process_birth
from glass_cockpit.recorder.process import Ending, as_executed
from glass_cockpit.recorder.session import Session
from glass_cockpit.recorder.strace import Strace

_TAIL_CHARACTERS = 400
_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?)"


class Recording:
    def __init__(
        self, checkout: Checkout, command: Sequence[str], inputs: Sequence[str], ignore: Sequence[str], strace: Strace
    ) -> None:
        self._checkout, self.command, self.run = checkout, command, new_id("R")
        require_text(" ".join(command), "The command")
        self.inputs = [os.path.abspath(path) for path in inputs]
        if absent := [path for path in inputs if not os.path.exists(path)]:
            raise CockpitError(
                "input-not-found", f"--input {absent[0]} does not exist. Nothing was run.", "Check the path."
            )
        self.session = Session(checkout, self.run, as_executed(command), ignore, strace)
        self._started = utc_now()
        self.redactor = Redactor(self.session.environment, command, checkout.home)
        self._shared: dict[str, Any] = {
            "run": self.run,
            "command": self.redactor.command(command),
            "directory": checkout.name(self.session.folder),
            "commit": checkout.git.head.commit if checkout.git else "",
            "host": checkout.host,
        }

    def start_event(self) -> RunStarted:
        return RunStarted(**self._shared, pid=os.getpid(), pid_birth=process_birth(os.getpid()) or "")

    def execute(self, stdout: int, meanwhile: Callable[[], None]) -> Ending:
        os.makedirs(folder := run_folder(self._checkout, self.run))
        return self.session.run(f"{folder}/output", stdout, meanwhile)

    def bare_finish(self, ending: Ending) -> RunFinished:
        """The end of a run, with nothing of what it used. On its own it can back no claim."""
        text = re.sub(_ESCAPE_SEQUENCE, "", ending.output_tail[-16384:].decode(errors="replace"))
        return RunFinished(
            **self._shared,
            status="interrupted" if ending.interrupted else "failed" if ending.exit_status else "succeeded",
            exit_status=ending.exit_status,
            started=self._started,
            seconds=ending.seconds,
            recipe="",
            manifest="",
            observers=[],
            # Redacted before it is cut, or half a secret would no longer be recognised.
            output_tail=self.redactor.text(text).rstrip()[-_TAIL_CHARACTERS:],
        )
