"""One section of `status`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from glass_cockpit.base.text import Line, shorten

WIDTH = 110
_MARGIN = 8


class Section(NamedTuple):
    data: dict[str, Any]
    """Its keys in the JSON."""
    lines: list[Line]


def labelled(label: str, lines: Iterable[Line]) -> list[Line]:
    parts = [line if isinstance(line, tuple) else (shorten(line, WIDTH),) for line in lines]
    return [(("" if place else label).ljust(_MARGIN), *line) for place, line in enumerate(parts)]
