"""What `cockpit run` says when its command has ended."""

from collections.abc import Iterator

from glass_cockpit.base.text import Line, Styled, some
from glass_cockpit.evidence.change import said
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.runs import output_lines, run_json
from glass_cockpit.operations.wording import claim_counts, counts_line, status_word
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.strace import SWITCH


def run_reply(project: Project, run_id: str, contested: list[str], loop: str = "") -> Reply:
    run = project.ledger.history.finished(run_id)
    assert run
    notes = [*_summary(project, run, contested), *([f"  {loop}"] if loop else [])]
    return Reply(run_json(project, run), notes=notes, exit_status=run.exit_status)


def _summary(project: Project, run: RunFinished, contested: list[str]) -> Iterator[Line]:
    ended = f" with exit status {run.exit_status}" if run.status == "failed" else ""
    observers = Styled(f"  [{', '.join(run.observers)}]", "quiet")
    yield f"cockpit: {run.run} ", status_word(run.status), f"{ended} in {run.seconds:.1f} s", observers
    yield from output_lines(run, "  ")
    if run.status == "succeeded" and not run.outputs:
        yield "  It wrote no file, so there is nothing to cite."
    if contested:
        yield f"  Not credited with {some(contested)}: another run was writing there at the same time."
    for change in said(project.ledger.staleness.changes(run))[:3]:
        yield "  ", status_word("stale" if change.kind == "changed" else "unknown"), f" from the start: {change.reason}"
    if run.status == "failed" and "strace" in run.observers:
        yield f"  Setuid programs, debuggers and profilers fail under strace; {SWITCH}=0 turns it off."
    settled = [v for v in project.verdicts(hurried=True) if any(c.latest_run == run.run for c in v.citations)]
    if settled:
        yield "  Claims on this recipe: ", *counts_line(claim_counts(settled))
