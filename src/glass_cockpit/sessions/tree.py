"""A project's files: on the disk, in a commit, or as some edits would leave them. Paths are from the root."""

import os
from collections.abc import Iterator, Mapping, Sequence

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.git import Git
from glass_cockpit.base.limits import MARKDOWN_BYTES
from glass_cockpit.sessions.names import composed

Listing = dict[str, bool]
"""Each name in a folder, and whether it is a file. The others are folders."""

_FIRST_READ = 65536
_MOST_LINKS = 40


class Tree:
    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}

    def _list(self, folder: str) -> Listing:
        raise NotImplementedError

    def read_each(self, paths: Sequence[str], most: int = MARKDOWN_BYTES) -> Iterator[bytes | OSError]:
        """Of files that `find` or a listing gave. One that is too large comes back longer than `most`."""
        raise NotImplementedError

    def leads_outside(self, path: str) -> bool:
        """Whether a link takes this path out of the repository."""
        return False

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = self._list(folder)
        return self._listings[folder]

    def find(self, path: str) -> str | None:
        """The file as its folder spells it. Case counts even on a Mac, as it will in the next clone."""
        folder, slash, name = path.rpartition("/")
        listing = self.listing(folder or ".")
        if name not in listing and not name.isascii():
            name = next((listed for listed in listing if composed(listed) == composed(name)), name)
        return folder + slash + name if listing.get(name) else None

    def exists(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name == "." or name in self.listing(folder or ".") or bool(self.find(path))

    def read(self, path: str, most: int = MARKDOWN_BYTES) -> bytes:
        (content,) = self.read_each([path], most)
        if isinstance(content, OSError):
            raise content
        return content

    def text(self, path: str) -> str:
        """For reading, never for writing back. Empty if there is no such file."""
        found = self.find(path)
        return self.read(found).decode("utf-8-sig", "replace").replace("\r\n", "\n") if found else ""


class DiskTree(Tree):
    def __init__(self, checkout: Checkout) -> None:
        super().__init__()
        self._checkout = checkout

    def _list(self, folder: str) -> Listing:
        try:
            if not os.path.isdir(path := f"{self._checkout.root}/{folder}"):
                return {}
            with os.scandir(path) as entries:
                return {entry.name: file for entry in entries if (file := _is_file(entry)) is not None}
        except FileNotFoundError:
            return {}

    def read_each(self, paths: Sequence[str], most: int = MARKDOWN_BYTES) -> Iterator[bytes | OSError]:
        for path in paths:
            try:
                yield _read(f"{self._checkout.root}/{path}", most)
            except OSError as error:
                yield error

    def leads_outside(self, path: str) -> bool:
        return not self._checkout.contains(os.path.realpath(f"{self._checkout.root}/{path}"))


def _is_file(entry: os.DirEntry[str]) -> bool | None:
    """None for what is neither file nor folder: a pipe, or a link that leads nowhere."""
    try:
        return entry.is_file() or (False if entry.is_dir() else None)
    except OSError:
        return None


def _read(path: str, most: int) -> bytes:
    """Three system calls for most files, where `open` makes seven: a check may read ten thousand."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        content = os.read(descriptor, _FIRST_READ)
    finally:
        os.close(descriptor)
    return content if len(content) < _FIRST_READ else read_bytes(path, most + 1)


class CommitTree(Tree):
    def __init__(self, git: Git, commit: str, prefix: str) -> None:
        super().__init__()
        self._git, self._prefix = git, prefix
        self._blobs: dict[str, str] = {}
        self._folders: dict[str, list[str]] = {".": []}
        links = []
        for entry in git.paths("ls-tree", "-rtz", "--full-tree", commit):
            about, _, path = entry.partition("\t")
            mode, kind, name = about.split()
            self._folders[os.path.dirname(path) or "."].append(os.path.basename(path))
            if kind == "blob":
                self._blobs[path] = name
            else:
                self._folders[path] = []
            links += [path] if mode == "120000" else []
        self._links = dict(zip(links, map(os.fsdecode, git.blobs([self._blobs[link] for link in links])), strict=True))

    def _real(self, path: str) -> str:
        """From the top, with links followed."""
        real, rest, followed = ".", (self._prefix + path).split("/"), 0
        while rest:
            step = os.path.normpath(os.path.join(real, rest.pop(0)))
            if step not in self._links:
                real = step
            elif self._links[step].startswith("/") or (followed := followed + 1) > _MOST_LINKS:
                return "/"
            else:
                rest = self._links[step].split("/") + rest
        return real

    def _list(self, folder: str) -> Listing:
        paths = {name: self._real(f"{folder}/{name}") for name in self._folders.get(self._real(folder), ())}
        return {
            name: path in self._blobs for name, path in paths.items() if path in self._blobs or path in self._folders
        }

    def read_each(self, paths: Sequence[str], most: int = MARKDOWN_BYTES) -> Iterator[bytes | OSError]:
        return self._git.blobs([self._blobs[self._real(path)] for path in paths])


class EditedTree(Tree):
    """The edits replace files that are there."""

    def __init__(self, tree: Tree, edits: Mapping[str, bytes]) -> None:
        super().__init__()
        self._tree, self._edits = tree, edits

    def _list(self, folder: str) -> Listing:
        return self._tree.listing(folder)

    def read_each(self, paths: Sequence[str], most: int = MARKDOWN_BYTES) -> Iterator[bytes | OSError]:
        return map(self._edits.get, paths, self._tree.read_each(paths, most), strict=True)

    def leads_outside(self, path: str) -> bool:
        return self._tree.leads_outside(path)
