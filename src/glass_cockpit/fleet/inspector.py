"""A process that checks one checkout after another: a root a line on stdin, and an answer a line on stdout."""

import gc
import json
import os
import sys
from functools import cache, partial
from typing import Any

from glass_cockpit.base import git
from glass_cockpit.base.actor import COCKPIT, Actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import explained
from glass_cockpit.base.text import storable
from glass_cockpit.fleet.probe import Unread, guarding_options
from glass_cockpit.project.checking import check_project
from glass_cockpit.project.handing import current_handoff, has_handoff
from glass_cockpit.project.view import Project
lazy from glass_cockpit.handoff.views import snapshot
lazy from glass_cockpit.project.deciding import decisions_everywhere


def inspect(project: Project) -> dict[str, Any]:
    findings = check_project(project, hurried=True)
    statuses = [verdict.status for verdict in project.verdicts(hurried=True) if verdict.status != "retired"]
    return {
        "problems": [finding for finding in findings if finding.is_problem],
        "claims": len(statuses),
        "broken": sum(status in ("recheck", "contradicted") for status in statuses),
        "questions": _questions(project) if project.has_log else [],
        **(_handoff(project) if has_handoff(project) else {}),
    }


def _questions(project: Project) -> list[str]:
    return [decision.asked.question for decision, _ in decisions_everywhere(project) if decision.status == "open"]


def _handoff(project: Project) -> dict[str, Any]:
    """The log knows of signs of life that `HANDOFF.yml` does not."""
    with project.hasher.hurrying(True):
        handoff = current_handoff(project)
    written = json.dumps(snapshot(handoff), ensure_ascii=False)
    return {"handoff": written, "is_silent": bool(handoff.owner and handoff.owner.is_silent)}


def _answer(root: str) -> dict[str, Any]:
    project = Project(Checkout(root), Actor(COCKPIT))
    try:
        return inspect(project)
    except Exception as error:
        return {"fault": storable(error.args[1] if isinstance(error, Unread) else explained(error).message)}
    finally:
        project.close()


def main() -> None:
    git.guard = cache(partial(guarding_options, environment=dict(os.environ)))
    for turn, line in enumerate(sys.stdin):
        print(json.dumps(_answer(json.loads(line))), flush=True)
        # Each project's databases close only when collected. What the first one imported need not be looked at again.
        gc.collect()
        if not turn:
            gc.freeze()
    os._exit(0)


if __name__ == "__main__":
    main()
