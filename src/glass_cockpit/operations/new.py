"""`cockpit new prompt`, `new log` and `new audit`."""

from collections.abc import Callable
from typing import Annotated

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.project.view import Project
from glass_cockpit.sessions.drafting import Draft, draft_audit, draft_log, draft_prompt, require_slug
from glass_cockpit.sessions.record import Record
from glass_cockpit.sessions.saving import planned, save

_Slug = Annotated[str | None, Doc("A short name, such as login-form.", "SLUG")]
_SlugFlag = Annotated[str | None, Doc("The same, as an option.", "SLUG")]


def new_prompt(project: Project, slug: _Slug = None, *, slug_: _SlugFlag = None) -> Reply:
    """Start a prompt from the template, and queue its phase.

    If the project is parked, it becomes the next prompt.
    """
    name = require_slug(_one(slug, slug_) or "")
    draft = _write(project, lambda record: draft_prompt(record, name))
    place = "is next" if draft.about["is_next"] else "is queued"
    return _reply(draft, f"{draft.about['phase']} {place}. Write its goal, scope and verification.")


def new_log(project: Project, slug: _Slug = None, *, slug_: _SlugFlag = None) -> Reply:
    """Start this session's log from the template."""
    name = require_slug(_one(slug, slug_) or "")
    return _reply(_write(project, lambda record: draft_log(record, name)), "Fill it in, then: cockpit close")


def new_audit(
    project: Project,
    segment: Annotated[str | None, Doc("An id in architecture.md. By default, this session's work.")] = None,
    *,
    slug_: Annotated[str | None, Doc("The same, as an option.", "SEGMENT")] = None,
) -> Reply:
    """Write a brief for a reviewer who can only read."""
    chosen = _one(segment, slug_)
    draft = _write(project, lambda record: draft_audit(record, chosen))
    return _reply(draft, "Fill it in, and give it to a reviewer:", "", *str(draft.about["text"]).splitlines())


def _one(positional: str | None, option: str | None) -> str | None:
    if positional and option and positional != option:
        raise CockpitError(
            "usage", f"Both {positional} and --slug {option} were given. Nothing was changed.", "Give one."
        )
    return positional or option


def _write(project: Project, plan: Callable[[Record], Draft]) -> Draft:
    with planned(project.checkout, plan) as draft:
        save(project.checkout, draft.edits)
    return draft


def _reply(draft: Draft, *lines: str) -> Reply:
    return Reply({"path": draft.path, **draft.about, "written": list(draft.edits)}, [f"Wrote {draft.path}", *lines])
