"""`cockpit why`."""

import difflib
import os
import re
from collections.abc import Iterator
from typing import Annotated, Any

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.limits import MB
from glass_cockpit.base.text import Line, Styled, count, shorten, some
from glass_cockpit.evidence import chain, needs
from glass_cockpit.evidence.change import Change, said
from glass_cockpit.evidence.code_changes import function_label
from glass_cockpit.evidence.events import RunEvent, RunFinished
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.evidence.verdict import Verdict
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.runs import output_lines, run_json, run_lines
from glass_cockpit.operations.wording import fix_line, verdict_json, verdict_lines
from glass_cockpit.project.papers import citing_lines
from glass_cockpit.project.research import with_flags
from glass_cockpit.project.view import Project

_MOST_DEPENDENCIES = 40
_MOST_DIFF_LINES = 200


def why(project: Project, subject: Annotated[str, Doc("A claim's id, a run's id, or a file.", "ID")]) -> Reply:
    """Show the chain from a claim to its values, runs, files and functions, with a diff of what changed.

    For a run, it shows what the run used. For a file, it shows the claims and runs that rest on it.
    """
    project.require_project()
    history = project.ledger.history
    names = project.checkout.names_for(subject)
    if re.fullmatch(r"(?i)([CR]-)?\w{0,8}", subject) and not os.path.isfile(project.checkout.path(names[0])):
        if history.is_claim(subject) or subject.upper().startswith("C-"):
            return _of_claim(project, project.ledger.judge.verdict(history.find_claim(subject)))
        if history.is_run(subject) or subject.upper().startswith("R-"):
            return _of_run(project, history.find_run(subject))
    return _of_file(project, names)


def _of_claim(project: Project, verdict: Verdict) -> Reply:
    ledger = project.ledger
    (verdict,) = with_flags(project, [verdict])
    lines, citing = list(verdict_lines(verdict)), citing_lines(project, verdict.id)
    lines += [f"  cites {c.path}{'#' * bool(c.field)}{c.field} = {c.value}, from {c.run}" for c in verdict.citations]
    lines += [f"  cited by {found['path']}:{found['line']}: {shorten(found['text'], 160)}" for found in citing]
    runs = chain.claim_runs(ledger, verdict)
    changes = said(ledger.staleness.changes(runs[0])) if verdict.status == "contradicted" else verdict.changes
    versions = [chain.claim_version(ledger, verdict, path) for path in dict.fromkeys(c.path for c in changes)]
    described = _described(project, runs, list(filter(None, versions)))
    fix = [fix_line(verdict.rerun, "")] if verdict.status in ("recheck", "accepted") else []
    return Reply(verdict_json(verdict) | described.data | {"cited_by": citing}, [*lines, *described.lines, *fix])


def _of_run(project: Project, run: RunEvent) -> Reply:
    data = run_json(project, run)
    if not isinstance(run, RunFinished):
        return Reply(data, list(run_lines(data)))
    runs = chain.with_upstream(project.ledger, [run])
    paths = dict.fromkeys(change.path for change in said(project.ledger.staleness.changes(run)))
    versions = [next(filter(None, (chain.used_version(project.ledger, r, path) for r in runs)), None) for path in paths]
    described = _described(project, runs, list(filter(None, versions)))
    tail = ["", "Its output ended:", *(f"  {line}" for line in run.output_tail.splitlines())] if run.output_tail else []
    return Reply(data | described.data | {"output_tail": run.output_tail}, [*described.lines[1:], *tail])


def _of_file(project: Project, names: list[str]) -> Reply:
    ledger = project.ledger
    for name in names:
        resting = [
            (v, found)
            for v in project.verdicts()
            if (found := chain.claim_version(ledger, v, name)) or _blames(v, name)
        ]
        users = [found for run in chain.recent_runs(ledger) if (found := chain.used_version(ledger, run, name))]
        writer = next(ledger.history.writers(name), None)
        if resting or users or writer:
            break
    else:
        message = f"{names[0]} is no claim or run, and no recorded run used or wrote a file of that name."
        raise Refused("not-found", message, "cockpit claims, or: cockpit runs")
    runs = [run_json(project, run) for run in [*filter(None, [writer]), *(found.run for found in users[:10])]]
    diffs = _diffs(project, [*(found for _, found in resting if found), *users][:1])
    lines: list[Line] = [Styled(f"{name}: {count(len(resting), 'claim')} resting on it", "title")]
    lines += [line for verdict, _ in resting for line in verdict_lines(verdict)]
    lines += [
        "",
        "Runs that wrote or used it:",
        *(line for run in runs for line in run_lines(run)),
        *_diff_lines(diffs),
    ]
    return Reply({"path": name, "claims": [verdict_json(v) for v, _ in resting], "runs": runs, "diffs": diffs}, lines)


def _blames(verdict: Verdict, name: str) -> bool:
    return any(change.path == name for change in verdict.changes)


def _described(project: Project, runs: list[RunFinished], changed: list[chain.Version]) -> Reply:
    lines: list[Line] = []
    data = []
    for run in runs:
        found = [_need_json(need) for need in chain.needs_of(project.ledger, run)]
        data.append(run_json(project, run) | {"dependencies": found})
        lines += ["", *run_lines(data[-1]), *output_lines(run, "  ")]
        lines += _need_lines(found, said(project.ledger.staleness.changes(run)))
    diffs = _diffs(project, changed)
    return Reply({"runs": data, "diffs": diffs}, [*lines, *_diff_lines(diffs)])


def _need_json(need: needs.Need) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": type(need).__struct_config__.tag, "path": need.path}
    match need:
        case needs.Code():
            return data | {"functions": list(dict.fromkeys(map(function_label, need.reached)))}
        case needs.Packages():
            return data | {"packages": [f"{name} {version}" for name, version in need.versions.items()]}
        case needs.Folder():
            return data | {"patterns": need.patterns, "files": need.count}
        case needs.Listing():
            return data | {"entries": need.entries}
        case needs.Field():
            return data | {"field": ".".join(need.keys)}
    return data


def _need_lines(found: list[dict[str, Any]], changes: list[Change]) -> Iterator[Line]:
    changed = {change.path for change in changes}
    telling = (need for need in found if need["path"] in changed or not _found_nothing(need))
    shown = sorted(telling, key=lambda need: need["path"] not in changed)
    for need in shown[:_MOST_DEPENDENCIES]:
        details = need.get("functions") or need.get("packages") or need.get("patterns") or [need.get("field", "")]
        path = Styled(need["path"], "stale") if need["path"] in changed else need["path"]
        yield f"  {need['kind']:<9} ", path, Styled(f"  {some(details, 8)}".rstrip(), "quiet")
    if left := len(found) - len(shown[:_MOST_DEPENDENCIES]):
        yield "  ", Styled(f"and {left:,} more, such as where it looked and found nothing; --json lists them", "quiet")


def _found_nothing(need: dict[str, Any]) -> bool:
    return need["kind"] in ("absent", "imports") or need.get("entries") == []


def _diffs(project: Project, versions: list[chain.Version]) -> list[dict[str, Any]]:
    """`diff` is None where the old content is gone, or is not text."""
    disk, found = project.ledger.disk, []
    for run, name, digest in versions:
        if not (disk.digest(name) or "").startswith(digest):
            small = getattr(disk.file(name), "st_size", 0) <= 2 * MB
            old = Snapshots(project.checkout).version(name, digest, run.commit) if small else None
            new = disk.content(name) if small and disk.file(name) else b""
            diff = None
            if old is not None and b"\0" not in old + new:
                sides = [content.decode(errors="replace").splitlines() for content in (old, new)]
                diff = "\n".join(
                    difflib.unified_diff(sides[0], sides[1], f"{name} in {run.run}", f"{name} now", lineterm="")
                )
            found.append({"path": name, "run": run.run, "diff": diff})
    return found


def _diff_lines(diffs: list[dict[str, Any]]) -> Iterator[Line]:
    for entry in diffs:
        yield ""
        if entry["diff"] is None:
            yield f"No diff for {entry['path']}: it is large or not text, or its old version is not kept."
            continue
        lines = entry["diff"].split("\n")
        yield from (Styled(line, {"+": "added", "-": "removed"}.get(line[:1], "")) for line in lines[:_MOST_DIFF_LINES])
        if lines[_MOST_DIFF_LINES:]:
            yield f"and {len(lines) - _MOST_DIFF_LINES:,} more lines; --json has them all"
