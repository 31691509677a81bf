"""`cockpit review`."""

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.operations.definition import Reply
from glass_cockpit.project.view import Project


def review(project: Project) -> Reply:
    """Not built yet."""
    raise CockpitError("not-built", "This command is not built yet.", "cockpit --help")


def add(project: Project) -> Reply:
    """Not built yet."""
    raise CockpitError("not-built", "This command is not built yet.", "cockpit --help")
