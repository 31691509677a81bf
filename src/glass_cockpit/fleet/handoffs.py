"""A `HANDOFF.yml`, whichever tool wrote it, and its clock."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from glass_cockpit.base.clock import ago, seconds_since, utc_time
from glass_cockpit.base.findings import Finding
from glass_cockpit.fleet.folder import Entry
from glass_cockpit.fleet.inspecting import Inspection
from glass_cockpit.fleet.probe import Folder
from glass_cockpit.fleet.yaml_files import Fields, Unreadable, parse_fields, read_fields


class Note(NamedTuple):
    is_active: bool
    is_silent: bool
    agent: str
    summary: str
    started_at: str
    at: str
    kind: str
    work: str
    state: str
    verification: str
    next: str
    attempted: Sequence[str]
    blockers: Sequence[str]
    trail: Sequence[dict[str, str]]
    stale_after_minutes: float

    @property
    def age(self) -> float:
        return seconds_since(self.at)

    @property
    def clock(self) -> str:
        doing = "went silent mid-task" if self.is_silent else "is working; last entry" if self.is_active else "stopped"
        return f"{self.agent} {doing} {ago(self.age)}"


def read_note(fields: Fields) -> Note | None:
    """None if it records nothing. Raises Unreadable."""
    latest, started = fields.part("latest", "work"), _time(fields, "started_at")
    is_active, minutes = fields.flag("active", False), fields.number("stale_after_minutes", 30)
    if not (at := _time(fields, "checkpoint_at") or _time(fields, "finished_at") or started):
        if is_active or latest:
            raise fields.wrong("checkpoint_at", "is missing")
        return None
    return Note(
        is_active,
        is_active and seconds_since(at) > minutes * 60,
        fields.text("agent") or "someone",
        fields.text("summary"),
        started or at,
        at,
        latest.text("kind") or "checkpoint",
        work="; ".join(_said(latest, "work")),
        state="; ".join(_said(latest, "current_state")),
        verification="; ".join(_said(latest, "verification")),
        next="; ".join(_said(latest, "next_step")),
        attempted=_said(latest, "attempted"),
        blockers=_said(latest, "blockers"),
        trail=fields.each("trail", "work", _earlier, list[Unreadable]()),
        stale_after_minutes=minutes,
    )


def _said(fields: Fields, key: str) -> list[str]:
    return [item.strip() for item in fields.listed(key) if isinstance(item, str)]


def _earlier(fields: Fields) -> dict[str, str]:
    return {"at": _time(fields, "at"), **{key: fields.text(key) for key in ("kind", "agent", "work")}}


def _time(fields: Fields, key: str) -> str:
    """As the log writes times, so that they can be compared as text. One with no zone is UTC, as YAML has it."""
    try:
        if typed := fields.text(key):
            found = datetime.fromisoformat(typed)
            return utc_time(found.replace(tzinfo=found.tzinfo or UTC).timestamp())
    except ValueError, OverflowError:
        raise fields.wrong(key, "must be a time such as 2027-01-05T09:30:00Z") from None
    return ""


def newest_note(entry: Entry, folder: Folder, inspection: Inspection | None) -> tuple[Note | None, list[Finding]]:
    """Of those in the fleet folder and the checkout. A checkout's log stands in for the view of it."""
    texts = {f"{folder['path']}/{name}": text for name, text in folder["handoffs"].items()}
    if logged := inspection and inspection.handoff:
        texts[f"{folder['path']}/.cockpit/HANDOFF.yml"] = logged
    notes, faults = [], []
    for path, text in [(f"projects/{entry.slug}/HANDOFF.yml", None), *texts.items()]:
        try:
            fields = read_fields(f"{entry.folder}/HANDOFF.yml") if text is None else parse_fields(text.encode())
            if note := read_note(fields):
                notes.append(note._replace(is_silent=inspection.is_silent) if inspection and text == logged else note)
        except Unreadable as fault:
            faults.append(fault.finding(path))
    return max(notes, key=lambda note: note.at, default=None), faults
