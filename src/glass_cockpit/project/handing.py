"""A project's handoff."""

import os

from glass_cockpit.project.view import Project
lazy from glass_cockpit.handoff.owner import Owner, find_owner
lazy from glass_cockpit.handoff.state import Handoff, find_handoff
lazy from glass_cockpit.handoff.views import refresh_views


def has_handoff(project: Project) -> bool:
    if project.has_log and project.log.index.count("started"):
        return True
    checkout = project.checkout
    return bool(checkout.git) and os.path.isdir(checkout.folder) and os.path.isdir(f"{checkout.sheltered}/handoff")


def current_owner(project: Project) -> Owner | None:
    if not has_handoff(project):
        return None

    return find_owner(project.ledger, project.config.stale_after_minutes)


def current_handoff(project: Project) -> Handoff:
    return find_handoff(project.ledger, project.log.branch, project.config.stale_after_minutes)


def refresh_handoff(project: Project) -> Handoff:
    """The handoff, with its two views brought up to date."""
    refresh_views(project.checkout, project.log.index, handoff := current_handoff(project))
    return handoff
