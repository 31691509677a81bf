"""Waiting for another process to add to the log."""

import time
from collections.abc import Callable

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.project.view import Project

_PAUSE_SECONDS = 0.1


def wait_until(project: Project, has_happened: Callable[[], bool], seconds: float | None) -> None:
    """With no `seconds`, as long as the surface's patience."""
    if seconds is not None and not seconds >= 0:
        raise CockpitError("usage", f"--wait cannot be {seconds}.", "Give seconds, 0 or more.")
    limits = [limit for limit in (seconds, project.patience) if limit is not None]
    deadline = time.monotonic() + min(limits, default=0)
    while not has_happened() and time.monotonic() < deadline:
        time.sleep(_PAUSE_SECONDS)
        project.look_again()
