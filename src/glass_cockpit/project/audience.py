"""Whoever watches a long operation: it is told what happens, and may be asked for a yes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from glass_cockpit.base.text import Line
from glass_cockpit.project.view import Project


class Audience(NamedTuple):
    tell: Callable[[Sequence[Line]], None] = lambda _: None
    """The start of the answer, ahead of the work."""
    note: Callable[[Sequence[Line]], None] = lambda _: None
    """Progress."""
    confirm: Callable[[str], bool | None] = lambda _: None
    """None where nobody can be asked."""


class Attended(Project):
    """A project as a surface sees it that can show more than the final reply."""

    audience = Audience()


def audience_of(project: Project) -> Audience:
    return project.audience if isinstance(project, Attended) else Audience()
