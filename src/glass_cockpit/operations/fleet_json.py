"""The fleet as JSON."""

from typing import Any

from glass_cockpit.base.clock import utc_time
from glass_cockpit.fleet.checks import Check
from glass_cockpit.fleet.far import Reading
from glass_cockpit.fleet.handoffs import Note
from glass_cockpit.fleet.rows import Row
from glass_cockpit.fleet.standards import compose_file
from glass_cockpit.fleet.survey import Survey


def overview_json(survey: Survey) -> dict[str, Any]:
    projects = list(map(_row_json, survey.rows))
    return {
        "projects": projects,
        "warnings": [found.as_json() for found in survey.warnings],
        "fleet": survey.fleet.root,
    }


def _row_json(row: Row) -> dict[str, Any]:
    entry, facts, inspection = row.entry, row.facts, row.facts.inspection
    is_known = inspection and not inspection.fault
    return {
        "slug": entry.slug,
        "name": entry.name,
        "stage": entry.stage,
        "status": entry.status or None,
        "host": row.reading.host.id,
        "path": entry.path or None,
        "tags": entry.tags,
        "level": row.level,
        "reasons": [reason.text for reason in row.reasons],
        "errors": [fault.as_json() for fault in row.faults],
        "state": facts.state.word or None,
        "snapshot_age_seconds": _snapshot_age(row.reading),
        "handoff": facts.note and _note_json(facts.note),
        "broken_claims": inspection.broken if inspection and is_known else None,
        "waiting_decisions": len(inspection.questions) if inspection and is_known else None,
        "standards": {id: finding.as_json() for id, finding in row.findings.items()},
    }


def _snapshot_age(reading: Reading) -> int | None:
    return int(reading.age) if reading.report and not reading.is_local else None


def _note_json(note: Note) -> dict[str, Any]:
    clock = {"active": note.is_active, "stale": note.is_silent, "at": note.at, "age_seconds": int(note.age)}
    return clock | {"agent": note.agent, "summary": note.summary, "done": note.work, "next": note.next}


def project_json(row: Row) -> dict[str, Any]:
    entry, facts = row.entry, row.facts
    return _row_json(row) | {
        "checkout": entry.checkout or None,
        "containers": row.containers,
        "repository": facts.folder["repository"] | {"url": entry.url or None},
        "deploy": {"note": entry.deploy or None, "compose_file": compose_file(facts.folder) or None},
        "links": [{"label": label or url, "url": url} for label, url in entry.links],
        "planning_task": entry.planning_task or None,
        "decisions": facts.inspection.questions if facts.inspection else [],
    }


def check_json(check: Check) -> dict[str, Any]:
    return {key: value for key, value in check._asdict().items() if key != "params"}


def hosts_json(survey: Survey) -> dict[str, Any]:
    hosts = [_host_json(survey, reading) for reading in survey.readings.values()]
    return {"hosts": hosts, "warnings": [found.as_json() for found in survey.warnings]}


def _host_json(survey: Survey, reading: Reading) -> dict[str, Any]:
    """What an unreachable host last said is kept apart, so that it cannot be taken for the present."""
    host, sections = reading.host, dict[str, Any]()
    if report := reading.report:
        owned = survey.containers_on(reading)
        listed = [container | {"project": slug or None} for slug, found in owned.items() for container in found]
        sections = {"disks": report["disks"], "memory": report["memory"], "load": report["load"]}
        sections |= {"containers": {**report["containers"], "items": listed}, "at": utc_time(reading.at)}
    about = {
        "id": host.id,
        "name": host.name,
        "local": reading.is_local,
        "status": "unknown" if reading.fault else "ok",
    }
    said = {"message": reading.fault, "fix": reading.fix or None, "snapshot_age_seconds": _snapshot_age(reading)}
    return about | said | ({"last_answer": sections or None} if reading.fault else sections)
