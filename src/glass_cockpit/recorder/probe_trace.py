"""Putting the probe into a command's environment, and reading what it reported."""

import os
from collections import defaultdict
from collections.abc import Mapping

from glass_cockpit.base.files import read_bytes
from glass_cockpit.recorder.uses import Sighting

PROBE_FOLDER = os.path.join(os.path.dirname(__file__), "probe")
TRACE_VARIABLE = "COCKPIT_TRACE"

_ABOUT_A_PATH = frozenset({
    *("read", "source", "replace", "update", "append", "touch", "remove", "rename", "mkdir", "ensure"),
    *("found", "absent", "listing", "globbed", "prior", "restamp", "unmatched", "symlink"),
})  # fmt: skip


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


class ProbeTrace:
    """`sightings` are about paths. `facts` holds the rest by kind; `probe/sitecustomize.py` says each."""

    def __init__(self, path: str) -> None:
        self.sightings: list[Sighting] = []
        self.facts: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for record in os.fsdecode(read_bytes(path)).split("\0\n")[:-1]:
            time, kind, *details = record.split("\0\t")
            if kind in _ABOUT_A_PATH:
                self.sightings.append(Sighting(float(time), kind, details[0], tuple(details[1:])))
            else:
                self.facts[kind].add(tuple(details))

    def values(self, kind: str) -> set[str]:
        return {details[0] for details in self.facts[kind]}

    def lines(self, kind: str) -> dict[str, set[int]]:
        lines: dict[str, set[int]] = defaultdict(set)
        for path, line in self.facts[kind]:
            lines[path].add(int(line))
        return lines
