"""A plan's steps as tasks: in order, each with its exact command, or with why it cannot be run."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import some
from glass_cockpit.evidence.invocation import Invocation, command_key, rerun_line
from glass_cockpit.evidence.rerun.order import rivals, upstream_first
from glass_cockpit.evidence.rerun.plan import Step, step_changes
from glass_cockpit.evidence.rerun.repeat import Job, Repeats
from glass_cockpit.operations.jobs.task import BEHIND_A_FAILURE, Report, Task
from glass_cockpit.operations.jobs.worker import Outcome
from glass_cockpit.project.view import Project
lazy from glass_cockpit.operations.jobs.cluster import Batch, require_no_earlier_jobs
lazy from glass_cockpit.operations.jobs.pool import Pool
lazy from glass_cockpit.operations.jobs.submitted import for_a_repeat
lazy from glass_cockpit.project.consent import require_consent
lazy from glass_cockpit.recorder.slurm import require_slurm


class Entry(NamedTuple):
    step: Step
    line: str
    """The command, as a person would type it in the root."""
    reason: str
    is_certain: bool
    """Otherwise it runs only if its inputs come out differently."""
    after: list[int]
    kept: Invocation | None
    job: Job | Refused

    @property
    def is_foreign(self) -> bool:
        return self.kept is None


class Schedule:
    """`sbatch` takes the place of the options that each run was submitted with."""

    def __init__(self, project: Project, steps: Sequence[Step], sbatch: list[str] | None) -> None:
        self._project, self._sbatch, self._repeats = project, sbatch, Repeats(project.checkout)
        self._places = {step: place for place, step in enumerate(upstream_first(project.ledger, steps))}
        self.entries = list(map(self._entry, self._places))

    def _entry(self, step: Step) -> Entry:
        project, kept = self._project, self._repeats.kept(step.run)
        remade = {output.path for upstream in step.after for run in upstream.runs.values() for output in run.outputs}
        changes = step_changes(project.ledger, step)
        own = [change.cause for change in changes if not change.via and change.path not in remade]
        job: Job | Refused
        try:
            job = self._repeats.job(step.run, kept)
        except Refused as refusal:
            job = refusal
        inputs = list(dict.fromkeys(change.via or change.path for change in changes))
        is_certain = bool(step.forced or own or not step.after)
        reason = step.forced or some(list(dict.fromkeys(own or [change.reason for change in changes])), 2)
        line = rerun_line(project.checkout, step.run, lead="")
        after = sorted(map(self._places.__getitem__, step.after))
        return Entry(step, line, reason if is_certain else f"if {some(inputs)} changes", is_certain, after, kept, job)

    def require_leave(self, on_slurm: bool, yes: bool) -> None:
        """Returns only if the tasks may be started."""
        if on_slurm or os.path.isdir(f"{self._project.checkout.local}/jobs"):
            if on_slurm:
                require_slurm()
            require_no_earlier_jobs(self._project)
        if foreign := [entry for place in self._runnable() if (entry := self.entries[place]).is_foreign]:
            commands = {command_key(entry.step.run): entry.line for entry in foreign}
            require_consent(self._project, commands, [entry.step.run.run for entry in foreign], yes)

    def run(self, jobs: int | None, on_slurm: bool, report: Report) -> int:
        """Gives the signal that stopped it, or 0."""
        tasks = self._tasks()
        for place, entry in enumerate(self.entries):
            if isinstance(entry.job, Refused):
                report(place, Outcome("blocked", detail=entry.job.message, fix=entry.job.fix))
            elif place not in tasks:
                report(place, BEHIND_A_FAILURE)
        if on_slurm and tasks:
            return Batch(self._project, "rerun", tasks, report).run(jobs)

        return Pool(self._project, tasks, jobs or 1, report).run()

    def _runnable(self) -> dict[int, Job]:
        found: dict[int, Job] = {}
        for place, entry in enumerate(self.entries):
            if isinstance(entry.job, Job) and all(other in found for other in entry.after):
                found[place] = entry.job
        return found

    def _tasks(self) -> dict[int, Task]:
        jobs, tasks = self._runnable(), {}
        apart = rivals({self.entries[place].step: _written(self.entries[place]) for place in jobs})
        for place, job in jobs.items():
            step, after = self.entries[place].step, self.entries[place].after
            options = list(for_a_repeat(job.origin.sbatch)) if self._sbatch is None else self._sbatch
            job = replace(job, origin=replace(job.origin, sbatch=options))
            job.unless_fresh = list(step.runs) if after and not step.forced else []
            tasks[place] = Task(job, after, sorted(map(self._places.__getitem__, apart[step])))
        return tasks


def _written(entry: Entry) -> list[str] | None:
    """None where no observer saw the writes: they are credited only to a run that was alone."""
    run, kept = entry.step.run, entry.kept
    if kept.wrote_unseen if kept and kept.command else "strace" not in run.observers:
        return None
    return [
        *(output.path for run in entry.step.runs.values() for output in run.outputs),
        *(kept.also_wrote if kept else ()),
    ]
