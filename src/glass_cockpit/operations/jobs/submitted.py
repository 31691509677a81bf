"""`cockpit run --on slurm`, and the options for sbatch."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.text import Line
from glass_cockpit.evidence.invocation import Origin
from glass_cockpit.evidence.recording import current_batch
from glass_cockpit.evidence.rerun.repeat import Job
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.jobs.cluster import Batch
from glass_cockpit.operations.jobs.task import Task
from glass_cockpit.operations.jobs.worker import Outcome
from glass_cockpit.operations.run import notice_loop, try_to_log_verdicts
from glass_cockpit.operations.run_summary import run_reply
from glass_cockpit.operations.runs import run_json, run_lines
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.process import redirections
from glass_cockpit.recorder.slurm import require_slurm

# sbatch takes any clear start of a long option, as in `--depend`.
_OURS = r"--wr[ap]*(=.*)?|--wait|-W|--te[a-z-]*|--qu[iet]*|-Q"
_OTHER_CLUSTER = r"--clusters?(=.*)?|-M.*"
_OF_ONE_SUBMISSION = r"--(?:ar|be|dep|dea)[a-z]*(=.*)?|-[adb](.+)?"


def sbatch_options(on: str | None, typed: str | None) -> list[str] | None:
    """None if none were given."""
    if typed is not None and not on:
        raise CockpitError("usage", "--sbatch goes with --on slurm. Nothing was run.", "Add --on slurm.")
    try:
        words = shlex.split(as_name(typed or ""))
    except ValueError as error:
        raise CockpitError(
            "usage", f"--sbatch cannot be read: {error}. Nothing was run.", "Close its quotes."
        ) from None
    if ours := [word for word in words if re.fullmatch(_OURS, word)]:
        message = (
            f"Cockpit writes the job's script and waits for it, so --sbatch cannot have {ours[0]}. Nothing was run."
        )
        raise CockpitError("usage", message, f"Leave out {ours[0]}.")
    if any(re.fullmatch(_OTHER_CLUSTER, word) for word in words):
        # The job would be sought, released and cancelled by its number on this cluster.
        message = "Only sbatch would know of the cluster that --sbatch names. Nothing was run."
        raise CockpitError("usage", message, "Set SLURM_CLUSTERS=NAME, which all of Slurm's programs read.")
    return None if typed is None else words


def for_a_repeat(options: Sequence[str]) -> Iterator[str]:
    """A repeat is one task, in the order of its own plan."""
    words = iter(options)
    for word in words:
        if not (found := re.fullmatch(_OF_ONE_SUBMISSION, word)):
            yield word
        elif not found.lastindex:
            next(words, None)


def run_on_slurm(project: Project, command: Sequence[str], inputs: Sequence[str], options: list[str]) -> Reply:
    require_slurm()
    name = project.checkout.name
    stdin, stdout = (path and name(path) for path in redirections(project.stdout))
    is_array = any(re.match("--array|-a", word) for word in options)
    origin = Origin(batch=current_batch() or ("" if is_array else os.urandom(8).hex()), sbatch=options)
    job = Job(list(map(as_name, command)), name(os.getcwd()), origin, list(map(name, inputs)), stdin)
    job.stdout = "" if is_array else stdout
    outcomes: list[Outcome] = []
    batch = Batch(project, "run", {0: Task(job)}, lambda _, outcome: outcomes.append(outcome))
    stopped = batch.run(meanwhile=_Follower(2 if job.stdout else project.stdout).pass_on)
    try_to_log_verdicts(project)
    reply = _reply(project, [outcome for outcome in outcomes if outcome.status != "running"], stopped)
    return reply._replace(exit_status=-stopped or reply.exit_status)


def _reply(project: Project, outcomes: list[Outcome], stopped: int) -> Reply:
    runs = [project.ledger.history.find_run(outcome.run) for outcome in outcomes if outcome.run]
    if not runs and stopped:
        raise KeyboardInterrupt
    if not runs:
        raise Refused("job-failed", outcomes[0].detail, outcomes[0].fix or "Submit it again.")
    if len(outcomes) == 1 and project.ledger.history.finished(runs[0].run):
        reply = run_reply(project, runs[0].run, [], notice_loop(project, runs[0].run))
        # The signal was the job's, not ours; and a job that was told to stop has not succeeded.
        status = 128 - reply.exit_status if reply.exit_status < 0 else reply.exit_status
        return reply._replace(exit_status=status or int(not outcomes[0].is_good))
    described = [run_json(project, run) for run in runs]
    notes: list[Line] = [
        *(line for run in described for line in run_lines(run)),
        *(o.detail for o in outcomes if o.detail),
    ]
    failed = not all(outcome.is_good for outcome in outcomes)
    return Reply({"runs": described} if outcomes[1:] else described[0], notes=notes, exit_status=int(failed))


class _Follower:
    """Passes on what jobs print, as it arrives in their files."""

    def __init__(self, stream: int) -> None:
        self._stream, self._passed = stream, Counter[str]()

    def pass_on(self, files: list[str]) -> None:
        for path in files:
            with suppress(OSError), open(path, "rb") as file, open(self._stream, "wb", closefd=False) as stream:
                file.seek(self._passed[path])
                while chunk := file.read(65536):
                    self._passed[path] += stream.write(chunk)
