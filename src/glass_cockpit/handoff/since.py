"""What has happened since an entry: commits, changed files and runs."""

from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.git import Commit, Git
from glass_cockpit.base.hashing import NotHashedYet
from glass_cockpit.changes.work import Work
from glass_cockpit.evidence.events import RunEvent
from glass_cockpit.evidence.history import History
from glass_cockpit.handoff.events import Marker

_MOST_UNCOMMITTED = 2000


class Since(NamedTuple):
    commits: list[Commit]
    changed: list[str]
    runs: list[RunEvent]


def uncommitted_now(work: Work) -> dict[str, str]:
    """Past the limit, a file counts as changed since for as long as it differs from the commit."""
    return {path: _content(work, path) for path in work.differing[:_MOST_UNCOMMITTED]}


def since(marker: Marker, history: History, git: Git | None, work: Work | None, most: int | None) -> Since:
    """`most` bounds the commits and the runs."""
    runs = list(islice(takewhile(lambda run: run.order > marker.order, history.runs()), most))
    if not (git and work):
        return Since([], [], runs)
    commits, committed = _committed(marker, git, most) if git.head.commit not in ("", marker.commit) else ([], [])
    paths = sorted({*map(as_name, committed), *work.differing, *marker.uncommitted})
    then = marker.uncommitted
    return Since(commits, [path for path in paths if path not in then or _content(work, path) != then[path]], runs)


def _committed(marker: Marker, git: Git, most: int | None) -> tuple[list[Commit], list[str]]:
    """By time, where this clone lacks the commit, as after a squash."""
    is_known = marker.commit and git.commit_id(marker.commit)
    span = [f"{marker.commit}..HEAD"] if is_known else [f"--since={marker.time}", "HEAD"] if marker.commit else ["HEAD"]
    commits = git.start_commits(f"--max-count={most or -1}", *span, "--", ".")
    listing = ["diff-tree", "-r", marker.commit, "HEAD"] if is_known else ["log", "--format=", "--no-renames", *span]
    paths = git.paths(*listing, "-z", "--name-only", "--relative")
    return commits(), paths


def _content(work: Work, path: str) -> str:
    with suppress(NotHashedYet):
        return work.content(path)
    return ""
