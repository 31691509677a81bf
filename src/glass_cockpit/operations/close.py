"""`cockpit close`."""

from collections.abc import Iterator
from typing import Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.findings import is_failing
from glass_cockpit.base.text import Line
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.session_wording import afterwards_lines
from glass_cockpit.operations.wording import findings_json
from glass_cockpit.project.session_checking import check_sessions
from glass_cockpit.project.view import Project
from glass_cockpit.sessions import journal
from glass_cockpit.sessions.closing import Closing, plan_close
from glass_cockpit.sessions.record import Record, require_record
from glass_cockpit.sessions.saving import planned, save
from glass_cockpit.sessions.succession import Intent
lazy from glass_cockpit.project.gate import report_own
lazy from glass_cockpit.project.handing_over import own_changes, release_on_close


def close(
    project: Project,
    *,
    next_: Annotated[
        str | None, Doc("The prompt that comes next. By default, the first that is queued.", "SLUG")
    ] = None,
    park: Annotated[bool, Doc("Nothing comes next.")] = False,
    unfinished: Annotated[bool, Doc("Record the session, and leave its phase open.")] = False,
    dry_run: Annotated[bool, Doc("Say what would change, and write nothing.")] = False,
) -> Reply:
    """End a session: ship its prompt, link its log, and move every pointer.

    It needs a new log, and writes nothing unless the result passes the session rules. If it is cut off, `cockpit close`
    completes it. Commit the state together with the work.
    """
    if park and (next_ or unfinished):
        message = f"--park leaves nothing next, and {'--next' if next_ else '--unfinished'} does. Nothing was changed."
        raise CockpitError("usage", message, "Give one of them.")
    checkout, asked = project.checkout, Intent(next_, park, unfinished)
    if dry_run:
        _, closing = _plan(project, require_record(checkout), asked)
        return Reply(_data(closing) | {"dry_run": True}, [*_lines(closing, "Would close", "Would write")])
    with planned(checkout, lambda record: _plan(project, record, asked)) as (intent, closing):
        journal.note_start(checkout, closing.session, intent)
        save(checkout, closing.edits)
        journal.note_end(checkout)
    _log_close(project, closing.session)
    findings = check_sessions(checkout, project.config)
    lines = [*_lines(closing, "Closed", "Wrote"), *afterwards_lines(findings)]
    data = _data(closing) | {"dry_run": False} | findings_json(findings)
    return Reply(data, lines, exit_status=int(is_failing(findings, strict=False)))


def _log_close(project: Project, session: str) -> None:
    """A close reports the session's changes, and frees the handoff."""
    if project.has_log or project.uses_evidence:
        text = f"closed the session {session}"
        report_own(project, "close", text, own_changes(project))
        release_on_close(project, text)


def _plan(project: Project, record: Record, asked: Intent) -> tuple[Intent, Closing]:
    session = record.new_logs[-1] if record.new_logs else record.state.last_session_id
    begun = journal.cut_off(project.checkout, session)
    if begun and not record.new_logs:
        # It was cut off after its last write.
        return begun, Closing(session, [], {}, record)
    intent = begun if begun and not any(asked) else asked
    return intent, plan_close(record, project.checkout, intent, project.config.rules)


def _data(closing: Closing) -> dict[str, object]:
    state = closing.after.state
    pointers = {"next_phase": state.next_phase, "next_prompt": state.next_prompt, "last_commit": state.last_commit}
    return {"session_id": closing.session, "shipped": closing.shipped, **pointers, "written": list(closing.edits)}


def _lines(closing: Closing, closed: str, wrote: str) -> Iterator[Line]:
    state = closing.after.state
    yield f"{closed} {closing.session}, which shipped {', '.join(closing.shipped) or 'no phase'}"
    yield (
        "Next: nothing, the project is parked" if state.is_parked else f"Next: {state.next_phase}, {state.next_prompt}"
    )
    if closing.edits:
        yield f"{wrote} {', '.join(closing.edits)}"
