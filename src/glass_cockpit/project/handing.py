"""A project's handoff."""

import os
from typing import TYPE_CHECKING

from glass_cockpit.project.view import Project

if TYPE_CHECKING:
    from glass_cockpit.handoff.owner import Owner
    from glass_cockpit.handoff.state import Handoff


def has_handoff(project: Project) -> bool:
    if project.has_log and project.log.index.count("started"):
        return True
    checkout = project.checkout
    return bool(checkout.git) and os.path.isdir(checkout.folder) and os.path.isdir(f"{checkout.sheltered}/handoff")


def current_owner(project: Project) -> "Owner | None":
    if not has_handoff(project):
        return None
    from glass_cockpit.handoff.owner import find_owner

    return find_owner(project.ledger, project.config.stale_after_minutes)


def current_handoff(project: Project) -> "Handoff":
    from glass_cockpit.handoff.state import find_handoff

    return find_handoff(project.ledger, project.log.branch, project.config.stale_after_minutes)


def refresh_handoff(project: Project) -> "Handoff":
    """The handoff, with its two views brought up to date."""
    from glass_cockpit.handoff.views import refresh_views

    refresh_views(project.checkout, project.log.index, handoff := current_handoff(project))
    return handoff
