"""Paths that are never a run's dependency or output."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
lazy from fnmatch import fnmatchcase

from glass_cockpit.base.checkout import FOLDER, Checkout
from glass_cockpit.base.files import ancestors, is_under
from glass_cockpit.base.regex import regex

_SYSTEM = (
    *("/proc", "/sys", "/dev", "/etc", "/run", "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/boot", "/snap"),
    *("/var/lib", "/var/cache", "/var/run", "/var/log", "/var/db", "/nix", "/opt/homebrew", "/opt/local", "/opt/rocm"),
    *("/System", "/Library", "/Applications", "/private/etc", "/private/var/db"),
)
_DATA_IN_SYSTEM = ("/dev/shm/", "/run/media/", "/usr/src/", "/usr/local/src/")
# Wherever they are: version control, Cockpit's own files, and the caches that tools keep in a project.
CLUTTER = frozenset({
    *(".git", ".hg", ".svn", FOLDER, "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"),
    *(".ipynb_checkpoints", ".tox", ".nox", ".DS_Store", ".coverage", ".nyc_output", ".eslintcache", ".benchmarks"),
    *("site-packages", "dist-packages", ".venv"),
})  # fmt: skip
_CLUTTER_NAME = regex(r"\.coverage\..*|\.nfs\w+|\..*\.sw[a-p]|.*(\.egg-info|\.dist-info|\.pyc|~)", re.DOTALL)
# Outside the project only. Model weights and data sets under ~/.cache are data, so it is not here as a whole.
_TOOL_FOLDER = regex(
    r"/(?:\.(?:pyenv|cargo|rustup|npm|nvm|asdf|conda|mamba|m2|gradle|ipython|jupyter|matplotlib|triton|nv|keras/keras\.json"
    r"|gitconfig|python_history|terminfo|inputrc|fonts|ssh|aws|netrc|node_modules|node_libraries|rbenv|volta)"
    r"|(?:\.cache|Library/Caches)/(?:pip|uv|pypoetry|matplotlib|fontconfig|numba|go-build|node-gyp|yarn|pnpm|ccache"
    r"|torch_extensions|torch/kernels|jedi|black|pre-commit|wandb|huggingface/(?:\.[^/]+|token|xet|hub/\.locks))"
    r"|\.config/(?:git|matplotlib|fontconfig|pip|uv|wandb|go|gcloud)|\.local/share/(?:uv|jupyter|mise|fonts|pnpm)"
    r"|lib(?:64)?/python\d[\d.]*t?|pyvenv\.cfg|glibc-hwcaps|glass_cockpit/recorder/probe)(?:/|$)"
)
# Libraries fill these on first use, and name each file after its source. What is in them does not come from the run.
_DOWNLOADS = regex(
    r"/(?:(?:models|datasets)--[^/]+/(?:blobs|snapshots|refs|trees|\.no_exist)|hub/(?:checkpoints|CACHEDIR\.TAG)"
    r"|huggingface/datasets/[^/]+/[^/]+/[\d.]+/[0-9a-f]{40}"
    r"|scikit_learn_data|nltk_data|data-gym-cache|\.keras/(?:datasets|models)|\.cache/(?:whisper|clip|pooch)"
    r"|(?:Fashion|K)?MNIST/raw/[\w-]+-ubyte(?:\.gz)?|cifar-10+-(?:batches-py|python(?:\.tar\.gz)?))(?:/|$)"
)
_TEMPORARY_NAME = regex(
    r"\.?tmp[\w.-]{6,}|pytest-of-.*|pymp-.*|torchinductor_.*|ipykernel_.*|joblib_.*|(?:node|v8)-compile-cache.*"
    r"|jest_[0-9a-z]+|tsx-\w+"
)
_LOCK_NAME = regex(r".*(?:\.lock|\.lck|\.pid)|lock|LOCK", re.DOTALL)
_NODE_CACHES = ("/node_modules/.cache", "/node_modules/.vite", "/node_modules/.vite-temp")
_DATABASE_SIDE_FILES = ("-journal", "-wal", "-shm")
_PROSE = (".md", ".markdown", ".mdx", ".rst", ".adoc")
PROSE_PATTERNS = tuple(f"*{suffix}" for suffix in _PROSE)


def is_clutter(name: str) -> bool:
    return name in CLUTTER or bool(_CLUTTER_NAME.fullmatch(name))


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE)


def is_lock(path: str) -> bool:
    return bool(_LOCK_NAME.fullmatch(os.path.basename(path)))


def is_download(path: str) -> bool:
    return bool(_DOWNLOADS.search(path))


def is_environment(folder: str) -> bool:
    return os.path.exists(f"{folder}/pyvenv.cfg") or os.path.exists(f"{folder}/conda-meta")


def belongs_to_tools(folder: str) -> bool:
    return folder.endswith(_NODE_CACHES) or is_environment(folder)


def is_ignored(name: str, patterns: Sequence[str]) -> bool:
    """As in git, a pattern with no slash matches at any depth, and a folder takes all in it."""
    paths = [name, *ancestors(name)] if patterns else []
    return any(
        fnmatchcase(path if "/" in pattern.rstrip("/") else os.path.basename(path), spelling)
        for pattern in patterns
        for spelling in {pattern.removeprefix("./").rstrip("/"), pattern.strip("/").removeprefix("**/")}
        for path in paths
    )


class Places:
    def __init__(self, checkout: Checkout, environment: Mapping[str, str], ignore: Sequence[str]) -> None:
        self._checkout, self._ignore = checkout, ignore
        temporary = ["/tmp", "/var/tmp", "/dev/shm", environment.get("TMPDIR") or "/tmp"]
        self._temporary = {spelled(folder) for folder in temporary for spelled in (os.path.abspath, os.path.realpath)}
        self._searched = {
            os.path.abspath(folder) for folder in environment.get("PATH", "").split(":") if folder[:1] == "/"
        }
        self._excluded: set[str] = set()
        self._folders: dict[str, bool] = {}
        self._real: dict[str, str] = {}

    def exclude_interpreters(self, prefixes: Iterable[str]) -> None:
        # The loader finds the interpreter's libraries from where it really lies.
        homes = {home for prefix in set(prefixes) for home in (prefix, os.path.realpath(prefix))}
        folders = {f"{home}/{part}" for home in homes for part in ("bin", "lib", "include", "ssl")}
        self._excluded.update(folder for folder in folders if not is_under(folder, "/usr"))

    def exclude_temporary(self, written: Iterable[str]) -> None:
        self._excluded.update(filter(None, map(self._temporary_top, written)))

    def matters(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = self._folder_matters(folder or "/")
        if not self._folders[folder] or is_clutter(name) or name.endswith(_DATABASE_SIDE_FILES):
            return False
        if self._ignore and is_ignored(self._checkout.name(path), self._ignore):
            return False
        return self._checkout.contains(path) or not self._is_foreign(path)

    def respell(self, path: str) -> str:
        """A shell's $PWD, or macOS's /tmp, may lead into the project through a link."""
        if self._checkout.contains(path):
            return path
        folder, name = os.path.split(path)
        if folder not in self._real:
            self._real[folder] = os.path.realpath(folder)
        return os.path.join(self._real[folder], name) if self._checkout.contains(self._real[folder]) else path

    def is_search(self, path: str) -> bool:
        """Whether looking here is how a program or a shared library gets found."""
        outside = not self._checkout.contains(path)
        return outside and (os.path.dirname(path) in self._searched or path in self._searched or ".so" in path[-12:])

    def is_temporary(self, path: str) -> bool:
        return self._temporary_top(path) in self._excluded

    def is_shared_folder(self, folder: str) -> bool:
        """Every program on the machine leaves things here."""
        return folder in self._temporary

    def ignored_inside(self, folder: str) -> list[str]:
        """The `ignore` patterns, as they read from inside a folder that the log names."""
        patterns = [pattern.removeprefix("./").strip("/") for pattern in self._ignore]
        anywhere = [pattern for pattern in patterns if "/" not in pattern or folder == "."]
        return anywhere + [f"/{p[len(folder) + 1 :]}" for p in patterns if p.startswith(f"{folder}/")]

    def is_project(self, folder: str) -> bool:
        return self._checkout.contains(folder)

    def is_too_wide(self, folder: str) -> bool:
        """Folders that hold the project or everyone's files, and so cannot be meant as its data."""
        return (
            is_under(self._checkout.root, folder) or is_under(self._checkout.home, folder) or folder in self._temporary
        )

    def _folder_matters(self, folder: str) -> bool:
        own = [up for up in [folder, *ancestors(folder)] if not is_under(self._checkout.root, up)]
        return not any(is_clutter(os.path.basename(up)) or belongs_to_tools(up) for up in own)

    def _is_foreign(self, path: str) -> bool:
        if path.startswith(_SYSTEM) and any(is_under(path, folder) for folder in _SYSTEM):
            beside_project = is_under(path, os.path.dirname(self._checkout.root)) and self._checkout.root.count("/") > 2
            if not (path.startswith(_DATA_IN_SYSTEM) or beside_project):
                return True
        return bool(_TOOL_FOLDER.search(path)) or any(is_under(path, folder) for folder in self._excluded)

    def _temporary_top(self, path: str) -> str | None:
        """The entry of a temporary folder that a path lies in, if a program named it and the project is elsewhere."""
        for folder in self._temporary:
            if path.startswith(folder + "/") and not self._checkout.contains(path):
                name = path[len(folder) + 1 :].partition("/")[0]
                if _TEMPORARY_NAME.fullmatch(name) and not is_under(self._checkout.root, f"{folder}/{name}"):
                    return f"{folder}/{name}"
        return None
