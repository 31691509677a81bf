"""Choosing the folders whose many inputs are logged as one hash."""

import glob
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

from glass_cockpit.base.files import ancestors
from glass_cockpit.evidence.walking import walk
from glass_cockpit.recorder.places import Places

_MANY = 100
_TOO_MANY_TO_LIST = 5000


def folds(paths: Collection[str], places: Places) -> Iterator[tuple[str, list[str]]]:
    """Each folder and its patterns. A sample of a large data set stays exact, for as long as the log can list it."""
    if len(paths) <= _MANY:
        return
    beneath: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        for folder in ancestors(path):
            beneath[folder].append(path)
            if places.is_too_wide(folder):
                break
    folded: set[str] = set()
    for folder in sorted(beneath, key=lambda folder: folder.count("/")):
        wide = places.is_too_wide(folder)
        inside = [path for path in beneath[folder] if not wide or os.path.dirname(path) == folder]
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
