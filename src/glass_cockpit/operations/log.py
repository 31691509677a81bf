"""`cockpit log`."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Annotated

import msgspec

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import locked
from glass_cockpit.base.text import Line, Styled, count, shorten
from glass_cockpit.log.event import Event, type_name
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.runs import checked_limit
from glass_cockpit.operations.wording import finding_lines
from glass_cockpit.project.checking import log_findings
from glass_cockpit.project.view import Project

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def log(
    project: Project,
    *,
    actor: Annotated[str | None, Doc("Only this actor's events.", "NAME")] = None,
    type: Annotated[Sequence[str], Doc("Only events whose type starts with this, such as run or claim_made.")] = (),
    since: Annotated[
        str | None, Doc("Only from then on: 2027-01-31, 2027-01-31T14:00 (UTC), or 2h ago.", "TIME")
    ] = None,
    until: Annotated[str | None, Doc("Only before then.", "TIME")] = None,
    limit: Annotated[int | None, Doc("Only the newest N.", "N")] = None,
    recover: Annotated[bool, Doc("Bring back events that git clean or git reset removed.")] = False,
) -> Reply:
    """Show the merged events, oldest first."""
    project.require_project()
    if recover:
        return _recover(project)
    start, end = _moment(since) if since else "", _moment(until) if until else "9"
    events = project.log.index.newest([name for typed in type for name in _types(project, typed)])
    wanted = (e for e in events if start <= e.time < end and (not actor or e.actor == actor.lower()))
    found = list(islice(wanted, checked_limit(limit)))[::-1]
    notes = list(finding_lines(log_findings(project)))
    return Reply({"events": msgspec.to_builtins(found)}, list(map(_line, found)) or ["No events."], notes)


def _recover(project: Project) -> Reply:
    with locked(f"{project.checkout.local}/lock", 30):
        project.look_again()
        recovered = project.log.recover()
    said = f"Brought back {count(recovered, 'event')}." if recovered else "The log has every event in the journal."
    return Reply({"recovered": recovered}, [said])


def _types(project: Project, typed: str) -> list[str]:
    known = project.log.codec.names
    if found := [name for name in known if name.startswith(re.sub(r"[-.]", "_", typed.lower()))]:
        return found
    raise CockpitError("usage", f"No event has the type {typed!r}.", f"Use one of: {', '.join(known)}")


def _moment(typed: str) -> str:
    try:
        if ago := re.fullmatch(r"(\d+) ?([smhdw])[a-z]*(?: ago)?", typed):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        else:
            moment = datetime.fromisoformat(typed)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except ValueError, OverflowError:
        raise CockpitError("usage", f"{typed!r} is not a time.", "Write 2027-01-31, 2027-01-31T14:00 or 2h.") from None
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds")


def _line(event: Event) -> Line:
    when = Styled(event.time[:19].replace("T", " "), "quiet")
    return when, f"  {event.actor:<8}  {type_name(type(event)):<15}  ", shorten(event.summary(), 200)
