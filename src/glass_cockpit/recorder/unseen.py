"""Python that can open files where no observer sees it, and the files that it may have opened."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from glass_cockpit.recorder.named import Group, Naming, Reader
from glass_cockpit.recorder.places import is_prose
from glass_cockpit.recorder.uses import Use
from glass_cockpit.source.outline import Mentions

# Packages with native code that leave opening files to Python, where the probe sees it.
_OPENS_THROUGH_PYTHON = frozenset({
    *("stdlib", "numpy", "scipy", "sklearn", "yaml", "markupsafe", "coverage", "regex", "pydantic_core", "msgspec"),
    *("charset_normalizer", "orjson", "ujson", "rpds", "tomli", "psutil", "blake3", "threadpoolctl", "kiwisolver"),
    *("pandas", "matplotlib", "contourpy", "PIL", "numba", "llvmlite"),
})  # fmt: skip
# pandas loads these whether or not it has a file for Arrow, whose readers are modules of their own.
_LOADED_IN_PASSING = frozenset({"pyarrow.lib", "pyarrow._compute"})
_ASKS_IF_THERE = frozenset({"exists", "isfile", "isdir", "is_file", "is_dir", "getsize", "stat"})
_FINDS_HOME = frozenset({"home", "expanduser", "HOME"})
_COPES_WITHOUT = frozenset({"FileNotFoundError", "OSError", "IOError"})


def has_native_readers(native: Iterable[tuple[str, ...]], code: Sequence[Mentions]) -> bool:
    """`native` holds each extension module that was loaded, after its package."""
    imported = {found.module.partition(".")[0] for mentions in code for found in mentions.imports}
    packages = {package for package, module in native if module not in _LOADED_IN_PASSING or package in imported}
    # SQLite opens a second database itself.
    attaches = any(re.match(r"(?i)\s*attach\b", text) for mentions in code for text in mentions.strings)
    return attaches or bool(packages - _OPENS_THROUGH_PYTHON)


def name_mentions(naming: Naming, mentions: Mentions, beside: str, current: Sequence[str], reader: Reader) -> None:
    """For code in the folder `beside`, which ran in the `current` folders."""
    around = [beside, os.path.dirname(beside)]
    folders = [*current, *around] if "__file__" in mentions.used else current
    starts = [*folders, *around, *([os.path.expanduser("~")] if mentions.used & _FINDS_HOME else [])]
    for text in mentions.strings:
        naming.name(text, starts if text.startswith("*/") else folders, reader)
        if mentions.used & _COPES_WITHOUT or (reader is Reader.UNSEEN and "glob" in mentions.used):
            naming.expect(text, folders)
        if "with_suffix" in mentions.used and re.fullmatch(r"\.\w+", text):
            for path in [*naming.files]:
                naming.name(os.path.splitext(path)[0] + text, folders, reader)
    if reader is Reader.UNSEEN and mentions.used & _ASKS_IF_THERE:
        naming.test_file_names(mentions.strings, folders)


def looked_at(uses: Mapping[str, Use], globs: Collection[Group]) -> list[str]:
    """Files that Python found or listed, as a library does before it hands their names to native code."""
    # Where the run was seen to open one file of a kind, it would have been seen to open the next.
    opened = {_kind(path) for path, use in uses.items() if use.read_at or use.written_at}
    found = (path for path, use in uses.items() if use.found and not use.own)
    paths = (path for path in [*found, *_entries(uses, globs)] if _kind(path) not in opened)
    return [path for path in paths if not (is_prose(path) or path.endswith(".py")) and os.path.isfile(path)]


def _entries(uses: Mapping[str, Use], globs: Collection[Group]) -> Iterator[str]:
    patterns = {os.path.basename(pattern) for _, pattern in globs}
    for folder, use in uses.items():
        for entry in use.entries or () if not use.own else ():
            if not use.only_globbed or any(fnmatchcase(entry, pattern) for pattern in patterns):
                yield f"{folder}/{entry}"


def _kind(path: str) -> tuple[str, str]:
    return os.path.dirname(path), os.path.splitext(path)[1]
