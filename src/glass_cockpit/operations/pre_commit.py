"""`cockpit hook pre-commit`."""

import os
from contextlib import suppress

from glass_cockpit.base.checkout import EVENTS_FOLDER, as_name
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.files import is_under
from glass_cockpit.base.git import Git
from glass_cockpit.base.text import Line, count, some
from glass_cockpit.log.event import WriteRefused
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.review_wording import serious_lines
from glass_cockpit.operations.wording import error_lines
from glass_cockpit.project.gate import log_verdicts
from glass_cockpit.project.reporting import notice_events, report_command, unreported
from glass_cockpit.project.reviewing import note_findings
from glass_cockpit.project.view import Project
lazy from glass_cockpit.project.deciding import current_decisions


def pre_commit(project: Project) -> Reply:
    """For git: refuse an agent's commit of unreported changes, and stage the log.

    A person's commit is its own report, and is refused only where an unreported change breaks a claim.
    """
    if not (project.checkout.git and (project.has_log or project.uses_evidence)):
        return Reply({"blocked": []})
    # Under `git commit -a` or `git commit PATH`, what is being committed is in an index of its own.
    index = os.environ.get("GIT_INDEX_FILE", "")
    git = Git(project.checkout.root, index_file=index and os.path.abspath(index))
    project.start_git_status()
    staged = set(map(as_name, git.paths("diff", "--cached", "--name-only", "--no-renames", "--relative", "-z")))
    paths = [path for path in unreported(project) if path in staged]
    broken = _broken_by(project, paths)
    with suppress(CockpitError, OSError):
        log_verdicts(project)
    findings = [found for found in note_findings(project) if found.path in staged] if project.uses_evidence else []
    notes = [f"Cockpit's review, {line}" for line in serious_lines(findings)]
    if blocked := list(broken) if project.actor.is_person else paths:
        return Reply({"blocked": blocked}, notes=[*notes, *_refuse(project, blocked, broken)], exit_status=1)
    if not os.path.basename(index).startswith("next-index"):
        _stage_log(git)
    return Reply({"blocked": []}, notes=notes)


def _broken_by(project: Project, paths: list[str]) -> dict[str, list[str]]:
    """For each of these files, the claims that it broke."""
    if not paths:
        return {}

    blamed = {d.asked.path: d.asked.grounds for d in current_decisions(project) if d.asked.kind == "broken"}
    return {path: claims for path in paths for cause, claims in blamed.items() if is_under(path, cause)}


def _refuse(project: Project, paths: list[str], broken: dict[str, list[str]]) -> list[Line]:
    message = f"This commit has {count(len(paths), 'unreported change')}: {some(paths, 10)}."
    if claims := list(dict.fromkeys(claim for found in broken.values() for claim in found)):
        message += f" {some(list(broken))} broke {count(len(claims), 'claim')} ({some(claims, 6)})."
    refusal = Refused("unreported-change", f"{message} Nothing was committed.", report_command(project, paths))
    with suppress(CockpitError, OSError):
        logged = WriteRefused("commit", refusal.code, project.redact(message)[:500])
        project.log.append([*notice_events(project, paths), logged], project.actor)
    return error_lines(refusal)


def _stage_log(git: Git) -> None:
    """`update-index --remove` does not mind a file that a writer absorbed meanwhile."""
    if new := [path for path in git.untracked(EVENTS_FOLDER) if path.endswith(".jsonl")]:
        git.call("update-index", "--add", "--remove", "-z", "--stdin", stdin=os.fsencode("\0".join([*new, ""])))
