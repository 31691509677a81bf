"""`cockpit hook pre-push`."""

import os
import sys
from typing import Annotated

from glass_cockpit.base.findings import is_failing
from glass_cockpit.base.text import Line
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import finding_lines, findings_json
from glass_cockpit.project.session_checking import check_commit
from glass_cockpit.project.view import Project


def pre_push(
    project: Project,
    remote: Annotated[str | None, Doc("The remote's name, as git gives it.")] = None,
    url: Annotated[str | None, Doc("The remote's URL, as git gives it.")] = None,
) -> Reply:
    """For git: stop a push whose session state fails.

    It reads the refs from standard input, and checks the tip of each branch, not the work tree.
    """
    tips = _branch_tips("" if os.isatty(0) else sys.stdin.buffer.read().decode(errors="replace"))
    checked = {commit: check_commit(project.checkout, commit) for commit in set(tips.values())}
    notes: list[Line] = []
    for branch, commit in tips.items():
        if is_failing(checked[commit], strict=False):
            notes += [f"cockpit: the session state of {branch} fails at {commit[:8]}."]
            notes += finding_lines(finding for finding in checked[commit] if finding.status == "fail")
    notes += ["Nothing was pushed. Mend it, commit, and push again."] if notes else []
    branches = [{"branch": name, "commit": commit, **findings_json(checked[commit])} for name, commit in tips.items()]
    return Reply({"branches": branches}, notes=notes, exit_status=int(bool(notes)))


def _branch_tips(refs: str) -> dict[str, str]:
    """A line is `LOCAL-REF COMMIT REMOTE-REF COMMIT`. A deletion pushes zeros."""
    rows = [row for line in refs.split("\n") if len(row := line.rsplit(" ", 3)) == 4]
    heads = "refs/heads/"
    return {
        ref.removeprefix(heads): commit for _, commit, ref, _ in rows if ref.startswith(heads) and commit.strip("0")
    }
