"""Telling a project's work from Cockpit's own files, and from what tools leave about."""

import os
from collections.abc import Iterable

from glass_cockpit.base.checkout import FOLDER, as_name, as_path
from glass_cockpit.project.session_checking import work_tree_record
from glass_cockpit.project.view import Project
lazy from glass_cockpit.recorder.places import is_clutter, is_ignored

# More would not fit a command line.
_MOST_NAMED_FOLDERS = 100


def differing_files(project: Project) -> list[str]:
    git, prefix = project.checkout.git, project.checkout.prefix
    if not (git and project.work_tree):
        return []
    # git gives a new folder as one entry, which may lie above a new sub-project.
    listed = [path.removeprefix(prefix) if path.startswith(prefix) else "" for path in project.work_tree.uncommitted]
    paths = without_own_files(project, (as_name(path or "./") for path in listed))
    if folders := [as_path(path) for path in paths if path.endswith("/")]:
        inside = git.untracked(*(folders if len(folders) <= _MOST_NAMED_FOLDERS else ["."]))
        paths = [path for path in paths if not path.endswith("/")]
        # A linked worktree inside this one has its own changes.
        inside = [path for path in inside if not (path.endswith("/") and os.path.isfile(f"{git.folder}/{path}.git"))]
        paths += without_own_files(project, (as_name(path.rstrip("/")) for path in inside))
    return sorted(set(paths))


def without_own_files(project: Project, paths: Iterable[str]) -> list[str]:
    """Nor those that the settings ignore."""
    paths = [path for path in paths if not path.startswith(f"{FOLDER}/")]
    if paths and (record := work_tree_record(project.checkout)):
        pages = (f"{record.state.sessions_dir}/", f"{record.state.logs_dir}/")
        paths = [
            p for p in paths if not (p.startswith(f"{record.home}/") or (p.startswith(pages) and p.endswith(".md")))
        ]
    if not paths:
        return []

    ignore = project.config.ignore
    return [
        path for path in paths if not (any(map(is_clutter, path.split("/"))) or is_ignored(path.rstrip("/"), ignore))
    ]
