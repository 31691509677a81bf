"""Finding the files of a folder that match some patterns."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase, translate

from glass_cockpit.base.git import Git
from glass_cockpit.recorder.places import belongs_to_tools, is_clutter, is_ignored

_Pattern = tuple[str, ...]
_EVERYTHING: _Pattern = ("**", "*")


def walk(folder: str, patterns: Sequence[str], skipped: Sequence[str] = ()) -> Iterator[str]:
    """Each match's path inside the folder. A pattern that matches a folder takes all that is in it."""
    return _walk(folder, "", {tuple(pattern.strip("/").split("/")) for pattern in patterns}, skipped, ())


def _walk(
    folder: str, prefix: str, patterns: set[_Pattern], skipped: Sequence[str], above: tuple[tuple[int, int], ...]
) -> Iterator[str]:
    here = os.stat(folder)
    # A link may lead back to a folder above it.
    if (identity := (here.st_dev, here.st_ino)) in above:
        return
    patterns = patterns | {pattern[1:] or ("*",) for pattern in patterns if pattern[0] == "**"}
    is_wanted = re.compile("|".join(sorted(translate(only) for only, *rest in patterns if not rest)) or "(?!)").match
    for entry in list(os.scandir(folder)):
        name = entry.name
        if is_clutter(name) or (skipped and is_ignored(prefix + name, skipped)):
            continue
        if entry.is_file():
            if is_wanted(name):
                yield prefix + name
        elif entry.is_dir() and (deeper := _descend(patterns, name)) and not belongs_to_tools(entry.path):
            with suppress(FileNotFoundError):
                yield from _walk(entry.path, f"{prefix}{name}/", deeper, skipped, (*above, identity))


def _descend(patterns: set[_Pattern], name: str) -> set[_Pattern]:
    matching = (pattern for pattern in patterns if fnmatchcase(name, pattern[0]))
    return {pattern if pattern[0] == "**" else pattern[1:] or _EVERYTHING for pattern in matching}


def walk_visible(top: str, skipped: Sequence[str]) -> Iterator[str]:
    """The files that git sees, in submodules too."""
    for name in Git(top).visible():
        if any(map(is_clutter, name.split("/"))) or is_ignored(name, skipped):
            continue
        path = os.path.join(top, name)
        if os.path.isfile(path):
            yield name
        elif os.path.exists(f"{path}/.git") and not os.path.islink(path):
            yield from (os.path.join(name, inner) for inner in walk_visible(path, skipped))
