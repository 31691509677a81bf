"""`cockpit init`."""

import os
from typing import Annotated, Literal

from glass_cockpit.base.config import CONFIG_FILE
from glass_cockpit.base.files import write_atomically
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.view import Project

_SETTINGS = """\
# Cockpit's settings. Commit this folder: events/ is the log, and local/ ignores itself.
parts = ["evidence"]

# Paths that never count as a run's dependency or output, such as "wandb/" or "*.log".
ignore = []

# A rule of `cockpit explain` can be set to "off", "warn" or "fail".
[rules]
"""


def init(
    project: Project,
    *,
    only: Annotated[Literal["evidence"] | None, Doc("The one part to set up.")] = None,
    no_hooks: Annotated[bool, Doc("Install no hooks. This release has none to install.")] = False,
    dry_run: Annotated[bool, Doc("List what would be written, and write nothing.")] = False,
) -> Reply:
    """Write the project's settings file.

    Runs and claims work in any git repository without it. A second init changes nothing.
    In a monorepo, `cockpit init --repo FOLDER` makes that folder a project of its own.
    """
    project.require_project()
    if os.path.lexists(path := os.path.join(project.checkout.root, CONFIG_FILE)):
        return Reply({"written": []}, [f"{CONFIG_FILE} is already there. Nothing was changed."])
    if not dry_run:
        write_atomically(path, _SETTINGS.encode())
    lines = [f"{'Would write' if dry_run else 'Wrote'} {CONFIG_FILE}", "Next: cockpit run -- COMMAND"]
    return Reply({"written": [CONFIG_FILE]}, lines)
