"""A project's findings: on the lines that changed since HEAD or since a claim's runs, and those that the log keeps."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from glass_cockpit.base.actor import COCKPIT, Actor
from glass_cockpit.base.cache import code_stamp
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.hashing import NotHashedYet, digest
from glass_cockpit.base.limits import PARSED_SOURCE_BYTES
from glass_cockpit.graph.languages import is_source
from glass_cockpit.project.baselines import Baselines
from glass_cockpit.project.view import Project
from glass_cockpit.review.events import SEVERITIES, FindingsRecorded, Remark
from glass_cockpit.review.reviewed import Reviewed, remarks_of
lazy from glass_cockpit.changes.events import Aliases
lazy from glass_cockpit.review.lines import Page, lines_of
lazy from glass_cockpit.review.rules import Reviewer

_HURRIED_SECONDS = 0.3
_HURRIED_BYTES = 200_000
_RUFF_SECONDS = 60
_HURRIED_RUFF_SECONDS = 2
_MOST_LOGGED = 500


class Review(NamedTuple):
    findings: list[Remark]
    """Worst first."""
    problems: dict[str, str]
    """The files that were not reviewed in full, and why."""


class _Job(NamedTuple):
    path: str
    base: str
    """Tells the earlier version from any other."""
    before: Callable[[], bytes]

    def entry(self, content_digest: str) -> tuple[str, str]:
        """Its key and stamp in the cache. A result against an older HEAD is written over."""
        return f"review {self.path}\n{self.base.partition(' ')[0]}", f"{_stamp(content_digest)} {self.base}"


def review_project(project: Project, hurried: bool = False, whole: Iterable[str] = ()) -> Review:
    """A hurried caller leaves for the next what it cannot do at once. In `whole` files, every line counts as new."""
    baselines = Baselines(project, hurried)
    jobs = [_Job(path, *found) for path, found in baselines.all()]
    jobs += [_Job(path, "nothing", bytes) for path in whole if is_source(path)]
    with project.hasher.hurrying(hurried):
        findings, problems = _reviewed(project, jobs, hurried)
        return Review(_distinct(project, [*findings, *logged_findings(project)]), problems)


def present_findings(project: Project) -> list[Remark]:
    """For where review is not the subject, so that it may neither take long nor fail."""
    with suppress(CockpitError, OSError):
        return review_project(project, hurried=True).findings
    return []


def file_findings(project: Project, path: str) -> list[Remark]:
    return [found for found in present_findings(project) if found.path == path]


def findings_between(project: Project, path: str, before: bytes, after: bytes) -> list[Remark]:
    """For two versions that need not be on the disk any more, as in the brief of a mended break."""
    job = _Job(path, digest(before), lambda: before)
    return _distinct(project, _run_rules(project, [(job, after)], hurried=False)[0].remarks) if is_source(path) else []


def _distinct(project: Project, findings: list[Remark]) -> list[Remark]:
    first = {(f.identity, f.line): f for f in reversed(findings) if project.config.rules.get(f.rule) != "off"}
    return sorted(first.values(), key=lambda found: (SEVERITIES.index(found.severity), found.path, found.line))


def _stamp(content_digest: str) -> str:
    return f"{code_stamp('review', 'graph', 'source')} {content_digest}"


def _reviewed(project: Project, jobs: list[_Job], hurried: bool) -> tuple[list[Remark], dict[str, str]]:
    results, waiting = [], []
    for job in jobs:
        with suppress(NotHashedYet, OSError):
            if not (now := project.ledger.disk.digest(job.path)):
                continue
            if kept := project.hasher.cache.get(*job.entry(now)):
                results.append((job.path, msgspec.msgpack.decode(kept, type=Reviewed)))
            else:
                waiting.append((job, _content(project, job.path)))
    done = _run_rules(project, waiting, hurried) if waiting else []
    results += zip((job.path for job, _ in waiting), done, strict=True)
    return remarks_of([found for _, found in results]), {
        path: found.problem for path, found in results if found.problem
    }


def _run_rules(project: Project, waiting: list[tuple[_Job, bytes]], hurried: bool) -> Sequence[Reviewed]:
    reviewer, deadline = Reviewer(), time.monotonic() + _HURRIED_SECONDS
    for job, content in waiting:
        is_late = job is not waiting[0][0] and time.monotonic() > deadline
        if hurried and (is_late or len(content) > _HURRIED_BYTES):
            reviewer.postpone()
        else:
            reviewer.add(job.path, job.before(), content)
    results = reviewer.finish(_HURRIED_RUFF_SECONDS if hurried else _RUFF_SECONDS)
    for (job, content), result in zip(waiting, results, strict=True):
        if result.remarks:
            page = _page(project, job.path, content)
            result.remarks = [
                found for found in map(page.pinned, result.remarks) if not page.silences(found.rule, found.line)
            ]
        if result.is_final:
            project.hasher.cache.put(*job.entry(digest(content)), msgspec.msgpack.encode(result))
    return results


def _content(project: Project, path: str) -> bytes:
    return read_bytes(project.checkout.path(path), PARSED_SOURCE_BYTES + 1)


def _page(project: Project, path: str, content: bytes) -> Page:
    library = project.ledger.disk.library
    return Page(lines_of(content), library.outline(digest(content), lambda: content) if path.endswith(".py") else None)


def pinned(project: Project, remark: Remark) -> Remark:
    """A finding from outside the rules, tied to its line as the file is now."""
    return _page(project, remark.path, _content(project, remark.path)).pinned(remark)


def logged_findings(project: Project) -> list[Remark]:
    """Those whose lines are still there."""
    by_path: dict[str, list[Remark]] = {}
    for event in project.log.index.keyed(FindingsRecorded, "findings") if project.has_log else ():
        for remark in event.findings:
            by_path.setdefault(remark.path, []).append(remark)
    lasting = []
    for path, remarks in by_path.items():
        with suppress(NotHashedYet, OSError):
            if project.checkout.contains(project.checkout.path(path)) and (now := project.ledger.disk.digest(path)):
                lasting += _lasting(project, path, now, remarks)
    return lasting


def _lasting(project: Project, path: str, content_digest: str, remarks: list[Remark]) -> list[Remark]:
    key, stamp = f"lasting {path}", f"{_stamp(content_digest)} {digest(msgspec.msgpack.encode(remarks))}"
    if kept := project.hasher.cache.get(key, stamp):
        return msgspec.msgpack.decode(kept, type=list[Remark])
    page = _page(project, path, _content(project, path))
    found = [now for remark in remarks if (now := page.found(remark))]
    project.hasher.cache.put(key, stamp, msgspec.msgpack.encode(found))
    return found


def finding_events(project: Project, findings: Iterable[Remark]) -> list[FindingsRecorded]:
    """For those that the log does not hold yet, so that they outlast a commit."""
    if not (findings := list(findings)):
        return []
    known = {found.identity for found in logged_findings(project)}
    new = [found for found in findings if found.identity not in known][:_MOST_LOGGED]
    # A finding is of no use in the log without its file's name.
    aliases = Aliases(project.log.index, project.redact)
    new = [found for found in new if aliases.to_log(found.path) == found.path]
    redacted = [msgspec.structs.replace(found, message=project.redact(found.message)) for found in new]
    return [FindingsRecorded(redacted)] if new else []


def note_findings(project: Project) -> list[Remark]:
    """For a hook or a write that has seen a change: logs what is new."""
    findings = present_findings(project)
    with suppress(CockpitError, OSError):
        if events := finding_events(project, findings):
            project.log.append(events, Actor(COCKPIT))
    return findings
