"""A run in progress, and the events for its start and its end."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from glass_cockpit.base.actor import RUN_VARIABLE
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.clock import utc_now
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.hashing import short_digest
from glass_cockpit.base.ids import new_id
from glass_cockpit.base.limits import require_text
from glass_cockpit.evidence.events import RunFinished, RunStarted
from glass_cockpit.evidence.invocation import Origin, output_excerpt, run_folder
from glass_cockpit.evidence.secret_names import masked_name
from glass_cockpit.log.redaction import Redactor
from glass_cockpit.recorder.liveness import current_job, launching_script, process_birth
from glass_cockpit.recorder.process import Ending, as_executed
from glass_cockpit.recorder.session import Session
from glass_cockpit.recorder.strace import Strace

_BATCH_VARIABLES = (RUN_VARIABLE, "SLURM_ARRAY_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "WANDB_SWEEP_ID")
_TAIL_CHARACTERS = 400


def current_batch() -> str:
    return next(filter(None, map(os.environ.get, _BATCH_VARIABLES)), None) or launching_script()


class Recording:
    def __init__(
        self,
        checkout: Checkout,
        command: Sequence[str],
        inputs: Sequence[str],
        ignore: Sequence[str],
        strace: Strace,
        origin: Origin | None = None,
    ) -> None:
        self.origin = origin or Origin()
        self._checkout, self.command, self.run = checkout, command, new_id("R")
        require_text(" ".join(command), "The command")
        self.inputs = list(inputs)
        if absent := [path for path in inputs if not os.path.exists(path)]:
            raise CockpitError(
                "input-not-found", f"--input {absent[0]} does not exist. Nothing was run.", "Check the path."
            )
        self.session = Session(checkout, self.run, as_executed(command), ignore, strace)
        self._started = utc_now()
        self._batch = self.origin.batch or current_batch()
        self.redactor = Redactor(self.session.environment, command, checkout.home)
        self._shared: dict[str, Any] = {
            "run": self.run,
            "command": self.redactor.command(command),
            "directory": self.logged_name(self.session.folder),
            "commit": checkout.git.head.commit if checkout.git else "",
            "host": checkout.host,
        }

    def logged_name(self, path: str) -> str:
        return masked_name(self._checkout.name(path), self.redactor.text)

    def start_event(self) -> RunStarted:
        return RunStarted(
            **self._shared, pid=os.getpid(), pid_birth=process_birth(os.getpid()) or "", job=current_job()
        )

    def execute(self, stdout: int, meanwhile: Callable[[], None]) -> Ending:
        os.makedirs(folder := run_folder(self._checkout, self.run))
        return self.session.run(f"{folder}/output", stdout, meanwhile)

    def bare_finish(self, ending: Ending) -> RunFinished:
        """The end of a run, with nothing of what it used. On its own it can back no claim."""
        return RunFinished(
            **self._shared,
            status="interrupted" if ending.interrupted else "failed" if ending.exit_status else "succeeded",
            exit_status=ending.exit_status,
            started=self._started,
            seconds=ending.seconds,
            recipe="",
            manifest="",
            observers=[],
            batch=self._batch and short_digest(self._batch),
            rerun_of=self.origin.run,
            output_tail=output_excerpt(ending.output_tail, self.redactor, _TAIL_CHARACTERS),
        )
