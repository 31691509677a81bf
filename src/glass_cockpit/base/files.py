"""Atomic writes, a kernel lock, and reads that cannot hang."""

import errno
import fcntl
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BufferedReader

from glass_cockpit.base.errors import Refused


def stat_or_none(path: str) -> os.stat_result | None:
    """None if nothing is there. Being forbidden to look is an error, not an absence."""
    try:
        return os.stat(path)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG):
            return None
        raise


def open_regular(path: str) -> BufferedReader:
    """Paths come from other people's logs, and reading a pipe or a device never ends."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "Not a regular file", path)
    return open(descriptor, "rb")


def read_bytes(path: str, most: int = -1) -> bytes:
    with open_regular(path) as file:
        return file.read(most)


def write_atomically(
    path: str, data: bytes, *, scratch: str = "", mode: int | None = None, durable: bool = True
) -> None:
    """A reader sees the old content or the new. With no `mode`, a file keeps the one that it has.

    `scratch` keeps a killed write's leftover out of git's sight.
    """
    folder = os.path.dirname(path)
    with _naming(path):
        os.makedirs(folder, exist_ok=True)
        try:
            _replace(path, data, scratch or folder, mode, durable)
        except OSError as error:
            # A rename cannot cross mounts, and in a container or on a cluster a folder is often one of its own.
            if error.errno != errno.EXDEV:
                raise
            _replace(path, data, folder, mode, durable)
    if durable:
        _sync_folder(folder)


def _replace(path: str, data: bytes, scratch: str, mode: int | None, durable: bool) -> None:
    draft = os.path.join(scratch, f".draft-{os.urandom(8).hex()}")
    before = stat_or_none(path) if mode is None else None
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode or 0o666), "wb") as file:
            if before and before.st_mode != os.fstat(file.fileno()).st_mode:
                os.fchmod(file.fileno(), stat.S_IMODE(before.st_mode))
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """The system's error names a draft, or no file at all."""
    try:
        yield
    except OSError as error:
        error.filename = path
        raise


def _sync_folder(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems cannot sync a folder.
        with suppress(OSError):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Busy(Refused):
    """Another process held the lock for longer than we would wait."""


@contextmanager
def locked(path: str, wait_seconds: float) -> Iterator[None]:
    """Hold a lock that the kernel frees if this process dies."""
    deadline = time.monotonic() + wait_seconds
    with open(path, "ab") as file:
        while True:
            try:
                with _naming(path):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    message = f"Another Cockpit command has held {path} for {wait_seconds:g} s. Nothing was saved."
                    raise Busy("busy", message, "Run this again when that command has ended.") from None
                time.sleep(0.005)
        yield


def which(program: str) -> str | None:
    """As `shutil.which`, whose module loads three compression libraries before every run."""
    paths = [program] if "/" in program else (os.path.join(folder, program) for folder in os.get_exec_path())
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def link_resolver() -> Callable[[str], str]:
    """`os.path.realpath` for many paths in few folders."""
    real_folder = cache(os.path.realpath)

    def resolve(path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.realpath(path) if os.path.islink(path) else os.path.join(real_folder(folder), name)

    return resolve


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first."""
    while (parent := os.path.dirname(path)) not in (path, ""):
        yield parent
        path = parent
