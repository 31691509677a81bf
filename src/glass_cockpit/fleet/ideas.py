"""Planning: ideas, a folder each, and their graduation into projects."""

import os
import re
from typing import NamedTuple

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.findings import Finding
from glass_cockpit.base.limits import require_text
from glass_cockpit.base.text import storable
from glass_cockpit.fleet.editing import as_yaml, create_folder, set_fields, writing
from glass_cockpit.fleet.folder import Fleet, subfolders
from glass_cockpit.fleet.registering import create_project, taken_slugs
from glass_cockpit.fleet.yaml_files import Unreadable, read_fields, refusal_for

STATUSES = ("idea", "planning", "ready", "graduated", "archived")


class Idea(NamedTuple):
    id: str
    folder: str
    title: str = ""
    status: str = ""
    parent: str = ""
    graduated_project: str = ""
    fault: Finding | None = None


def read_ideas(fleet: Fleet) -> list[Idea]:
    names = sorted(subfolders(f"{fleet.root}/planning"), key=_numbers)
    return [_read_idea(as_name(name), f"{fleet.root}/planning/{name}") for name in names]


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]+", name)]


def _read_idea(id: str, folder: str) -> Idea:
    try:
        fields = read_fields(f"{folder}/task.yml")
        title, status = fields.text("title", required=True), fields.choice("status", STATUSES, "idea")
        return Idea(id, folder, title, status, fields.text("parent"), fields.text("graduated_project"))
    except Unreadable as fault:
        return Idea(id, folder, fault=fault.finding(f"planning/{id}/task.yml"))


def find_idea(fleet: Fleet, typed: str) -> Idea:
    spellings = (typed.strip().lower(), f"idea-{typed.strip()}")
    if not (idea := next((idea for idea in read_ideas(fleet) if idea.id.lower() in spellings), None)):
        raise Refused("idea-not-found", f"There is no idea {typed!r}. Nothing was changed.", "cockpit fleet idea list")
    if idea.fault:
        raise refusal_for(idea.fault)
    return idea


def new_idea(fleet: Fleet, title: str, note: str = "", parent: str | None = None) -> Idea:
    title = " ".join(storable(require_text(title, "The title")).split())
    note = note.strip() and storable(require_text(note, "The note"))
    with writing(fleet.root):
        number = 1 + max((n for name in subfolders(f"{fleet.root}/planning") for n in _numbers(name)[:1]), default=0)
        id, above = f"IDEA-{number}", {"parent": find_idea(fleet, parent).id} if parent else {}
        folder = f"{fleet.root}/planning/{id}"
        task = as_yaml({"id": id, "title": title, "status": "idea"} | above)
        create_folder(fleet.root, folder, {"task.yml": task, "NOTES.md": f"{note}\n".lstrip()})
    return _read_idea(id, folder)


def move_idea(fleet: Fleet, typed: str, status: str) -> Idea:
    with writing(fleet.root):
        idea = find_idea(fleet, typed)
        if (status := status.lower()) not in STATUSES:
            raise Refused("status-unknown", f"{status!r} is not a status. Nothing was changed.", ", ".join(STATUSES))
        if status == "graduated" and not idea.graduated_project:
            message = f"{idea.id} has no project yet. Nothing was changed."
            raise Refused("not-graduated", message, f"cockpit fleet idea graduate {idea.id}")
        set_fields(fleet.root, f"{idea.folder}/task.yml", {"status": status})
    return idea._replace(status=status)


def graduate_idea(fleet: Fleet, typed: str, slug: str | None = None, path: str | None = None) -> Idea:
    """The note stays where it is, and each record names the other."""
    with writing(fleet.root):
        idea = find_idea(fleet, typed)
        if idea.graduated_project in subfolders(f"{fleet.root}/projects"):
            message = f"{idea.id} has already become {idea.graduated_project}. Nothing was changed."
            raise Refused("already-graduated", message, f"cockpit fleet show {idea.graduated_project}")
        # A graduation that was cut short left its project behind.
        made = next((entry.slug for entry in fleet.entries if entry.planning_task == idea.id), None)
        fields = {"status": "Development", "path": path and os.path.realpath(path), "planning_task": idea.id}
        slug = made or create_project(fleet, idea.title, slug, fields, taken_slugs(fleet))
        set_fields(fleet.root, f"{idea.folder}/task.yml", {"status": "graduated", "graduated_project": slug})
    return idea._replace(status="graduated", graduated_project=slug)
