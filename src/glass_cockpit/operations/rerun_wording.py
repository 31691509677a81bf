"""How a rerun reads: its plan, its progress, and the table at its end."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import Line, Styled, count, shorten, some
from glass_cockpit.evidence.documents import as_text
from glass_cockpit.evidence.events import Output, RunFinished
from glass_cockpit.evidence.rerun.plan import Step
from glass_cockpit.evidence.values import plain
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.jobs.schedule import Schedule
from glass_cockpit.operations.jobs.worker import Outcome
from glass_cockpit.operations.runs import printed_lines
from glass_cockpit.operations.wording import claim_counts, counts_line, fix_line, status_word, verdict_json
from glass_cockpit.project.audience import audience_of
from glass_cockpit.project.view import Project

_INDENT = " " * 6
_PRINTED_LINES = 12
_MOST_UNCITED = 20

Row = dict[str, Any]


def plan_json(schedule: Schedule) -> list[Row]:
    return [
        {
            "run": entry.step.run.run,
            "command": entry.step.run.command_line,
            "directory": entry.step.run.directory,
            "task": next(iter(entry.step.run.task.values()), None),
            "reason": entry.reason,
            "after": [schedule.entries[place].step.run.run for place in entry.after],
            "foreign": entry.is_foreign,
            "blocked": entry.job.message if isinstance(entry.job, Refused) else None,
        }
        for entry in schedule.entries
    ]


def plan_lines(schedule: Schedule) -> list[Line]:
    """A command is never cut short, since a person says yes to what is shown."""
    lines: list[Line] = [Styled(f"Plan: {count(len(schedule.entries), 'command')}", "title")]
    for number, entry in enumerate(schedule.entries, 1):
        after = f"after {some([str(place + 1) for place in entry.after], 6)}: " if entry.after else ""
        lines += [
            f"{number:>4}. {entry.line}",
            (_INDENT, Styled(f"{entry.step.run.run}, {after}{entry.reason}", "quiet")),
        ]
        if entry.is_foreign:
            lines.append((_INDENT, Styled("from someone else's log: this checkout never ran it", "warn")))
        if isinstance(entry.job, Refused):
            lines += [
                (_INDENT, Styled(f"cannot be run: {entry.job.message}", "fail")),
                fix_line(entry.job.fix, _INDENT),
            ]
    return lines


def nothing_to_do(wanted: Sequence[Verdict], every: Sequence[Verdict]) -> list[Line]:
    if not wanted:
        lacking = " ".join([v.id for v in every if any(change.can_be_made for change in v.changes)][:20])
        hint = [f"To make the inputs that are not on this machine: cockpit rerun {lacking}"] if lacking else []
        return ["Nothing to rerun: no claim needs a recheck.", *hint]
    fresh = dict.fromkeys(c.latest_run for v in wanted if v.status in ("valid", "contradicted") for c in v.citations)
    return ["Nothing to rerun." + (f" To test whether it reproduces: cockpit rerun {' '.join(fresh)}" if fresh else "")]


class Progress:
    def __init__(self, project: Project, schedule: Schedule) -> None:
        self._project, self.schedule = project, schedule
        self.outcomes: dict[int, Outcome] = {}

    def report(self, place: int, outcome: Outcome) -> None:
        self.outcomes[place] = outcome
        entries = self.schedule.entries
        ended = sum(known.status != "running" for known in self.outcomes.values())
        counter = Styled(f"[{ended:>{len(str(len(entries)))}}/{len(entries)}] ", "quiet")
        about = " ".join(filter(None, [outcome.run, shorten(entries[place].line, 100)]))
        lines: list[Line] = [
            (counter, status_word(outcome.status, 12), about, f": {outcome.detail}" * bool(outcome.detail))
        ]
        if outcome.status == "failed" and outcome.run:
            self._project.look_again()
            lines += printed_lines(self._project, self._project.ledger.history.find_run(outcome.run), _PRINTED_LINES)
        audience_of(self._project).note(lines)


def ending(
    project: Project, progress: Progress, steps: list[Row], before: list[Verdict], wanted: list[Verdict]
) -> Reply:
    """It covers the claims that it was for, and any other whose status or values it changed."""
    was, ids, outcomes = {v.id: v for v in before}, {v.id for v in wanted}, progress.outcomes
    now = [v for v in project.verdicts() if v.id in ids or (v.id in was and _standing(v) != _standing(was[v.id]))]
    pairs = [(progress.schedule.entries[p].step, project.ledger.history.finished(o.run)) for p, o in outcomes.items()]
    done = [(step, run) for step, run in pairs if run and run.status == "succeeded"]
    rows = [row for verdict in now for row in _claim_rows(verdict)]
    rows += [] if now else _uncited_rows(done)
    for place, outcome in outcomes.items():
        steps[place] |= {"status": outcome.status, "new_run": outcome.run or None, "detail": outcome.detail or None}
    lines: list[Line] = [*_table(rows), *_advice(now, done, list(outcomes.values()))]
    if outcomes:
        claims = ("; claims: ", *counts_line(claim_counts(now))) if now else ()
        lines += ["", ("Commands: ", *counts_line(Counter(o.status for o in outcomes.values())), *claims)]
    is_settled = all(v.status in ("valid", "retired") for v in now if v.id in ids or v.status == "contradicted")
    succeeded = is_settled and all(outcome.is_good for outcome in outcomes.values())
    data = {"steps": steps, "claims": list(map(verdict_json, now)), "values": rows}
    return Reply(data, lines, exit_status=int(not succeeded))


def _standing(verdict: Verdict) -> object:
    return verdict.status, [cited.latest_value for cited in verdict.citations]


def _claim_rows(verdict: Verdict) -> Iterator[Row]:
    """A stale run's value is not the new one."""
    is_fresh = verdict.status in ("valid", "contradicted")
    for cited in verdict.citations:
        values = {"old": cited.value} | ({"new": cited.latest_value} if is_fresh else {})
        yield {"claim": verdict.id, "status": verdict.status, "path": cited.path, "field": cited.field, **values}


def _uncited_rows(done: Sequence[tuple[Step, RunFinished]]) -> list[Row]:
    """For runs that back no claim: what they wrote, with what differs first."""
    rows: list[Row] = []
    for step, run in done:
        for output in run.outputs:
            for field, old, new in _compared(step.run.output(output.path), output):
                about = {"claim": None, "status": "same" if old == new else "differs"}
                rows.append(about | {"path": output.path, "field": field, "old": old, "new": new})
    return sorted(rows, key=lambda row: row["status"])[:_MOST_UNCITED]


def _compared(old: Output | None, new: Output) -> list[tuple[str, Any, Any]]:
    if not old:
        return []
    fields = [
        (field, plain(old.values[field]), plain(value)) for field, value in new.values.items() if field in old.values
    ]
    return fields or [("", old.digest[:8], new.digest[:8])]


def _table(rows: list[Row]) -> Iterator[Line]:
    cells = [("Claim", "Value", "Old", "New", "Status"), *map(_cells, rows)]
    widths = [max(len(row[column]) for row in cells) + 2 for column in range(4)]
    if rows:
        yield ""
        for *start, status in cells:
            yield "".join(cell.ljust(width) for cell, width in zip(start, widths, strict=True)), status_word(status)


def _cells(row: Row) -> tuple[str, ...]:
    old, new = (_shown(row[key]) if key in row else "-" for key in ("old", "new"))
    return row["claim"] or "-", f"{row['path']}#{row['field']}".removesuffix("#"), old, new, row["status"]


def _shown(value: object) -> str:
    return shorten(value if isinstance(value, str) else as_text(value), 40)


def _advice(now: list[Verdict], done: Sequence[tuple[Step, RunFinished]], outcomes: list[Outcome]) -> Iterator[Line]:
    for outcome in outcomes:
        if outcome.fix:
            yield from ("", f"Not run: {outcome.detail}", fix_line(outcome.fix, ""))
    for step, run in done:
        yield from _why_in_vain(step, run)
    all_ran = all(outcome.is_good for outcome in outcomes)
    for verdict in now:
        if verdict.status == "contradicted":
            fix = f"cockpit claim 'NEW TEXT' --amend {verdict.id}, or: cockpit retire {verdict.id} --why 'REASON'"
            yield from ("", f"{verdict.id} is contradicted: {verdict.reasons[0]}", fix_line(fix, ""))
        elif verdict.status in ("recheck", "unknown") and all_ran:
            yield from ("", f"{verdict.id} is not settled: {some(verdict.reasons, 2)}")
            yield fix_line(_way_on(verdict, done), "")


def _way_on(verdict: Verdict, done: Sequence[tuple[Step, RunFinished]]) -> str:
    """A command that keeps a cache reads what its stale run left, and does not write it again."""
    kept = [
        c.via for c in verdict.changes for step, run in done if c.via and c.run in step.runs and not run.output(c.via)
    ]
    return f"Move {some(list(dict.fromkeys(kept)))} away, then rerun" if kept else f"cockpit why {verdict.id}"


def _why_in_vain(step: Step, run: RunFinished) -> Iterator[Line]:
    """What may keep a run that succeeded from taking the old one's place."""
    if run.recipe != step.run.recipe:
        extra = sorted({*run.variables} - {*step.run.variables})
        yield from ("", f"{run.run} is another experiment: it used {some(extra)}, which {step.run.run} did not.")
        yield fix_line(f"unset {' '.join(extra)}, then rerun", "")
    elif left := [resumed.path for resumed in run.resumed if resumed.run in step.runs and not resumed.keys]:
        if not step.forced:
            yield from ("", f"{run.run} resumed {some(left)}, which the stale run wrote.")
            yield fix_line(f"Move {some(left)} away, then rerun", "")
    elif step.run.outputs and not any(run.output(output.path) for output in step.run.outputs):
        yield from ("", f"{run.run} did not write {some([output.path for output in step.run.outputs])}.")
        yield fix_line("If it kept the old result, move that away and rerun. If it writes elsewhere, cite that.", "")
