"""`cockpit runs`, and how one run is described."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import Line, Styled, some
from glass_cockpit.evidence.change import is_stale, said
from glass_cockpit.evidence.events import NOT_WRITTEN, Output, RunEvent, RunFinished
from glass_cockpit.evidence.history import run_status
from glass_cockpit.evidence.invocation import printed_tail
from glass_cockpit.evidence.values import plain, shown
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import status_word
from glass_cockpit.project.view import Project
lazy from glass_cockpit.project.waiting import wait_until

_MOST_PRINTED_LINES = 60


def runs(
    project: Project,
    id: Annotated[str | None, Doc("Show this run alone, with the end of its output.", "RUN")] = None,
    *,
    limit: Annotated[int | None, Doc("Show only the newest N.", "N")] = None,
    wait: Annotated[float | None, Doc("Wait this long for RUN to end.", "SECONDS")] = None,
) -> Reply:
    """List recorded runs, newest first, and whether each is stale."""
    project.require_project()
    if id is not None:
        return _one_run(project, project.ledger.history.find_run(id).run, wait)
    found = list(islice(project.ledger.history.runs(), checked_limit(limit))) if project.has_log else []
    described = [run_json(project, run) for run in found]
    lines = [line for run in described for line in run_lines(run)]
    return Reply({"runs": described}, lines or ["No runs yet. Record one: cockpit run -- COMMAND"])


def _one_run(project: Project, run_id: str, wait: float | None) -> Reply:
    host = project.checkout.host
    wait_until(project, lambda: run_status(project.ledger.history.find_run(run_id), host) != "running", wait)
    data = run_json(project, run := project.ledger.history.find_run(run_id))
    ended = [*output_lines(run, "  ")] if isinstance(run, RunFinished) else []
    return Reply({"runs": [data]}, [*run_lines(data), *ended, *printed_lines(project, run)])


def printed_lines(project: Project, run: RunEvent, most: int = _MOST_PRINTED_LINES) -> list[Line]:
    """The end of what a run has printed: from `local/`, else the little that the log has."""
    text = printed_tail(project.checkout, run.run) or getattr(run, "output_tail", "")
    return ["Its output ends:", *(f"  {line}" for line in text.splitlines()[-most:])] if text else []


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and not 0 <= limit < 2**31:
        raise CockpitError("usage", f"--limit cannot be {limit}.", "Give a whole number, 0 or more.")
    return limit


def run_json(project: Project, run: RunEvent) -> dict[str, Any]:
    common = {"id": run.run, "command": run.command_line, "arguments": run.command, "directory": run.directory}
    common |= {"commit": run.commit, "branch": run.branch, "actor": run.actor, "host": run.host}
    if not isinstance(run, RunFinished):
        status = run_status(run, project.checkout.host)
        return common | {"status": status, "stale": False, "reasons": [], "started": run.time, "outputs": []}
    changes = project.ledger.staleness.changes(run)
    return common | {
        "status": run.status,
        "stale": is_stale(changes),
        "reasons": [change.reason for change in said(changes)],
        "started": run.started,
        "finished": run.time,
        "seconds": run.seconds,
        "exit_status": run.exit_status,
        "python": run.python or None,
        "observers": run.observers,
        "recipe": run.recipe,
        "task": next(iter(run.task.values()), None),
        "rerun_of": run.rerun_of or None,
        "outputs": [{"path": output.path, "values": _values(output, plain)} for output in run.outputs],
    }


def run_lines(run: dict[str, Any]) -> Iterator[Line]:
    """From `run_json`."""
    freshness = "stale" if run["stale"] else "unknown" if run["reasons"] else "fresh" if "recipe" in run else ""
    when = Styled(run["started"][:16].replace("T", " ") + " UTC", "quiet")
    command = run["command"] + ("" if run.get("task") is None else f"  (task {run['task']})")
    yield f"{run['id']}  ", status_word(run["status"], 12), status_word(freshness, 8), when, "  ", command
    if run["reasons"]:
        yield " " * 12, some(run["reasons"], 2)


def output_lines(run: RunFinished, indent: str) -> Iterator[Line]:
    for output in run.outputs[:12]:
        yield indent, "wrote ", output.path
        values = list(_values(output, shown).items())
        for field, value in values[:12]:
            yield f"{indent}  ", f"{output.path}#{field} = {value}"
        if values[12:]:
            yield f"{indent}  and more fields"
    if run.outputs[12:]:
        yield f"{indent}and {len(run.outputs) - 12} more outputs"


def _values(output: Output, form: Any) -> dict[str, Any]:
    return {field: form(value) for field, value in output.values.items() if value != NOT_WRITTEN}
