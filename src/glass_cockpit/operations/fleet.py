"""`cockpit fleet`, `fleet show`, `fleet standards` and `fleet hosts`."""

from typing import Annotated

from glass_cockpit.fleet.folder import find_fleet
from glass_cockpit.fleet.survey import Survey
from glass_cockpit.operations import fleet_json, fleet_wording
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.fleet_option import Folder
from glass_cockpit.operations.standards_wording import standards_lines
from glass_cockpit.project.view import Project
lazy from glass_cockpit.fleet.documents import project_documents


def overview(project: Project, *, fleet: Folder = None) -> Reply:
    """Show every project of the fleet, worst first, each with its reason.

    Hosts' warnings come first. It exits 0 whatever it finds; `fleet standards` is the gate.
    See also: fleet show, hosts, add, scan, host add and idea.
    """
    survey = Survey(find_fleet(fleet))
    return Reply(fleet_json.overview_json(survey), list(fleet_wording.overview_lines(survey)))


def show(project: Project, slug: Annotated[str, Doc("The project's folder name.")], *, fleet: Folder = None) -> Reply:
    """Show one project of the fleet: containers, repository, standards, handoff and documents."""
    found = find_fleet(fleet)
    survey = Survey(found, entry := found.entry(slug), detail=True)
    documents = project_documents(found, entry)
    data = fleet_json.project_json(survey.rows[0]) | {"documents": documents}
    return Reply(data, list(fleet_wording.project_lines(survey, documents)))


def standards(
    project: Project, *, quiet: Annotated[bool, Doc("Print only problems, for cron.")] = False, fleet: Folder = None
) -> Reply:
    """Hold every project to every standard, and exit 1 if a required one fails."""
    survey = Survey(find_fleet(fleet))
    required = [check.id for check in survey.checks if check.severity == "required"]
    is_failing = any(row.findings[id].status == "fail" for row in survey.rows for id in required)
    data = fleet_json.overview_json(survey) | {"checks": list(map(fleet_json.check_json, survey.checks))}
    return Reply(data, list(standards_lines(survey, quiet)), exit_status=int(is_failing))


def hosts(project: Project, *, fleet: Folder = None) -> Reply:
    """Show each host's disks, memory and load, and its containers by project."""
    survey = Survey(find_fleet(fleet), detail=True, machines_only=True)
    return Reply(fleet_json.hosts_json(survey), list(fleet_wording.hosts_lines(survey)))
