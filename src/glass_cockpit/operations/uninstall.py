"""`cockpit uninstall`."""

from contextlib import suppress
from typing import Annotated

from glass_cockpit.base.config import PARTS
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.text import Line
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import status_word
from glass_cockpit.project.gate import report_own
from glass_cockpit.project.view import Project
from glass_cockpit.setup.draft import Draft
from glass_cockpit.setup.wiring import unwire


def uninstall(
    project: Project, *, dry_run: Annotated[bool, Doc("List what would change, and change nothing.")] = False
) -> Reply:
    """Remove the wiring of agents and git, and keep the project's records.

    Each file that init edited is as it was, but for what you have added since.
    The log, the settings and the session files stay.
    """
    draft = Draft(project.checkout)
    chores = unwire(draft, _parts(project))
    restored, removed = draft.written, draft.removed
    if not dry_run:
        draft.save()
        with suppress(CockpitError):
            report_own(project, "uninstall", "cockpit uninstall took the wiring out", [*restored, *removed])
    lines: list[Line] = [f"{'Would restore' if dry_run else 'Restored'} {name}" for name in restored]
    lines += [f"{'Would remove' if dry_run else 'Removed'} {name}" for name in removed]
    lines += ["The log, the settings and any session files are kept." if lines else "Nothing was changed."]
    lines += [(status_word("warn", 8), f"{c.path} {c.reason}. Take Cockpit out of it by hand.") for c in chores]
    by_hand = [{"path": chore.path, "reason": chore.reason} for chore in chores]
    return Reply({"restored": restored, "removed": removed, "by_hand": by_hand}, lines)


def _parts(project: Project) -> tuple[str, ...]:
    """Broken settings must not keep anyone from leaving."""
    try:
        return project.config.parts or PARTS
    except CockpitError:
        return PARTS
