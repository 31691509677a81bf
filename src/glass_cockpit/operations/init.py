"""`cockpit init`."""

import os
from typing import Annotated, Literal

from glass_cockpit.base.config import CONFIG_FILE, PARTS
from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.view import Project
from glass_cockpit.sessions.scaffold import scaffold
from glass_cockpit.setup.settings import with_parts


def init(
    project: Project,
    *,
    only: Annotated[Literal["sessions", "evidence"] | None, Doc("The one part to set up.")] = None,
    agents: Annotated[str | None, Doc("The clients to wire, with commas, or `none`.", "LIST")] = None,
    no_hooks: Annotated[bool, Doc("Install no hooks, for git or for agents.")] = False,
    dry_run: Annotated[bool, Doc("List what would be written, and write nothing.")] = False,
) -> Reply:
    """Set a project up.

    Runs and claims work in any git repository without it. A second init changes nothing.
    In a monorepo, `cockpit init --repo FOLDER` makes that folder a project of its own.
    """
    if only == "evidence":
        project.require_project()
    root, named = project.checkout.root, project.config.parts
    parts = (only,) if only else named or PARTS
    files = scaffold(root) if "sessions" in parts else {}
    if not {*parts} <= {*named}:
        path = os.path.join(root, CONFIG_FILE)
        settings = read_bytes(path).decode("utf-8-sig") if os.path.exists(path) else None
        files = {CONFIG_FILE: with_parts(settings, parts).encode(), **files}
    for name, content in {} if dry_run else files.items():
        write_atomically(os.path.join(root, name), content)
    lines = [f"{'Would write' if dry_run else 'Wrote'} {name}" for name in files]
    return Reply({"written": list(files)}, lines or ["Everything is set up. Nothing was changed."])
