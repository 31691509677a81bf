"""`cockpit fleet idea`."""

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.operations.definition import Reply
from glass_cockpit.project.view import Project


def new(project: Project) -> Reply:
    """Not built yet."""
    raise CockpitError("not-built", "This command is not built yet.", "cockpit --help")


def list_ideas(project: Project) -> Reply:
    """Not built yet."""
    raise CockpitError("not-built", "This command is not built yet.", "cockpit --help")


def move(project: Project) -> Reply:
    """Not built yet."""
    raise CockpitError("not-built", "This command is not built yet.", "cockpit --help")


def graduate(project: Project) -> Reply:
    """Not built yet."""
    raise CockpitError("not-built", "This command is not built yet.", "cockpit --help")
