"""A project's folder: where Cockpit keeps things in it, and names for its paths that hold in any clone."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from glass_cockpit.base.files import ancestors, is_under, read_bytes, write_atomically
from glass_cockpit.base.git import Git, is_git_top

FOLDER = ".cockpit"
EVENTS_FOLDER = f"{FOLDER}/events"
STATE_FILES = ("cockpit/state.json", "casp/state.json")

# File names need not be UTF-8, and JSON must be: stray bytes travel as private-use characters.
_TO_NAME = {0xDC00 + byte: 0x10FE00 + byte for byte in range(128, 256)}
_FROM_NAME = {name: stray for stray, name in _TO_NAME.items()}


def as_name(text: str) -> str:
    return text if text.isascii() else text.translate(_TO_NAME)


def as_path(name: str) -> str:
    return name if name.isascii() else name.translate(_FROM_NAME)


class Checkout:
    """A project's folder on this machine."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.top = next(filter(is_git_top, [root, *ancestors(root)]), None)
        self.git = Git(root) if self.top else None
        self.folder = os.path.join(root, FOLDER)
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.host = os.uname().nodename

    @property
    def is_project(self) -> bool:
        return bool(self.top) or is_marked(self.root)

    @property
    def prefix(self) -> str:
        """What git puts before the project's paths: empty, or the sub-project's folder and a slash."""
        return f"{self.root}/".removeprefix(self.top or self.root).lstrip("/")

    @property
    def local(self) -> str:
        """The folder for what is never committed. It is made when asked for: `git clean` may come at any time."""
        folder = os.path.join(self.folder, "local")
        if not os.path.exists(ignore := os.path.join(folder, ".gitignore")):
            write_atomically(ignore, b"*\n", durable=False)
        return folder

    @cached_property
    def sheltered(self) -> str:
        """A folder that `git clean` cannot reach, unless a sandbox has made the git directory read-only."""
        if self.git and os.access(self.git.git_dir, os.W_OK):
            return self.shelters[0]
        # A command that only reads must work where nothing can be written.
        with suppress(OSError):
            return self.local
        return self.shelters[-1]

    @property
    def shelters(self) -> list[str]:
        """Each folder that `sheltered` can be, since commands run both in and out of sandboxes."""
        # Each sub-project of a monorepo has its own.
        name = self.root.removeprefix(self.top or "").replace("/", "%")
        return [*([f"{self.git.git_dir}/cockpit/root{name}"] if self.git else []), f"{self.folder}/local"]

    def keep_replaced(self, names: Iterable[str]) -> str | None:
        """Copies those of the files that exist, before they are written over. Gives the copies' folder."""
        folder = f"{self.sheltered}/replaced/{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        present = [path for path in map(self.path, names) if os.path.isfile(path) and self.contains(path)]
        for path in present:
            write_atomically(f"{folder}/{os.path.relpath(path, self.top or self.root)}", read_bytes(path), mode=0o600)
        return folder if present else None

    def contains(self, path: str) -> bool:
        return is_under(path, self.top or self.root)

    def name(self, path: str) -> str:
        """An absolute path as the log writes it: from the root, else from `~`, else whole."""
        if path.startswith(self.root + "/"):
            name = path[len(self.root) + 1 :]
            name = "./" + name if name.startswith("~") else name
        elif self.contains(path):
            name = os.path.relpath(path, self.root)
        elif self.home != "/" and is_under(path, self.home):
            name = "~" + path[len(self.home) :]
        else:
            name = path
        return as_name(name)

    def path(self, name: str) -> str:
        name = as_path(name)
        if name[:2] in ("~", "~/"):
            return self.home + name[1:]
        return os.path.normpath(os.path.join(self.root, name))

    def names_for(self, typed: str) -> list[str]:
        """What a typed path may mean: from the current folder first, then from the root."""
        paths = [os.path.abspath(os.path.join(base, os.path.expanduser(typed))) for base in (".", self.root)]
        return list(dict.fromkeys(self.name(path) for path in [*paths, *map(os.path.realpath, paths)]))


def is_marked(folder: str) -> bool:
    return os.path.isdir(f"{folder}/{FOLDER}") or any(os.path.isfile(f"{folder}/{file}") for file in STATE_FILES)
