"""Deciding what a close changes. Nothing here writes."""

import shlex
from collections.abc import Mapping
from typing import NamedTuple

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.findings import Level
from glass_cockpit.sessions.frontmatter import Broken
from glass_cockpit.sessions.history import committed_state, head_commit
from glass_cockpit.sessions.migrations import compare_migrations
from glass_cockpit.sessions.record import Prompt, Record, split_commas
from glass_cockpit.sessions.rules import refuse_failures, session_findings
from glass_cockpit.sessions.saving import Edits, unreadable, with_frontmatter
from glass_cockpit.sessions.state import Changes, at_commit, today
from glass_cockpit.sessions.state_rules import next_phase_mismatch, next_prompt_closed, next_prompt_missing
from glass_cockpit.sessions.succession import UNCHANGED, Intent, following_prompt, open_prompt, pointers_to
from glass_cockpit.sessions.templates import LOG, is_bare
from glass_cockpit.sessions.tree import EditedTree


class Closing(NamedTuple):
    session: str
    shipped: list[str]
    edits: Edits
    after: Record
    """The record as the edits leave it."""


def plan_close(record: Record, checkout: Checkout, intent: Intent, levels: Mapping[str, Level]) -> Closing:
    """The prompt is written first and the state last, so that `check` sees a close that stops in between."""
    if not record.new_logs and record.left_open and record.state.last_session_id in record.logs:
        return _completion(record, record.left_open)
    session = _new_session(record)
    pointers = [*next_prompt_missing(record), *next_phase_mismatch(record)]
    refuse_failures(pointers + ([] if record.is_half_closed else [*next_prompt_closed(record)]), UNCHANGED)
    named = _named_phases(record, session)
    chosen = open_prompt(record, intent.next) if intent.next else None
    worked = _worked_on(record, checkout, intent, chosen, named)
    shipped = {} if intent.unfinished else _shipping(record, worked, named, chosen)
    edits: Edits = {}
    for prompt in filter(None, [worked] if intent.unfinished else shipped.values()):
        edits[prompt.path] = _linked(record, prompt, session, "in-progress" if intent.unfinished else "shipped")
    edits |= _naming(record, session, list(shipped))
    changes: Changes = {"updated_at": today(), "last_session_id": session, **at_commit(head_commit(checkout), session)}
    changes |= _phases(record, list(shipped), worked) | _migrations(record)
    changes |= pointers_to(record, chosen or following_prompt(record, intent, shipped), intent.next)
    edits[record.state_path] = record.state.edited(changes)
    after = Record(EditedTree(record.tree, edits), record.state_path)
    refuse_failures(
        session_findings(after, checkout, no_git=True), f"It would fail after the close. {UNCHANGED}", levels
    )
    return Closing(session, list(shipped), edits, after)


def _completion(record: Record, prompt: Prompt) -> Closing:
    """The state has moved on already."""
    session, shipped = record.state.last_session_id, [record.state.current_phase or ""]
    edits = {prompt.path: _linked(record, prompt, session, "shipped")} | _naming(record, session, shipped)
    return Closing(session, shipped, edits, record)


def _new_session(record: Record) -> str:
    if not record.new_logs:
        since = f" since {record.state.last_session_id}" if record.state.has_session else ""
        slug = shlex.quote(record.next_prompt.name.lower()) if record.next_prompt else "SLUG"
        message = f"{record.state.logs_dir} has no new log{since}. {UNCHANGED}"
        raise Refused("no-new-log", message, f"cockpit new log {slug}")
    if is_bare(record, log := record.logs[record.new_logs[-1]], LOG):
        message = f"Nothing has been written in {log}. {UNCHANGED}"
        raise Refused("log-unedited", message, "Write what shipped, what did not and how you verified it, then close.")
    return record.new_logs[-1]


def _named_phases(record: Record, session: str) -> list[str]:
    if isinstance(named := record.log_phases[record.logs[session]], Broken):
        raise unreadable(record.logs[session], named)
    return split_commas(named)


def _naming(record: Record, session: str, shipped: list[str]) -> Edits:
    log, named = record.logs[session], _named_phases(record, session)
    unnamed = record.without(shipped, named)
    return {log: with_frontmatter(log, record.tree.read(log), {"phase": [*named, *unnamed]})} if unnamed else {}


def _worked_on(
    record: Record, checkout: Checkout, intent: Intent, chosen: Prompt | None, named: list[str]
) -> Prompt | None:
    """The next prompt, unless it stays next: the session began parked and drafted it, or shipped another phase."""
    prompt, phase = record.next_prompt, record.state.next_phase or ""
    if not prompt or intent.unfinished:
        return prompt
    others = [] if record.among(phase, named) else [name for name in named if record.prompt_for(name) != prompt]
    if chosen == prompt:
        if others or ((before := committed_state(checkout, record.state_path)) and before.is_parked):
            return None
        message = f"{phase} cannot both ship and be next. {UNCHANGED}"
        raise Refused("next-is-current", message, "cockpit close --unfinished")
    for other in others:
        if record.among(other, record.state.queued) or record.prompt_for(other) in record.open_prompts:
            message = f"The new log says that {other} shipped, but the phase in hand is {phase}. {UNCHANGED}"
            fix = f"Correct the log's phase. If it is right: cockpit close --next {shlex.quote(prompt.name.lower())}"
            raise Refused("log-names-other-phase", message, fix)
    return prompt


def _shipping(
    record: Record, worked: Prompt | None, named: list[str], chosen: Prompt | None
) -> dict[str, Prompt | None]:
    """Each phase that ships, with its prompt: the one in hand, and those that the log lists beside it."""
    phase = record.state.next_phase or ""
    shipping: dict[str, Prompt | None] = {phase: worked} if worked else {}
    for name in record.without(named, record.state.shipped) if not worked or record.among(phase, named) else ():
        prompt = record.prompt_for(name)
        if not record.among(name, list(shipping)) and not (prompt and prompt in (chosen, worked)):
            shipping[record.among(name, record.state.queued) or name] = prompt
    return shipping


def _linked(record: Record, prompt: Prompt, session: str, status: str) -> bytes:
    """It keeps the logs of earlier sessions that left it unfinished."""
    logs, log = record.linked_logs(prompt), record.logs[session]
    logs += [] if log in map(record.log_file, logs) else [log]
    changes = {"status": [status], "session_id": [session], "session_log": logs}
    return with_frontmatter(prompt.path, record.tree.read(prompt.path), changes)


def _phases(record: Record, shipped: list[str], worked: Prompt | None) -> Changes:
    if not shipped:
        return {}
    done, values = [*shipped, *([worked.name] if worked else [])], record.state.values
    lists: Changes = {
        key: record.without(values[key], done) for key in ("phases_queued", "phases_backlog") if key in values
    }
    return {"current_phase": shipped[-1], "phases_shipped": [*record.state.shipped, *shipped], **lists}


def _migrations(record: Record) -> Changes:
    """New ones are recorded. One that was applied and is gone needs a decision, so it is left to fail."""
    unlisted = compare_migrations(record).unlisted
    return {"migrations_applied": [*record.state.values.get("migrations_applied", []), *unlisted]} if unlisted else {}
