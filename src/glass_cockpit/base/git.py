"""Every call to the `git` program."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from io import BytesIO
from typing import NamedTuple
lazy import subprocess

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import ancestors, read_bytes, stat_or_none
from glass_cockpit.base.quick_import import import_lightly

import_lightly("subprocess")

# A git hook exports these, and they would point our calls at the hook's repository.
_MISLEADING_VARIABLES: tuple[str, ...] = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Editors commit with `git --literal-pathspecs`, under which `:(literal)PATH` would match nothing.
_MISLEADING_VARIABLES += tuple(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE"))
_HEAD = ("rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD")
_TRACKED = ("ls-files", "-z")
_STATUS = ("status", "--porcelain=v2", "--branch", "--no-renames", "-z")
# Without `--` these fail where a file is named as a revision is. On macOS, a file `head` is one.
_TAKE_REVISIONS = ("rev-list", "log", "diff", "diff-tree", "diff-index")
_BATCH = 200

guard: Callable[[str], Sequence[str]] | None = None
"""Set by a process that reads other people's repositories: the options that disarm a folder's configuration."""


class Head(NamedTuple):
    commit: str
    branch: str


class WorkTree(NamedTuple):
    branch: str
    commit: str
    upstream: str
    unpushed: int
    uncommitted: list[str]


class Commit(NamedTuple):
    id: str
    date: str
    subject: str


def is_git_top(folder: str) -> bool:
    return os.path.isfile(f"{folder}/.git") or os.path.exists(f"{folder}/.git/HEAD")


class Git:
    """git, as seen from one folder. Paths in and out are relative to it."""

    def __init__(self, folder: str, index_file: str = "") -> None:
        self.folder = folder
        self._index_file = {"GIT_INDEX_FILE": index_file} if index_file else {}
        self._ahead: dict[tuple[str, ...], Callable[[bytes], bytes]] = {}
        self._tracked: tuple[object, set[str]] | None = None

    def start(self, *arguments: str, allowed: tuple[int, ...] = ()) -> Callable[[bytes], bytes]:
        """Starts git. What is returned gives it its input, and waits for its output or raises CockpitError."""
        if arguments[0] in _TAKE_REVISIONS and "--" not in arguments:
            arguments = (*arguments, "--")
        if guard:
            # A submodule has a configuration of its own.
            inside = ["--ignore-submodules=dirty"] * (arguments[0] in ("status", "diff-index"))
            arguments = (*guard(self.folder), arguments[0], *inside, *arguments[1:])
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", self.folder, *arguments]
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=self._environment())
        except FileNotFoundError:
            return _without_git

        def finish(stdin: bytes) -> bytes:
            output, complaint = process.communicate(stdin)
            if process.returncode and process.returncode not in allowed:
                message = f"git failed: {' '.join(os.fsdecode(complaint).split())}"
                raise CockpitError("git-failed", message, "git status")
            return output

        return finish

    def _environment(self) -> dict[str, str] | None:
        """None for our own, as is usual: copying it is a third of the cost of starting git."""
        if not (self._index_file or any(name in os.environ for name in _MISLEADING_VARIABLES)):
            return None
        kept = {name: value for name, value in os.environ.items() if name not in _MISLEADING_VARIABLES}
        return kept | self._index_file

    def call(self, *arguments: str, stdin: bytes = b"", allowed: tuple[int, ...] = ()) -> bytes:
        return (self._ahead.pop(arguments, None) or self.start(*arguments, allowed=allowed))(stdin)

    def ask_ahead(self) -> None:
        """Start the calls behind `head` and `tracked`, for a caller that is about to need both."""
        self._ahead = {arguments: self.start(*arguments) for arguments in (_HEAD, _TRACKED)}

    def lines(self, *arguments: str, allowed: tuple[int, ...] = ()) -> list[str]:
        return os.fsdecode(self.call(*arguments, allowed=allowed)).split("\n")[:-1]

    def paths(self, *arguments: str, stdin: bytes = b"", allowed: tuple[int, ...] = ()) -> list[str]:
        return os.fsdecode(self.call(*arguments, stdin=stdin, allowed=allowed)).split("\0")[:-1]

    @cached_property
    def git_dir(self) -> str:
        """Read from the disk, since starting git to ask would slow every command."""
        folder = os.path.realpath(self.folder)
        top = next(filter(is_git_top, [folder, *ancestors(folder)]), folder)
        named = os.fsdecode(read_bytes(f"{top}/.git")) if os.path.isfile(f"{top}/.git") else ".git"
        return os.path.realpath(os.path.join(top, named.removeprefix("gitdir: ").rstrip("\r\n")))

    @cached_property
    def head(self) -> Head:
        revisions = self.lines(*_HEAD)
        # Before the first commit, HEAD is no revision.
        commit, ref = revisions or ["", "".join(self.lines("symbolic-ref", "HEAD"))]
        return Head(commit, "" if ref == "HEAD" else ref.removeprefix("refs/heads/"))

    def start_work_tree(self) -> Callable[[], WorkTree]:
        """`git status` can be slow, so it runs while the caller does something else."""
        finish = self.start(*_STATUS, "--untracked-files=normal", "--", ".")
        return lambda: _work_tree(os.fsdecode(finish(b"")).split("\0")[:-1])

    def start_changes(self, folders: Iterable[str]) -> Callable[[], tuple[WorkTree, list[str]]]:
        """The work tree within these folders, file by file, and what git ignores there."""
        options = ("--no-ahead-behind", "--untracked-files=all", "--ignored=matching")
        finish = self.start(*_STATUS, *options, "--", *(f":(literal){folder}" for folder in folders))

        def changes() -> tuple[WorkTree, list[str]]:
            entries = os.fsdecode(finish(b"")).split("\0")[:-1]
            return _work_tree(entries), [entry[2:] for entry in entries if entry[0] == "!"]

        return changes

    def start_commits(self, *selection: str) -> Callable[[], list[Commit]]:
        """Newest first. None before the first commit."""
        finish = self.start("rev-list", "--format=%H %cs %s", *selection, allowed=(128,))
        # Every other line is a header, which only a recent git can leave out.
        return lambda: [Commit(*row.split(" ", 2)) for row in finish(b"").decode(errors="replace").split("\n")[1::2]]

    def commit_id(self, revision: str) -> str:
        """Empty if there is no such commit."""
        # In `:/text`, a suffix would be part of the text.
        for suffix in ("", "^{commit}"):
            query = ("rev-parse", "--verify", "--quiet", revision + suffix)
            if revision.startswith("-") or not (revision := "".join(self.lines(*query, allowed=(1, 128)))).isalnum():
                return ""
        return revision

    @cached_property
    def is_shallow(self) -> bool:
        return self.lines("rev-parse", "--is-shallow-repository") == ["true"]

    def blobs(self, names: Sequence[str]) -> Iterator[bytes]:
        """Each object's content, or nothing for one that is missing. A few at a time, to bound the memory."""
        for first in range(0, len(names), _BATCH):
            batch = names[first : first + _BATCH]
            answer = BytesIO(self.call("cat-file", "--batch", stdin=os.fsencode("\n".join(batch))))
            for _ in batch:
                size = answer.readline().split()[-1]
                yield answer.read(int(size) + 1)[:-1] if size.isdigit() else b""

    def tracked(self) -> set[str]:
        """git is asked again only after its index has changed."""
        found = stat_or_none(f"{self.git_dir}/index")
        index = found and (found.st_ino, found.st_size, found.st_mtime_ns)
        if not self._tracked or self._tracked[0] != index:
            self._tracked = index, set(self.paths(*_TRACKED))
        return self._tracked[1]

    def untracked(self, *places: str) -> list[str]:
        """The files there that git neither tracks nor ignores."""
        return self.paths("ls-files", "-z", "--others", "--exclude-standard", "--", *(f":(literal){p}" for p in places))

    def visible(self) -> list[str]:
        """Tracked files, and untracked ones that are not ignored."""
        return self.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def left_out(self, *places: str) -> list[str]:
        """The tracked files there that a sparse checkout keeps off the disk."""
        entries = self.paths("ls-files", "-z", "-t", "--", *(f":(literal){place}" for place in places))
        return [entry[2:] for entry in entries if entry[0] == "S" and not os.path.lexists(f"{self.folder}/{entry[2:]}")]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Paths must not pass through a link. `./` keeps a leading colon from being read as magic."""
        listed = b"".join(b"./" + os.fsencode(path) + b"\0" for path in set(paths) - self.tracked())
        if not listed:
            return set()
        # 128: a path lies in a submodule. Those after it then count as visible, which errs toward stale.
        return {path[2:] for path in self.paths("check-ignore", "-z", "--stdin", stdin=listed, allowed=(1, 128))}

    def is_executable(self, path: str) -> bool:
        return self.call("ls-tree", "HEAD", "--", f"./{path}", allowed=(128,)).startswith(b"100755")

    def committed(self, path: str, revision: str = "HEAD") -> bytes:
        """A file as a checkout would write it. Empty if the commit does not have it."""
        return self.call("cat-file", "--filters", f"{revision}:./{path}", allowed=(128,))

    def versions(self, path: str, commit: str) -> Iterator[bytes]:
        """A file at `commit`, then at each recent commit that changed it."""
        changes = self.lines("rev-list", "--all", "-n", "100", "--", f":(literal){path}", allowed=(128,))
        for revision in filter(None, [commit, *changes]):
            yield self.committed(path, revision)

    def lines_on_branches(self, folder: str) -> list[bytes]:
        """Every line of every file under a folder, at the tip of any local branch."""
        tips = set(self.lines("for-each-ref", "--format=%(objectname)", "refs/heads"))
        blobs = {entry.split()[2] for tip in tips for entry in self.paths("ls-tree", "-rz", tip, "--", folder)}
        return self.call("cat-file", "--batch", stdin="\n".join(blobs).encode()).split(b"\n")


def _without_git(stdin: bytes) -> bytes:
    raise CockpitError("git-missing", "git is not on PATH.", "Install git.")


def _work_tree(entries: list[str]) -> WorkTree:
    """Uncommitted paths are relative to the top of the work tree, as git prints them."""
    header = dict(entry.split(" ", 2)[1:] for entry in entries if entry.startswith("# "))
    columns = {"1": 8, "u": 10, "?": 1}
    return WorkTree(
        branch=header["branch.head"],
        commit=header["branch.oid"].replace("(initial)", ""),
        # An upstream that was deleted has no counts.
        upstream=header["branch.upstream"] if "branch.ab" in header else "",
        unpushed=int(header.get("branch.ab", "0").split()[0].replace("?", "0")),
        uncommitted=[entry.split(" ", columns[entry[0]])[-1] for entry in entries if entry[0] in columns],
    )
