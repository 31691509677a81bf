"""`standards.yml`: which standards the fleet is held to, and when one does not apply."""

import os
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from glass_cockpit.base.findings import Finding
from glass_cockpit.fleet.folder import STAGES, Entry, Fleet, Waiver
from glass_cockpit.fleet.standards import STANDARDS, Answer, Facts, Params, Settled, Standard
from glass_cockpit.fleet.yaml_files import Fields, Unreadable

_FILE = "standards.yml"
_SEVERITIES = ("required", "recommended", "info")


class Check(NamedTuple):
    id: str
    type: str
    label: str
    description: str
    severity: str
    stages: Sequence[str]
    params: Params = Params()


def read_checks(fleet: Fleet) -> list[Check]:
    """The defaults stand in for a file that is absent, empty or broken."""
    fields, checks, faults = fleet.shared(_FILE), dict[str, Check](), list[Unreadable]()

    def add(entry: Fields) -> None:
        if (check := _read_check(entry)).id in checks:
            raise entry.wrong("id", f"{check.id} is given twice")
        checks[check.id] = check

    fields.each("checks", "type", add, faults)
    faults += [fields.wrong("checks", "is missing")] if fields and "checks" not in fields else []
    fleet.faults += [fault.finding(_FILE) for fault in faults]
    if fields.get("checks") is None:
        return [Check(name, name, *standard[1:]) for name, standard in STANDARDS.items()]
    return list(checks.values())


def _read_check(fields: Fields) -> Check:
    kind = fields.text("type").lower() or fields.text("id", required=True).lower()
    id, usual = fields.text("id") or kind, _standard(kind)
    if not {*(stages := [stage.lower() for stage in fields.texts("stages")])} <= {*STAGES}:
        raise fields.wrong("stages", f"may hold only: {', '.join(STAGES)}")
    return Check(
        id,
        kind,
        fields.text("label") or (usual.label if id == kind and not fields.get("params") else id),
        fields.text("description"),
        fields.choice("severity", _SEVERITIES, usual.severity),
        stages or usual.stages,
        _read_params(fields.part("params")),
    )


def _read_params(fields: Fields) -> Params:
    names = fields.texts("any_of") or Params().any_of
    if any(os.path.normpath(name).split("/")[0] in ("", ".", "..") or "\0" in name for name in names):
        raise fields.wrong("any_of", "must name files inside the project")
    return Params(names, fields.number("days", Params().days))


def _standard(kind: str) -> Standard:
    unknown = Answer("unknown", f"Cockpit has no standard of type {kind}", f"Remove it from {_FILE}, or waive it")
    return STANDARDS.get(kind) or Standard(lambda facts, params: unknown, kind, "")


def judge(check: Check, facts: Facts) -> Finding:
    entry = facts.entry
    if not entry.is_readable:
        return Finding(check.id, "unknown", "its record cannot be read")
    if reason := exemption(check, entry):
        return Finding(check.id, "na", reason)
    try:
        status, message, fix = _standard(check.type).answer(facts, check.params)
    except Settled as settled:
        status, message, fix = settled.answer
    if status not in ("pass", "na") and (ended := _waivers(check, entry)):
        message += f" (its waiver ended on {ended[0].until})"
    return Finding(check.id, status, message, fix)


def exemption(check: Check, entry: Entry) -> str:
    if entry.vendored:
        return "vendored"
    if entry.stage not in check.stages:
        return f"does not apply while {entry.stage}"
    for waiver in _waivers(check, entry):
        if not waiver.until or date.today() <= waiver.until:
            return f"waived{f' until {waiver.until}' if waiver.until else ''}: {waiver.reason}"
    return ""


def _waivers(check: Check, entry: Entry) -> list[Waiver]:
    return [waiver for waiver in entry.waivers if waiver.check == check.id.lower()]
