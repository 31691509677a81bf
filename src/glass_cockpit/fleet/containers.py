"""Which project each container of a host belongs to, and whether that project is up."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from glass_cockpit.base.files import is_under
from glass_cockpit.base.text import count, some
from glass_cockpit.fleet.probe import Container


class Claimant(NamedTuple):
    slug: str
    folders: Sequence[str]
    """Its path as typed, and with links followed."""
    services: Sequence[str]
    has_compose_file: bool

    def is_called(self, stack: str) -> bool:
        return stack.lower() in (name.lower() for name in (self.slug, *map(os.path.basename, self.folders)))


class State(NamedTuple):
    word: str
    """`up`, `degraded`, `down` or `unknown`. Empty for a project that has no containers."""
    message: str


def assign(containers: Sequence[Container], projects: Sequence[Claimant]) -> dict[str, list[Container]]:
    """By slug. Those that nobody claims come last, under the empty one."""
    sure = [_sure_owner(container, projects) for container in containers]
    owned: dict[str, list[Container]] = {}
    for container, slug in zip(containers, sure, strict=True):
        owned.setdefault(slug or _likely_owner(container, containers, projects, sure), []).append(container)
    return {slug: sorted(owned[slug], key=lambda c: c["name"]) for slug in sorted(owned, key=lambda s: (not s, s))}


def _sure_owner(container: Container, projects: Sequence[Claimant]) -> str:
    """Of projects that share a folder, the one that declares the container."""
    inside = [
        (len(folder), _is_declared(container, project.services), project.slug)
        for project in (projects if container["folder"] else ())
        for folder in project.folders
        if is_under(container["folder"], folder)
    ]
    declaring = [project for project in projects if _is_declared(container, project.services)]
    named = [p.slug for p in declaring if container["name"] in p.services or p.is_called(container["stack"])]
    # A shared stack in a folder above, such as /srv, runs other projects' services too.
    return max(inside)[2] if inside and (max(inside)[1] or not named) else next(iter(named), "")


def _likely_owner(
    container: Container, containers: Sequence[Container], projects: Sequence[Claimant], sure: Sequence[str]
) -> str:
    """Many stacks have a `web` or a `db`, so a service's name alone counts only where nothing speaks against it."""
    declaring = [project for project in projects if container["service"] in project.services]
    if len(declaring) != 1 or any(project.is_called(container["stack"]) for project in projects):
        return ""
    (project,) = declaring
    others = [(other, slug) for other, slug in zip(containers, sure, strict=True) if other is not container]
    rivals = [
        other for other, slug in others if other["service"] == container["service"] and slug in ("", project.slug)
    ]
    is_ambiguous = any(rival["stack"] != container["stack"] for rival in rivals)
    return "" if is_ambiguous or (container["folder"] and project.has_compose_file) else project.slug


def _is_declared(container: Container, services: Sequence[str]) -> bool:
    return container["service"] in services or container["name"] in services


def state_of(containers: Sequence[Container], services: Sequence[str]) -> State:
    """Where services are declared, only they count."""
    counted = [c for c in containers if not c["one_off"] and (_is_declared(c, services) or not services)]
    missing = [service for service in services if not any(_is_declared(c, [service]) for c in counted)]
    kinds = filter(None, dict.fromkeys(map(trouble, counted)))
    troubles = [_told(kind, [c["name"] for c in counted if trouble(c) == kind]) for kind in kinds]
    troubles += [f"{service} has no container" for service in missing]
    if not troubles:
        return State("up", f"{count(len(counted), 'container')} running") if counted else State("", "No containers")
    return State("degraded" if any(c["state"] == "running" for c in counted) else "down", some(troubles))


def _told(kind: str, names: Sequence[str]) -> str:
    one, several = ("has", "have") if kind == "exited" else ("is", "are")
    return f"{some(names, 2)} {several if names[1:] else one} {kind}"


def alarm(container: Container, services: Sequence[str]) -> str:
    """Its colour. A job that ended well, and that its project does not declare, is none."""
    if container["summary"].startswith("Exited (0)") and not _is_declared(container, services):
        return "quiet"
    return "fail" if trouble(container) else "pass"


def trouble(container: Container) -> str:
    if container["state"] != "running":
        return "not started" if container["state"] == "created" else container["state"]
    return "unhealthy" if container["health"] == "unhealthy" else ""
