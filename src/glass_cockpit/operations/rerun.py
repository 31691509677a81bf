"""`cockpit rerun`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Annotated

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.files import Busy, locked
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.rerun.plan import Plan
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.jobs.schedule import Schedule
from glass_cockpit.operations.rerun_wording import Progress, ending, nothing_to_do, plan_json, plan_lines
from glass_cockpit.operations.run import On, Sbatch, try_to_log_verdicts
from glass_cockpit.project.audience import audience_of
from glass_cockpit.project.view import Project
lazy from glass_cockpit.operations.jobs.submitted import for_a_repeat, sbatch_options


def rerun(
    project: Project,
    ids: Annotated[Sequence[str], Doc("Claims or runs. By default, the claims that need a recheck.", "ID")] = (),
    *,
    jobs: Annotated[int | None, Doc("How many may run at a time. By default one, or on Slurm all.", "N")] = None,
    on: On = None,
    sbatch: Sbatch = None,
    dry_run: Annotated[bool, Doc("Show the plan, and run nothing.")] = False,
    yes: Annotated[bool, Doc("As a person, allow commands that came from someone else's log.")] = False,
) -> Reply:
    """Run each stale command once, upstream first, and show the old and new values.

    It skips a run whose inputs came out the same, and exits 1 unless the claims end valid.
    Naming a fresh run tests whether it reproduces.
    """
    project.require_project()
    if jobs is not None and jobs < 1:
        raise CockpitError("usage", f"--jobs cannot be {jobs}. Nothing was run.", "Give 1 or more.")
    options = _options(on, sbatch)
    with _only_rerun(project, is_needed=project.has_log and not dry_run):
        plan, wanted = _plan(project, ids)
        schedule = Schedule(project, plan.steps(), options)
        if dry_run:
            lines = plan_lines(schedule) if schedule.entries else nothing_to_do(wanted, project.verdicts())
            return Reply({"steps": plan_json(schedule), "claims": [{"id": v.id} for v in wanted]}, lines)
        return _carry_out(project, schedule, wanted, jobs, bool(on), yes)


def _options(on: str | None, sbatch: str | None) -> list[str] | None:
    if not (on or sbatch is not None):
        return None

    if (options := sbatch_options(on, sbatch)) and options != list(for_a_repeat(options)):
        message = "A rerun sets its own order and task ids, so --sbatch cannot. Nothing was run."
        raise CockpitError("usage", message, "Leave out --array, --dependency, --begin and --deadline.")
    return options


@contextmanager
def _only_rerun(project: Project, is_needed: bool) -> Iterator[None]:
    """A second rerun waits for the first, and then plans only what that one left."""
    with ExitStack() as held:
        try:
            if is_needed:
                held.enter_context(locked(f"{project.checkout.local}/rerun-lock", 0))
        except Busy:
            if project.actor.inside_run:
                raise Refused("rerun-in-progress", "Another rerun is going. Nothing was run.", "cockpit runs") from None
            audience_of(project).note(["Another rerun is going in this checkout; waiting for it to end."])
            held.enter_context(locked(f"{project.checkout.local}/rerun-lock", float("inf")))
        yield


def _plan(project: Project, ids: Sequence[str]) -> tuple[Plan, list[Verdict]]:
    """And the claims that it is for."""
    verdicts, history, plan = project.verdicts(), project.ledger.history, Plan(project.ledger)
    claims, recipes = {v.id for v in verdicts if v.status == "recheck" and not ids}, set()
    for typed in ids:
        if typed.upper().startswith("R-") or (history.is_run(typed) and not history.is_claim(typed)):
            plan.add_run(run := _finished(project, typed))
            recipes.add(run.recipe)
        else:
            claims.add(history.find_claim(typed).made.claim)
    for verdict in verdicts:
        if verdict.id in claims:
            plan.add_claim(verdict)
        elif recipes and verdict.status != "retired":
            cited = filter(None, (history.finished(citation.run) for citation in verdict.citations))
            claims |= {verdict.id} if any(run.recipe in recipes for run in cited) else set()
    return plan, [verdict for verdict in verdicts if verdict.id in claims]


def _finished(project: Project, typed: str) -> RunFinished:
    run = project.ledger.history.find_run(typed)
    if not (isinstance(run, RunFinished) and run.recipe):
        message = f"{run.run} has not been recorded to its end, so it cannot be repeated exactly. Nothing was run."
        raise Refused("run-unfinished", message, f"cockpit runs {run.run}")
    return run


def _carry_out(
    project: Project, schedule: Schedule, wanted: list[Verdict], jobs: int | None, on_slurm: bool, yes: bool
) -> Reply:
    before, progress, stopped = project.verdicts(), Progress(project, schedule), 0
    audience_of(project).tell(plan_lines(schedule) if schedule.entries else nothing_to_do(wanted, before))
    steps = plan_json(schedule)
    if schedule.entries:
        schedule.require_leave(on_slurm, yes)
        try_to_log_verdicts(project)
        stopped = schedule.run(jobs, on_slurm, progress.report)
        project.look_again()
        project.verdicts()
        try_to_log_verdicts(project)
    reply = ending(project, progress, steps, before, wanted)
    return reply._replace(exit_status=-stopped or reply.exit_status)
