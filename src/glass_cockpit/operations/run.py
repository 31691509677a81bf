"""`cockpit run`."""

import signal
from collections.abc import Iterator, Sequence
from typing import Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import Line, Styled, some
from glass_cockpit.evidence.change import said
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.recording import Recorded, Recording
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.runs import output_lines, run_json
from glass_cockpit.operations.wording import claim_counts, counts_line, status_word
from glass_cockpit.project.gate import log_verdicts
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.process import Ending
from glass_cockpit.recorder.strace import SWITCH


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
    recording = Recording(project.checkout, command, input, project.config.ignore)
    log_verdicts(project)
    project.log.append([recording.start_event()], project.actor.name)
    try:
        recorded = _execute(project, recording)
    finally:
        recording.session.scratch.close()
    finished = project.log.append(recorded.events, project.actor.name)[-1]
    assert isinstance(finished, RunFinished)
    project.look_again()
    log_verdicts(project)
    summary = list(_summary(project, finished, recorded.contested))
    return Reply(run_json(project, finished), notes=summary, exit_status=finished.exit_status)


def _execute(project: Project, recording: Recording) -> Recorded:
    """Whatever goes wrong, the run is not left running."""
    ending = Ending(126, False, b"")
    try:
        ending = recording.execute(project.stdout)
        project.look_again()
        return recording.account(ending, project.ledger)
    except (CockpitError, OSError, KeyboardInterrupt) as error:
        stopped = isinstance(error, KeyboardInterrupt)
        ending = ending._replace(
            exit_status=-signal.SIGINT if stopped else ending.exit_status or 2, interrupted=stopped
        )
        project.log.append([recording.bare_finish(ending)], project.actor.name)
        raise


def _summary(project: Project, run: RunFinished, contested: list[str]) -> Iterator[Line]:
    ended = f" with exit status {run.exit_status}" if run.status == "failed" else ""
    observers = Styled(f"  [{', '.join(run.observers)}]", "quiet")
    yield f"cockpit: {run.run} ", status_word(run.status), f"{ended} in {run.seconds:.1f} s", observers
    yield from output_lines(run, "  ") if run.outputs else ["  It wrote no file, so there is nothing to cite."]
    if contested:
        yield f"  Not credited with {some(contested)}: another run was writing there at the same time."
    for change in said(project.ledger.staleness.changes(run))[:3]:
        yield "  ", status_word("stale" if change.kind == "changed" else "unknown"), f" from the start: {change.reason}"
    if run.status == "failed" and "strace" in run.observers:
        yield f"  Setuid programs, debuggers and profilers fail under strace; {SWITCH}=0 turns it off."
    settled = [v for v in project.verdicts(hurried=True) if any(c.latest_run == run.run for c in v.citations)]
    if settled:
        yield "  Claims on this recipe: ", *counts_line(claim_counts(settled))
