"""The standards: each a named function from a project's facts to an answer. A new one is a function and a row."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glass_cockpit.base.clock import ago
from glass_cockpit.base.findings import Finding, Status, is_failing
from glass_cockpit.base.text import count, some
from glass_cockpit.fleet.containers import State
from glass_cockpit.fleet.folder import Entry
from glass_cockpit.fleet.handoffs import Note
from glass_cockpit.fleet.inspecting import Inspection
from glass_cockpit.fleet.probe import Folder, Repository

SPECS = ("SPEC.md",)
COMPOSE_FILES = tuple(
    f"{folder}{name}.{suffix}"
    for folder in ("", "deploy/", "docker/")
    for name in ("compose", "docker-compose")
    for suffix in ("yaml", "yml")
)


class Facts(NamedTuple):
    entry: Entry
    folder: Folder
    state: State
    has_spec: bool
    """Beside its record."""
    note: Note | None
    note_fault: str
    inspection: Inspection | None


class Params(NamedTuple):
    any_of: Sequence[str] = ("AGENTS.md", "CLAUDE.md")
    days: float = 30


class Answer(NamedTuple):
    status: Status
    message: str
    fix: str | None = None


class Settled(Exception):
    """Something that the standard needs is not there, and that is its answer."""

    def __init__(self, status: Status, message: str, fix: str | None = None) -> None:
        self.answer = Answer(status, message, fix)


def _folder(facts: Facts) -> Folder:
    if facts.folder["status"] != "ok":
        raise Settled("unknown", facts.folder["message"], _way_to_read(facts))
    return facts.folder


def _way_to_read(facts: Facts) -> str | None:
    if facts.folder["status"] == "not-listed":
        return f"Install the line that this prints: cockpit fleet host add {facts.entry.host}"
    return (
        None if facts.entry.path or facts.entry.checkout else f"Add `path` to projects/{facts.entry.slug}/project.yml"
    )


def _repository(facts: Facts) -> Repository:
    if (repository := _folder(facts)["repository"])["status"] == "missing":
        raise Settled("fail", repository["message"], "git init")
    if repository["status"] != "ok":
        raise Settled("unknown", repository["message"])
    return repository


def _remotes(facts: Facts) -> dict[str, str]:
    if not (remotes := _repository(facts).get("remotes")):
        raise Settled("fail", "no git remote, so no copy elsewhere", "git remote add origin URL && git push -u origin")
    return remotes


def git_repo_present(facts: Facts, params: Params) -> Answer:
    if facts.folder["status"] == "missing":
        return Answer("fail", facts.folder["message"], f"Correct the path in projects/{facts.entry.slug}/project.yml")
    _repository(facts)
    return Answer("pass", "a git repository")


def git_remote_present(facts: Facts, params: Params) -> Answer:
    return Answer("pass", some([f"{name} is {url}" for name, url in _remotes(facts).items()]))


def file_exists(facts: Facts, params: Params) -> Answer:
    if found := [name for name in params.any_of if name in _folder(facts)["files"]]:
        return Answer("pass", f"has {found[0]}")
    return Answer("fail", f"no {' or '.join(params.any_of)}", f"Add {params.any_of[0]}")


def spec_present(facts: Facts, params: Params) -> Answer:
    if facts.has_spec or any(map(_folder(facts)["files"].get, SPECS)):
        return Answer("pass", f"SPEC.md is in the {'fleet folder' if facts.has_spec else 'checkout'}")
    return Answer("fail", "no SPEC.md", f"Write SPEC.md, in the checkout or in projects/{facts.entry.slug}")


def committed_recently(facts: Facts, params: Params) -> Answer:
    if not (at := _repository(facts).get("committed_at")):
        return Answer("fail", "no commit yet", "git commit")
    if (age := max(0, time.time() - at)) > params.days * 86400:
        return Answer("stale", f"last commit {ago(age)}", "Commit, or set stage: paused")
    return Answer("pass", f"last commit {ago(age)}")


def work_pushed(facts: Facts, params: Params) -> Answer:
    _remotes(facts)
    if unpushed := _repository(facts).get("unpushed"):
        fix = "Push what this lists: git log --branches HEAD --not --remotes"
        return Answer("fail", f"{count(unpushed, 'commit')} not pushed", fix)
    return Answer("pass", "every commit is on a remote")


def _require_containers(facts: Facts) -> None:
    if not facts.entry.services:
        raise Settled("na", "no containers declared")


def containers_running(facts: Facts, params: Params) -> Answer:
    _require_containers(facts)
    statuses: dict[str, Status] = {"up": "pass", "unknown": "unknown"}
    status = statuses.get(facts.state.word, "fail")
    return Answer(
        status, facts.state.message, "See why with `docker logs`, then start it" if status == "fail" else None
    )


def compose_file_present(facts: Facts, params: Params) -> Answer:
    _require_containers(facts)
    if found := compose_file(_folder(facts)):
        return Answer("pass", f"has {found}")
    return Answer("fail", "no Compose file to deploy it from", "Add compose.yaml")


def compose_file(folder: Folder) -> str:
    return next((name for name in COMPOSE_FILES if name in folder["files"]), "")


def handoff_ready(facts: Facts, params: Params) -> Answer:
    slug = facts.entry.slug
    if facts.note_fault:
        return Answer("unknown", facts.note_fault)
    if not (note := facts.note):
        _folder(facts)
        return Answer("fail", "no handoff", f"cockpit start --project {slug} 'WHAT YOU ARE DOING'")
    return (
        Answer("stale", note.clock, f"cockpit resume --project {slug}")
        if note.is_silent
        else Answer("pass", note.clock)
    )


def cockpit_check(facts: Facts, params: Params) -> Answer:
    if not (found := facts.inspection):
        raise Settled("na", "no local checkout that uses Cockpit")
    if found.fault:
        return Answer("unknown", found.fault)
    if problems := [problem for problem in found.problems if problem.status != "warn"]:
        return _worst(problems)
    warnings = f", with {count(len(found.problems), 'warning')}" if found.problems else ""
    return Answer("pass", f"`cockpit check` passes{warnings}")


def _worst(problems: list[Finding]) -> Answer:
    more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
    return Answer(
        "fail" if is_failing(problems, strict=False) else "unknown", problems[0].message + more, problems[0].fix
    )


class Standard(NamedTuple):
    answer: Callable[[Facts, Params], Answer]
    label: str
    description: str
    severity: str = "recommended"
    stages: Sequence[str] = ("active",)


_KEPT = ("active", "paused")
STANDARDS = {
    "git-repo-present": Standard(git_repo_present, "Repository", "It is a git repository.", "required", _KEPT),
    "git-remote-present": Standard(git_remote_present, "Remote", "It has a git remote.", "required", _KEPT),
    "file-exists": Standard(file_exists, "Agent context", "It has AGENTS.md or CLAUDE.md."),
    "spec-present": Standard(spec_present, "Spec", "It has a SPEC.md, in the fleet folder or the checkout."),
    "committed-recently": Standard(committed_recently, "Recent commit", "Some branch has a recent commit."),
    "work-pushed": Standard(work_pushed, "Pushed", "Every commit of every branch is on a remote.", stages=_KEPT),
    "containers-running": Standard(containers_running, "Containers", "Every declared container runs.", "required"),
    "compose-file-present": Standard(compose_file_present, "Compose file", "It can be deployed from its checkout."),
    "handoff-ready": Standard(handoff_ready, "Handoff", "It has a handoff that has not gone silent mid-task."),
    "cockpit-check": Standard(cockpit_check, "Cockpit check", "Its own drift and evidence rules hold."),
}
