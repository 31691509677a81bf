"""`cockpit status`."""

import os
from collections.abc import Iterator

from glass_cockpit.base.git import WorkTree
from glass_cockpit.base.text import Line, Styled, count, some
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.wording import claim_counts, counts_line, finding_lines
from glass_cockpit.project.checking import check_project
from glass_cockpit.project.view import Project

_MOST_PROBLEMS = 5


def status(project: Project) -> Reply:
    """Show where the project stands: git, and the claims that need attention.

    It never waits for hashing: a claim whose large input has not been hashed is unknown until `cockpit check`.
    """
    checkout = project.checkout
    finish_git = checkout.git.start_work_tree() if checkout.git else None
    problems = [finding for finding in check_project(project, hurried=True) if finding.is_problem]
    counts = claim_counts(project.verdicts(hurried=True))
    tree = finish_git() if finish_git else None
    lines: list[Line] = [Styled(os.path.basename(checkout.root), "title"), *_git_lines(tree)]
    lines += [("Claims  ", *(counts_line(counts) or ["none yet"])), *finding_lines(problems[:_MOST_PROBLEMS])]
    lines += [f"and {len(problems) - _MOST_PROBLEMS} more: cockpit check"] if problems[_MOST_PROBLEMS:] else []
    data = {"root": checkout.root, "git": tree._asdict() if tree else None, "claims": counts}
    return Reply(data | {"findings": [finding.as_json() for finding in problems]}, lines)


def _git_lines(tree: WorkTree | None) -> Iterator[Line]:
    if not tree:
        yield "Git     ", Styled("no git: nothing here is under version control", "fail")
        return
    pushed = f"{count(tree.unpushed, 'commit')} not pushed to {tree.upstream}" if tree.upstream else "no upstream"
    yield f"Git     {tree.branch} {f'at {tree.commit[:8]}' if tree.commit else 'with no commits'}, {pushed}"
    if tree.uncommitted:
        yield f"        {len(tree.uncommitted):,} uncommitted: {some(tree.uncommitted, 10)}"
