"""Adding projects to the fleet, and finding them under a folder."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.fleet import probe
from glass_cockpit.fleet.editing import as_yaml, create_folder
from glass_cockpit.fleet.folder import Fleet, subfolders
from glass_cockpit.fleet.standards import COMPOSE_FILES

IDLE_DAYS = 90
_DEEPEST = 6
_NOT_PROJECTS = ("node_modules", "site-packages", "__pycache__", "venv", "vendor", "Library")
_MANIFESTS = {"Makefile", "Dockerfile", "package.json", "pyproject.toml", "Cargo.toml", "go.mod", *COMPOSE_FILES}
_CODE = (".py", ".ipynb", ".js", ".ts", ".tsx", ".go", ".rs", ".c", ".cpp", ".java", ".rb", ".php", ".sh", ".R", ".jl")


class Found(NamedTuple):
    repositories: list[str]
    without_git: list[str]


class Added(NamedTuple):
    slug: str
    path: str
    is_new: bool
    idle_days: int


def slug_for(name: str) -> str:
    return re.sub(r"[^\w.]+|\.{2,}", "-", name.lower()).strip("-.")[:60] or "project"


def require_slug(slug: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,59}", slug):
        message = f"{slug!r} cannot be a folder's name here. Nothing was changed."
        raise CockpitError("slug-invalid", message, f"Use letters, digits and dashes, such as {slug_for(slug)}")
    return slug


def taken_slugs(fleet: Fleet) -> set[str]:
    return {known.lower() for known in subfolders(f"{fleet.root}/projects")}


def create_project(fleet: Fleet, name: str, slug: str | None, fields: Mapping[str, Any], taken: set[str]) -> str:
    """With no `slug`, the first free one. It joins `taken`. The caller holds the lock."""
    if slug is not None and require_slug(slug).lower() in taken:
        raise Refused("slug-taken", f"There is already a project {slug}. Nothing was changed.", "Give another --slug.")
    spellings = (slug_for(name) + (f"-{number}" if number > 1 else "") for number in count(1))
    slug = slug or next(spelling for spelling in spellings if spelling not in taken)
    record = {"name": name, "slug": slug, "stage": "active"} | {key: value for key, value in fields.items() if value}
    folder = f"{fleet.root}/projects/{os.fsdecode(slug.encode())}"
    create_folder(fleet.root, folder, {"project.yml": as_yaml(record)})
    taken.add(slug.lower())
    return slug


def register(fleet: Fleet, paths: Sequence[str], slug: str | None = None) -> Iterator[Added]:
    """A folder that is in the fleet already keeps its record."""
    known = {_identity(path): entry.slug for entry in fleet.entries if (path := fleet.checkout_of(entry))}
    report = probe.report({"folders": list(paths), "files": [], "detail": False}, fleet.here.docker_socket)
    taken = taken_slugs(fleet)
    for path in paths:
        repository = report["folders"][path]["repository"]
        idle = int((time.time() - at) // 86400) if (at := repository.get("committed_at")) else 0
        if is_new := (folder := _identity(path)) not in known:
            remotes = repository.get("remotes", {})
            url = remotes.get("origin") or next(iter(remotes.values()), "")
            running = [c for c in report["containers"]["items"] if c["state"] == "running" and c["folder"] == path]
            services = sorted({c["service"] for c in running if c["service"] and not c["one_off"]})
            fields = {"path": path, "repo": url and {"url": url}}
            containers = {"containers": [{"compose_service": service} for service in services]}
            known[folder] = create_project(fleet, os.path.basename(path) or "root", slug, fields | containers, taken)
        yield Added(known[folder], path, is_new, idle)


def _identity(path: str) -> object:
    """One folder may have many spellings: through links, and on macOS in any case."""
    with suppress(OSError):
        return (found := os.stat(path)).st_dev, found.st_ino
    return path


def find_projects(folder: str, depth: int = 0) -> Found:
    """It does not go into a repository, a link, or what tools install."""
    names: list[str] = []
    with suppress(OSError):
        names = os.listdir(folder)
    if ".git" in names and (depth or not _holds_repositories(folder)):
        return Found([folder], [])
    if "pyvenv.cfg" in names or "conda-meta" in names or {"HEAD", "objects", "refs"} <= {*names}:
        return Found([], [])
    below = [find_projects(path, depth + 1) for path in _places(folder)] if names and depth < _DEEPEST else []
    repositories = [folder] * (".git" in names) + [path for found in below for path in found.repositories]
    has_code = bool(_MANIFESTS & {*names}) or any(name.endswith(_CODE) for name in names)
    loose = [path for found in below for path in found.without_git] if ".git" not in names else []
    is_one_project = not repositories and (has_code or (depth > 0 and f"{folder}/src" in loose))
    return Found(repositories, [folder] if is_one_project and (depth or not loose) else loose)


def _places(folder: str) -> list[str]:
    paths = (os.path.join(folder, name) for name in subfolders(folder) if name not in _NOT_PROJECTS)
    return [path for path in paths if not os.path.islink(path)]


def _holds_repositories(folder: str) -> bool:
    """As a home folder kept in git does. A submodule's .git is a file."""
    return any(os.path.isdir(f"{path}/.git") for inner in _places(folder) for path in (inner, *_places(inner)))
