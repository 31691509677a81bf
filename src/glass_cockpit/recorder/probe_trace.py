"""Putting the probe into a command's environment, and reading what it reported."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.recorder.uses import Sighting

PROBE_FOLDER = os.path.join(os.path.dirname(__file__), "probe")
TRACE_VARIABLE = "COCKPIT_TRACE"

_ABOUT_A_PATH = frozenset({
    *("read", "source", "replace", "update", "append", "touch", "remove", "rename", "mkdir", "ensure"),
    *("found", "absent", "listing", "globbed", "prior", "restamp", "unmatched", "symlink"),
})  # fmt: skip
# How many details a kind has, where its readers count on that, and the kinds whose second is a size or a line.
_DETAILS = {"rename": 2, "symlink": 2, "prior": 3, "ran": 2, "inspected": 2}
_NUMBERED = ("prior", "ran", "inspected")


def with_probe(environment: Mapping[str, str], trace: str) -> dict[str, str]:
    """A run inside a run reports to both."""
    return {
        **environment,
        "PYTHONPATH": os.pathsep.join(filter(None, [PROBE_FOLDER, *users_python_path(environment)])),
        TRACE_VARIABLE: "\n".join(filter(None, [environment.get(TRACE_VARIABLE), trace])),
    }


def users_python_path(environment: Mapping[str, str]) -> list[str]:
    # An empty entry means the current folder, but an empty variable means nothing.
    entries = environment["PYTHONPATH"].split(os.pathsep) if environment.get("PYTHONPATH") else []
    return [entry or "." for entry in entries if not entry.endswith("/glass_cockpit/recorder/probe")]


@contextmanager
def reading_trace(path: str) -> Iterator[None]:
    """To skip what cannot be read would be to miss a dependency."""
    try:
        yield
    except ValueError, IndexError, TypeError:
        message = f"What a run did cannot be told, since {path} is damaged."
        raise CockpitError("trace-damaged", message, "See that the disk has space, and run it again.") from None


class ProbeTrace:
    """`sightings` are about paths. `facts` holds the rest by kind; `probe/sitecustomize.py` says each."""

    def __init__(self, path: str) -> None:
        self.sightings: list[Sighting] = []
        self.facts: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        with reading_trace(path):
            for record in os.fsdecode(read_bytes(path)).split("\0\n")[:-1]:
                self._take(*record.split("\0\t"))

    def _take(self, time: str, kind: str, *details: str) -> None:
        if kind in _DETAILS and (len(details) != _DETAILS[kind] or (kind in _NUMBERED and int(details[1]) < 0)):
            raise ValueError(kind)
        if kind in _ABOUT_A_PATH:
            self.sightings.append(Sighting(float(time), kind, details[0], details[1:]))
        else:
            self.facts[kind].add(details)

    def values(self, kind: str) -> set[str]:
        return {details[0] for details in self.facts[kind] if details}

    def lines(self, kind: str) -> dict[str, set[int]]:
        lines: dict[str, set[int]] = defaultdict(set)
        for path, line in self.facts[kind]:
            lines[path].add(int(line))
        return lines
