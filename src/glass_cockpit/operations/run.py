"""`cockpit run`. The command starts as early as it can, and the rest of our work is done while it runs."""

import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.strace import Strace

if TYPE_CHECKING:
    from glass_cockpit.evidence.accounting import Account
    from glass_cockpit.evidence.recording import Recording

_NEEDED_AFTERWARDS = (
    ".evidence.accounting",
    ".evidence.judge",
    ".source.outliner",
    ".operations.run_summary",
    "shutil",
)


def run(
    project: Project,
    command: Annotated[Sequence[str], Doc("The command and its arguments.", "-- CMD")],
    *,
    input: Annotated[Sequence[str], Doc("A file or folder that it depends on and no observer can see.", "PATH")] = (),
) -> Reply:
    """Run a command, and record what it uses and writes.

    The command behaves as it does without Cockpit, and its exit status is Cockpit's. A summary follows on stderr.
    With --json the command's own output goes to stderr too, so that stdout holds only the JSON.
    """
    project.require_project()
    # These start processes, which get on with it while we import.
    strace = Strace(os.environ)
    project.prepare_to_write()
    from glass_cockpit.evidence.recording import Recording

    recording = Recording(project.checkout, command, input, project.config.ignore, strace)
    project.log.append([recording.start_event()], project.actor.name)
    try:
        account = _execute(project, recording)
    finally:
        recording.session.scratch.close()
    project.log.append(account.events, project.actor.name)
    _log_verdicts(project)

    from glass_cockpit.operations.run_summary import run_reply

    return run_reply(project, recording.run, account.contested)


def _execute(project: Project, recording: "Recording") -> "Account":
    """Whatever goes wrong, the run is not left running."""
    from glass_cockpit.recorder.process import Ending

    ending = Ending(126, False)
    try:
        ending = recording.execute(project.stdout, meanwhile=lambda: _prepare(project))
        project.look_again()
        from glass_cockpit.evidence.accounting import account_for

        return account_for(recording, ending, project.ledger)
    except (Exception, KeyboardInterrupt) as error:
        stopped = isinstance(error, KeyboardInterrupt)
        status = -signal.SIGINT if stopped else ending.exit_status or 2
        project.log.append(
            [recording.bare_finish(ending._replace(exit_status=status, interrupted=stopped))], project.actor.name
        )
        raise


def _prepare(project: Project) -> None:
    _log_verdicts(project)
    for module in _NEEDED_AFTERWARDS:
        import_module(module, "glass_cockpit")


def _log_verdicts(project: Project) -> None:
    """Only replay needs these, so a failure to log them must not cost the run."""
    from glass_cockpit.project.gate import log_verdicts

    with suppress(CockpitError, OSError):
        project.look_again()
        log_verdicts(project)
