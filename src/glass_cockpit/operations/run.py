"""`cockpit run`. The command starts as early as it can, and the rest of our work is done while it runs."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext, suppress
from importlib import import_module
from typing import Annotated, Literal

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.limits import require_text
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.liveness import current_job
from glass_cockpit.recorder.strace import Strace
lazy from glass_cockpit.evidence.accounting import Account, account_for
lazy from glass_cockpit.evidence.invocation import Origin
lazy from glass_cockpit.evidence.recording import Recording
lazy from glass_cockpit.evidence.shell_line import read_line
lazy from glass_cockpit.operations.jobs.submitted import run_on_slurm, sbatch_options
lazy from glass_cockpit.operations.run_summary import run_reply
lazy from glass_cockpit.project.gate import log_verdicts
lazy from glass_cockpit.recorder.process import Ending
lazy from glass_cockpit.research.loops import loop_event

On = Annotated[Literal["slurm"] | None, Doc("Submit it to a cluster that shares this folder, and wait.")]
Sbatch = Annotated[str | None, Doc("With --on slurm: options for sbatch, in one word.", "'OPTIONS'")]
NEEDED_AFTERWARDS = (
    ".evidence.accounting",
    ".evidence.judge",
    ".source.outliner",
    ".research.loops",
    ".operations.run_summary",
)


def run(
    project: Project,
    command: Annotated[Sequence[str], Doc("The command and its arguments.", "-- CMD")],
    *,
    input: Annotated[Sequence[str], Doc("A file or folder that it depends on and no observer can see.", "PATH")] = (),
    shell: Annotated[bool, Doc("CMD is a shell line, which runs under bash -o pipefail.")] = False,
    on: On = None,
    sbatch: Sbatch = None,
) -> Reply:
    """Run a command, and record what it uses and writes.

    The command behaves as it does without Cockpit, and its exit status is Cockpit's. A summary follows on stderr.
    With --json the command's own output goes to stderr too, so that stdout holds only the JSON.
    """
    project.require_project()
    inputs = list(map(os.path.abspath, input))
    with _as_launched(" ".join(command)) if shell else nullcontext(command) as words:
        if on or sbatch is not None:
            return run_on_slurm(project, words, inputs, sbatch_options(on, sbatch) or [])
        run_id, contested, loop = _record(project, words, inputs)

    return run_reply(project, run_id, contested, loop)


def record_line(project: Project, line: str) -> str:
    """Runs a shell line for another operation, and gives the run's id."""
    with _as_launched(line) as words:
        return _record(project, words, [])[0]


@contextmanager
def _as_launched(line: str) -> Iterator[Sequence[str]]:
    launch, environment = read_line(require_text(line, "The command"), os.getcwd()), dict(os.environ)
    os.environ.update(launch.variables)
    try:
        with chdir(launch.folder):
            yield launch.command
    finally:
        os.environ.clear()
        os.environ.update(environment)


def _record(project: Project, command: Sequence[str], inputs: Sequence[str]) -> tuple[str, list[str], str]:
    """The run's id, the files that it wrote while another run did, and what to say of a loop."""
    recording = begin(project, command, inputs)
    contested = complete(project, recording, meanwhile=lambda: _prepare(project))
    try_to_log_verdicts(project)
    # Batch jobs that a queue happens to start in turn are a sweep.
    return recording.run, contested, "" if current_job() else notice_loop(project, recording.run)


def begin(project: Project, command: Sequence[str], inputs: Sequence[str], origin: Origin | None = None) -> Recording:
    # These start processes, which get on with it while we import.
    strace = Strace(os.environ)
    project.prepare_to_write()

    recording = Recording(project.checkout, command, inputs, project.config.ignore, strace, origin)
    project.log.append([recording.start_event()], project.actor)
    return recording


def complete(project: Project, recording: Recording, meanwhile: Callable[[], None]) -> list[str]:
    """Runs the command, and logs its end. Gives the files that it wrote while another run did."""
    try:
        account = _execute(project, recording, meanwhile)
        # Before it is closed, or for a moment its outputs would be nobody's.
        project.log.append(account.events, project.actor)
    finally:
        recording.session.scratch.close()
    return account.contested


def _execute(project: Project, recording: Recording, meanwhile: Callable[[], None]) -> Account:
    """Whatever goes wrong, the run is not left running."""
    ending = Ending(126, False)
    try:
        ending = recording.execute(project.stdout, meanwhile)
        project.look_again()
        return account_for(recording, ending, project.ledger)
    except (Exception, KeyboardInterrupt) as error:
        stopped = isinstance(error, KeyboardInterrupt)
        status = -signal.SIGINT if stopped else ending.exit_status or 2
        project.log.append(
            [recording.bare_finish(ending._replace(exit_status=status, interrupted=stopped))], project.actor
        )
        raise


def _prepare(project: Project) -> None:
    try_to_log_verdicts(project)
    for module in NEEDED_AFTERWARDS:
        import_module(module, "glass_cockpit")


def notice_loop(project: Project, run_id: str) -> str:
    """Raises the decision, and gives the line that tells of it."""
    with suppress(CockpitError, OSError):
        if (last := project.ledger.history.finished(run_id)) and (event := loop_event(project.ledger, last)):
            project.log.append([event], project.actor)
            return f"{event.decision} asks the person: {event.question}"
    return ""


def try_to_log_verdicts(project: Project) -> None:
    """Only replay needs these, so a failure to log them must not cost the run."""
    with suppress(CockpitError, OSError):
        project.look_again()
        log_verdicts(project)
