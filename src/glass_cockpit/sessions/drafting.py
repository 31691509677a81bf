"""New prompts, logs and audit briefs, from the templates."""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.text import some
from glass_cockpit.sessions.names import clean_path, is_absent, is_outside, session_order, stem
from glass_cockpit.sessions.record import Record
from glass_cockpit.sessions.saving import Edits, with_frontmatter
from glass_cockpit.sessions.segments import mentions
from glass_cockpit.sessions.state import Changes, today
from glass_cockpit.sessions.templates import AUDIT, LOG, PROMPT, filled, log_slots, prompt_slots, template

_LONGEST_SLUG_BYTES = 200


class Draft(NamedTuple):
    path: str
    edits: Edits
    about: dict[str, object]


def file_slug(name: str) -> str:
    return re.sub(r"[\x00-,/:-@\[-^`{-\x7f\ud800-\udfff]+", "-", name).strip("-.")


def require_slug(typed: str) -> str:
    """Spaces may stand for dashes. Whatever else a file's name cannot hold is an error."""
    slug = typed.strip().removesuffix(".md")
    if not slug or file_slug(slug) != "-".join(slug.split()) or len(slug.encode()) > _LONGEST_SLUG_BYTES:
        message = (
            f"{typed[:80]!r} is not a slug: a short name of letters, digits, dots and dashes. Nothing was changed."
        )
        raise CockpitError("usage", message, f"Give one such as {file_slug(slug)[:40] or 'login-form'}")
    return file_slug(slug)


def blank_prompt(record: Record, phase: str) -> tuple[str, bytes]:
    """It goes where the state already looks for it, if the state does."""
    awaited = clean_path(record.state.next_prompt or "")
    is_awaited = awaited.lower().endswith(".md") and not is_outside(awaited) and record.among(phase, [stem(awaited)])
    # A README is no prompt.
    name = "PHASE-README" if phase.upper() == "README" else file_slug(phase).upper()
    path = awaited if is_awaited else clean_path(f"{record.state.sessions_dir}/{name}.md")
    if record.tree.exists(path):
        raise _exists(path)
    content = filled(template(record, PROMPT), prompt_slots(phase))
    return path, with_frontmatter(f"{record.home}/{PROMPT}", content, {"status": ["queued"]})


def draft_prompt(record: Record, slug: str) -> Draft:
    """It joins the end of the queue, and is next if nothing else is."""
    state = record.state
    if existing := record.prompt_for(slug):
        raise _exists(existing.path)
    if shipped := record.among(slug, state.shipped):
        fix = f"Choose another slug, or: cockpit unship {shlex.quote(shipped)} --why 'REASON'"
        raise Refused("phase-shipped", f"{shipped} is already shipped. Nothing was changed.", fix)
    phase = record.among(slug, [state.next_phase or "", *state.queued]) or slug
    path, content = blank_prompt(record, phase)
    named = "" if is_absent(state.next_phase or "") else state.next_phase or ""
    is_awaited = path == clean_path(state.next_prompt or "")
    is_next = not record.next_prompt and (
        is_awaited or named in ("", phase) or bool(record.among(named, state.shipped))
    )
    if is_awaited and named and not record.prompt_for(named) and not record.among(named, state.shipped):
        phase = named
    changes: Changes = {"next_phase": phase, "next_prompt": path} if is_next else {}
    changes |= {} if record.among(phase, state.queued) else {"phases_queued": [*state.queued, phase]}
    if record.among(phase, state.backlog):
        changes["phases_backlog"] = record.without(state.backlog, [phase])
    # The prompt comes last, so that asking again completes one that was cut off.
    edits = ({record.state_path: state.edited(changes)} if changes else {}) | {path: content}
    return Draft(path, edits, {"phase": phase, "is_next": is_next})


def draft_log(record: Record, slug: str) -> Draft:
    number = _next_number([*record.logs, record.state.last_session_id], after=record.state.last_session_id)
    path = clean_path(f"{record.state.logs_dir}/{number}-{slug}.md")
    slots = log_slots(number, slug, record.next_prompt.name if record.next_prompt else slug)
    if record.tree.exists(path):
        raise _exists(path)
    return Draft(path, {path: filled(template(record, LOG), slots)}, {"session_id": stem(path)})


def draft_audit(record: Record, segment: str | None) -> Draft:
    name, paths = _segment(record, segment) if segment else ("this session's work", [])
    folder = f"{record.home}/audits"
    path = f"{folder}/{_next_number(record.tree.listing(folder))}-{name if segment else 'session'}.md"
    covered = ", ".join(f"`{path}`" for path in paths) or "<the files that changed>"
    slots = {"YYYY-MM-DD": today(), "<segment>": name, "<paths>": covered}
    slots |= {"<prompt>": f"`{record.next_prompt.path}`"} if record.next_prompt else {}
    blank = template(record, AUDIT)
    if segment and b"<paths>" not in blank:
        blank += b"\n## Segment <segment>\n\n<paths>\n".replace(b"\n", b"\r\n" if b"\r\n" in blank else b"\n")
    brief = filled(blank, slots)
    return Draft(
        path, {path: brief}, {"segment": segment and name, "paths": paths, "text": brief.decode(errors="replace")}
    )


def _segment(record: Record, typed: str) -> tuple[str, list[str]]:
    segments: dict[str, list[str]] = {}
    for mention in mentions(record):
        if mention.segment:
            segments.setdefault(mention.segment, []).extend(mention.paths)
    if (name := typed.strip().upper()) not in segments:
        message = f"{record.home}/architecture.md has no segment {typed}. Nothing was changed."
        fix = f"Give one of {some(list(segments), 20)}" if segments else "Add it there, or: cockpit new audit"
        raise Refused("segment-not-found", message, fix)
    return name, list(dict.fromkeys(segments[name]))


def _next_number(taken: Iterable[str], after: str = "") -> str:
    """Someone in another time zone may have closed a session tomorrow, and the new one must still come after it."""
    day = max(today()[2:], session_order(after)[0])
    return f"{day}-{1 + max((number for on, number in map(session_order, taken) if on == day), default=0):03}"


def _exists(path: str) -> Refused:
    return Refused("file-exists", f"{path} is already there. Nothing was changed.", "Edit it, or choose another slug.")
