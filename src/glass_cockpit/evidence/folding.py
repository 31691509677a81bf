"""Choosing the folders whose many inputs or outputs are logged as one hash."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
lazy import glob

import msgspec

from glass_cockpit.base.files import ancestors
from glass_cockpit.base.hashing import digest
from glass_cockpit.evidence.documents import has_fields
from glass_cockpit.evidence.events import Output
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.recorder.places import Places
lazy from glass_cockpit.evidence.walking import walk

_MANY = 100
_MOST_LISTED_OUTPUTS = 20
_TOO_MANY_TO_LIST = 5000


def input_folds(paths: Collection[str], places: Places) -> Iterator[tuple[str, list[str]]]:
    """Each folder and its patterns. A sample of a large data set stays exact, for as long as the log can list it."""
    if len(paths) <= _MANY:
        return
    directly_in: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        directly_in[path.rpartition("/")[0] or "/"].append(path)
    beneath: dict[str, list[str]] = defaultdict(list)
    for parent, files in directly_in.items():
        for folder in [parent, *ancestors(parent)]:
            beneath[folder] += files
            if places.is_too_wide(folder):
                break
    folded: set[str] = set()
    for folder in sorted(beneath, key=lambda folder: folder.count("/")):
        wide = places.is_too_wide(folder)
        inside = directly_in[folder] if wide else beneath[folder]
        if len(inside) <= _MANY or folded.intersection(ancestors(folder)) or _has_one_branch(folder, inside, beneath):
            continue
        patterns = _patterns(inside, "" if wide else "**/")
        if len(paths) > _TOO_MANY_TO_LIST or _holds_at_most(folder, patterns, 2 * len(inside)):
            folded.update([] if wide else [folder])
            yield folder, patterns


def _has_one_branch(folder: str, inside: list[str], beneath: dict[str, list[str]]) -> bool:
    child = f"{folder}/{inside[0][len(folder) + 1 :].partition('/')[0]}"
    return len(beneath.get(child, ())) == len(inside)


def _patterns(paths: list[str], depth: str) -> list[str]:
    suffixes = {os.path.splitext(path)[1] for path in paths}
    if len(suffixes) > 20 or "" in suffixes:
        return [f"{depth}*"] if depth else [f"*{glob.escape(suffix)}" for suffix in sorted(suffixes - {""})[:20]]
    return [f"{depth}*{glob.escape(suffix)}" for suffix in sorted(suffixes)]


def _holds_at_most(folder: str, patterns: list[str], most: int) -> bool:
    with suppress(OSError):
        return next(islice(walk(folder, patterns), most, None), None) is None
    return False


def fold_outputs(outputs: list[Output], snapshots: Snapshots) -> list[Output]:
    """Many files in one folder become one record. The files behind it are kept in `local/`."""
    if len(outputs) <= _MOST_LISTED_OUTPUTS:
        return sorted(outputs, key=lambda output: output.path)
    loose = [output for output in outputs if output.credited is None]
    counts = Counter(os.path.dirname(output.path) or "." for output in loose)
    crowded = {folder for folder, number in counts.items() if number > _MOST_LISTED_OUTPUTS}
    beneath = Counter(
        up for folder, number in counts.items() if folder not in crowded for up in [*ancestors(folder)] * number
    )
    crowded |= {folder for folder, number in beneath.items() if number > 10 * _MOST_LISTED_OUTPUTS} - {"/", "~", ".."}
    kinds = Counter(_kind(output) for output in loose)
    listed, folded = [output for output in outputs if output.credited is not None], dict[str, list[Output]]()
    for output in loose:
        above = [folder for folder in [*ancestors(output.path)] or ["."] if folder in crowded]
        # The one results file among a thousand images stays citable in any clone.
        if above and not (kinds[_kind(output)] <= 3 and has_fields(output.path)):
            folded.setdefault(f"{above[-1]}/", []).append(output)
        else:
            listed.append(output)
    for folder, inside in folded.items():
        members = {output.path: output.digest for output in sorted(inside, key=lambda output: output.path)}
        listed.append(Output(folder, digest(msgspec.json.encode(members)), sum(output.size for output in inside)))
        snapshots.keep_members(listed[-1].digest, members)
    return sorted(listed, key=lambda output: output.path)


def _kind(output: Output) -> str:
    return re.sub(r"\d+", "", output.path)
