"""`cockpit fleet idea`."""

from typing import Annotated, Any

from glass_cockpit.base.text import Line, Styled
from glass_cockpit.fleet.folder import find_fleet
from glass_cockpit.fleet.ideas import STATUSES, Idea, graduate_idea, move_idea, new_idea, read_ideas
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.fleet_option import Folder
from glass_cockpit.operations.wording import finding_lines
from glass_cockpit.project.view import Project

Id = Annotated[str, Doc("The idea, as IDEA-3 or 3.")]


def new(
    project: Project,
    title: Annotated[str, Doc("The idea, in a line.")],
    *,
    note: Annotated[str, Doc("The start of its NOTES.md.", "TEXT")] = "",
    parent: Annotated[str | None, Doc("The idea that it is part of.", "ID")] = None,
    fleet: Folder = None,
) -> Reply:
    """Write down an idea for a project."""
    idea = new_idea(find_fleet(fleet), title, note, parent)
    return Reply(_idea_json(idea), [f"{idea.id}  {idea.title}", f"Its notes: {idea.folder}/NOTES.md"])


def list_ideas(project: Project, *, fleet: Folder = None) -> Reply:
    """List the ideas, by status."""
    ideas = read_ideas(find_fleet(fleet))
    faults = [idea.fault for idea in ideas if idea.fault]
    lines: list[Line] = list(finding_lines(faults))
    for status in STATUSES:
        if listed := [_idea_line(idea) for idea in ideas if idea.status == status]:
            lines += [Styled(status, "title"), *listed]
    data = {"ideas": [_idea_json(idea) for idea in ideas if not idea.fault], "errors": [f.as_json() for f in faults]}
    return Reply(data, lines or ["No ideas yet. Write one down: cockpit fleet idea new 'TITLE'"])


def move(
    project: Project,
    id: Id,
    status: Annotated[str, Doc("idea, planning, ready or archived.")],
    *,
    fleet: Folder = None,
) -> Reply:
    """Give an idea another status."""
    idea = move_idea(find_fleet(fleet), id, status)
    return Reply(_idea_json(idea), [f"{idea.id} now has the status {idea.status}."])


def graduate(
    project: Project,
    id: Id,
    *,
    slug: Annotated[str | None, Doc("The project's name in the fleet. By default, from the title.")] = None,
    path: Annotated[str | None, Doc("Its folder on this machine.")] = None,
    fleet: Folder = None,
) -> Reply:
    """Make an idea a project of the fleet. Its notes stay linked."""
    idea = graduate_idea(found := find_fleet(fleet), id, slug, path)
    record = f"{found.root}/projects/{idea.graduated_project}/project.yml"
    lines = [f"{idea.id} is now the project {idea.graduated_project}. Its record is {record}"]
    return Reply(_idea_json(idea), [*lines, *([] if path else ["Once it has a folder, name that there as `path`."])])


def _idea_line(idea: Idea) -> Line:
    links = [idea.parent and f"  part of {idea.parent}", idea.graduated_project and f"  → {idea.graduated_project}"]
    return f"  {idea.id:<9} {idea.title}", Styled("".join(links), "quiet")


def _idea_json(idea: Idea) -> dict[str, Any]:
    return {key: getattr(idea, key) or None for key in ("id", "title", "status", "parent", "graduated_project")}
