"""`cockpit status`. A section is one function, and one row in SECTIONS."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.git import WorkTree
from glass_cockpit.base.text import Line, Styled, count, shorten, storable
from glass_cockpit.operations.attention import decisions_section, handoff_section, plan_section, review_section
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.section import WIDTH, Section, labelled
from glass_cockpit.operations.wording import claim_counts, commit_line, counts_line, finding_lines
from glass_cockpit.project.glance import Glance
from glass_cockpit.project.manifest import name_and_version
from glass_cockpit.project.view import Project
lazy from glass_cockpit.base.clock import ago
lazy from glass_cockpit.sessions.pages import focus, next_three, opening

_MOST_PROBLEMS = 5
_MOST_FILES = 10
_PROMPT_LINES = 4


def status(project: Project, *, plain: Annotated[bool, Doc("Use no colour.")] = False) -> Reply:
    """Show where the project stands, on one screen: git, the next session, and what needs attention.

    It never waits for hashing: a claim whose large input has not been hashed is unknown until `cockpit check`.
    """
    data, lines, *_ = _gathered(Glance(project))
    return Reply(data, ["".join([*line]) for line in lines] if plain else lines)


def overview(project: Project) -> Reply:
    """Show what an agent should read first: the status, with the whole resume."""
    return _gathered(Glance(project, is_whole=True))


def _gathered(glance: Glance) -> Reply:
    sections = [section(glance) for section in SECTIONS]
    data = {key: value for section in sections for key, value in section.data.items()}
    return Reply(data, [line for section in sections for line in section.lines])


def name_section(glance: Glance) -> Section:
    name, version = name_and_version(root := glance.project.checkout.root)
    title = Styled(shorten(f"{name} {version}" if version else name, WIDTH), "title")
    return Section({"root": root, "name": name, "version": version}, [title])


def git_section(glance: Glance) -> Section:
    if not glance.git:
        return _no_git("nothing here is under version control")
    try:
        tree, has_remote, commits = glance.project.work_tree, glance.git.has_remote(), glance.git.commits()
    except CockpitError as error:
        return _no_git(error.message)
    assert tree
    if has_remote and not tree.upstream:
        tree = tree._replace(unpushed=glance.git.commits_on_no_remote())
    place = f"{tree.branch} {f'at {tree.commit[:8]}' if tree.commit else 'with no commits'}, "
    upstream = f" to {tree.upstream}" if tree.upstream else ", no upstream"
    pushed = f"{count(tree.unpushed, 'commit')} not pushed{upstream}" if tree.unpushed else f"all pushed{upstream}"
    summary = (place, pushed if has_remote else Styled("no remote: nothing is pushed anywhere", "fail"))
    lines = labelled("Git", [summary, *_uncommitted(glance.project.checkout.top, tree)])
    data = {"git": tree._asdict() | {"has_remote": has_remote}, "commits": [commit._asdict() for commit in commits]}
    return Section(data, lines + labelled("Commits", map(commit_line, commits)))


def _no_git(cause: str) -> Section:
    return Section({"git": None, "commits": []}, labelled("Git", [(Styled(f"no git: {cause}", "fail"),)]))


def _uncommitted(top: str | None, tree: WorkTree) -> Iterator[Line]:
    if tree.uncommitted:
        shown = [f"{shorten(storable(path), 60)} ({_age(f'{top}/{path}')})" for path in tree.uncommitted[:_MOST_FILES]]
        more = f" and {len(tree.uncommitted) - _MOST_FILES:,} more" if tree.uncommitted[_MOST_FILES:] else ""
        yield f"{len(tree.uncommitted):,} uncommitted: ", ", ".join(shown), more


def _age(path: str) -> str:
    with suppress(OSError):
        return ago(time.time() - os.lstat(path).st_mtime)
    return "deleted"


def session_section(glance: Glance) -> Section:
    if not (record := glance.record) or record.state.unusable & {"next_phase", "next_prompt"}:
        return Section({"session": None}, [])

    state, prompt = record.state, record.next_prompt
    first = opening(glance.page(prompt.path), _PROMPT_LINES) if prompt else []
    now, three = focus(glance.page(f"{record.home}/now.md")), next_three(glance.page(f"{record.home}/roadmap.md"))
    last = f"; last session {state.last_session_id}" if state.has_session else ""
    standing = (prompt.status or "no status") if prompt else "missing"
    upcoming = "parked: nothing is next" if state.is_parked else f"{state.next_phase}: {state.next_prompt} ({standing})"
    lines = labelled("Shipped", [f"{state.current_phase or 'nothing yet'}{last}"])
    lines += labelled("Next", [(shorten(upcoming, 2 * WIDTH),), *(f"| {line}" for line in first)])
    lines += labelled("Focus", [(shorten(now, 4 * WIDTH),)] if now else [])
    lines += labelled("Next 3", [f"{number}. {item}" for number, item in enumerate(three, 1)])
    phases = {"current_phase": state.current_phase, "next_phase": state.next_phase, "next_prompt": state.next_prompt}
    data = {"prompt_status": prompt and prompt.status, "prompt_lines": first, "focus": now, "next_three": three}
    return Section({"session": {**phases, "last_session_id": state.last_session_id, **data}}, lines)


def claims_section(glance: Glance) -> Section:
    counts = claim_counts(glance.project.verdicts(hurried=True))
    line = counts_line(counts) or (() if glance.record else ("none yet",))
    return Section({"claims": counts}, labelled("Claims", [line] if line else []))


def problems_section(glance: Glance) -> Section:
    problems = glance.problems
    lines = [*finding_lines(found._replace(message=shorten(found.message, 300)) for found in problems[:_MOST_PROBLEMS])]
    lines += [f"and {len(problems) - _MOST_PROBLEMS:,} more: cockpit check"] if problems[_MOST_PROBLEMS:] else []
    return Section({"findings": [finding.as_json() for finding in problems]}, lines)


SECTIONS: tuple[Callable[[Glance], Section], ...] = (
    name_section,
    git_section,
    session_section,
    plan_section,
    handoff_section,
    claims_section,
    review_section,
    decisions_section,
    problems_section,
)
