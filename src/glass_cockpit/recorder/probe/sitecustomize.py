"""Cockpit's probe: reports what a Python process of a recorded run touches.

It is loaded through PYTHONPATH into any Python from 3.9 on. It imports nothing that the program could
shadow, never prints and never raises. Each fact is appended when first seen, because `atexit` misses
forks, `os._exit` and signals. `recorder/probe_trace.py` reads what it writes.
"""

from __future__ import annotations

import _thread
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from types import CodeType, FrameType
    from typing import Any

_HERE = os.path.dirname(__file__)
_STDLIB = os.path.dirname(os.__file__) + "/"
_UNINTERESTING = (_STDLIB, _HERE, "/proc/", "/sys/")
_SITE_FOLDERS = ("/site-packages/", "/dist-packages/")
_TABLES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_ARCHIVES = (".zip", ".pyz", ".egg", ".whl", ".pex")
_MOST_COPIES = 1000
_MONITORING_TOOL = 4

# These read source to show or measure it, and look through folders for their own ends.
_TOOLS = {"_pytest", "pytest_cov", "xdist", "coverage", "hypothesis", "rich", "loguru", "stack_data", "executing"}
# Experiment trackers go through the whole work tree with these. What they open counts no more than what git does.
_VERSION_CONTROL = {"dulwich", "scmrepo", "git", "gitdb", "pygit2"}
_TOOLS |= _VERSION_CONTROL
_SHOWS_SOURCE = {"traceback", "warnings", "_py_warnings", "logging", "pdb", "bdb", "doctest"}
_SHOWS_SOURCE |= {"inspect.getframeinfo", "threading.invoke_excepthook"}
_PACKAGING = {"importlib.metadata", "importlib_metadata", "pkg_resources", "zipimport", "site", "sysconfig"}
_IMPORTING = {"importlib._bootstrap", "importlib._bootstrap_external", "runpy"}
_GLOBBING = {"glob", "pathlib.glob", "pathlib.rglob"}
_READS_SIGNATURE = {"typing", "dataclasses", "inspect._signature_from_callable", "inspect._has_code_flag"}

_stat, _lstat = os.stat, os.lstat
_traces = [path for path in os.environ.get("COCKPIT_TRACE", "").split("\n") if path]
_descriptors: dict[str, tuple[int, tuple[int, int]]] = {}
_said: set[tuple[str, ...]] = set()
_read: set[str] = set()
_changed: set[str] = set()
_origins: dict[str, tuple[str, str]] = {}
_inspected: dict[int, CodeType] = {}
_busy: set[int] = set()
_copies: list[str] = []
_open_folders: list[str] = []
_watching = False


def _descriptor(trace: str) -> int:
    """Daemons close every descriptor, and the number may since belong to a file of the program's."""
    try:
        descriptor, identity = _descriptors[trace]
        if os.fstat(descriptor)[1:3] == identity:
            return descriptor
    except (KeyError, OSError):
        pass
    descriptor = os.open(trace, os.O_WRONLY | os.O_APPEND)
    inode, device = os.fstat(descriptor)[1:3]
    _descriptors[trace] = descriptor, (inode, device)
    return descriptor


def _append(trace: str, record: bytes) -> None:
    """A trace with a gap would pass for a whole one. Removing it needs no space, and tells the recorder."""
    written = 0
    try:
        written = os.write(_descriptor(trace), record)
    finally:
        if written < len(record) and sys.exc_info()[0] in (None, OSError):
            os.unlink(trace)


def _say(*fact: str) -> None:
    if fact not in _said:
        record = os.fsencode("\0\t".join([str(time.time()), *fact]) + "\0\n")
        for trace in _traces:
            _append(trace, record)
        # Which run wrote a file last decides whose it is.
        if fact[0] not in ("replace", "rename", "remove", "symlink"):
            _said.add(fact)


def _guarded(handler: Callable[..., None], *arguments: Any) -> None:
    """Our own opens raise audit events too, and nothing of ours may fail the program."""
    thread = _thread.get_ident()
    if thread not in _busy:
        _busy.add(thread)
        try:
            handler(*arguments)
        except Exception:
            pass
        finally:
            _busy.discard(thread)


def _absolute(path: Any) -> str:
    text = os.fsdecode(path)
    if not text.startswith("/"):
        text = f"{os.getcwd()}/{text}"
    if "/.." in text:
        # `link/..` is not the folder that holds the link.
        head, _, tail = text.rpartition("/..")
        if tail[:1] in ("", "/"):
            text = os.path.realpath(head + "/..") + tail
    return os.path.normpath(text) if "/." in text or "//" in text or text.endswith("/") else text


def _is_interesting(path: str) -> bool:
    return not (path.startswith(_UNINTERESTING) or _SITE_FOLDERS[0] in path or _SITE_FOLDERS[1] in path)


def _exists(path: str) -> bool:
    try:
        _stat(path)
    except OSError:
        return False
    return True


def _origin(filename: str) -> tuple[str, str]:
    """("stdlib", module), ("library", top-level package) or ("project", "")."""
    if filename not in _origins:
        site = next((folder for folder in _SITE_FOLDERS if folder in filename), None)
        if site:
            origin = "library", filename.rpartition(site)[2].partition("/")[0].partition(".")[0]
        elif filename.startswith("<frozen "):
            origin = "stdlib", filename[8:-1]
        elif filename.startswith((_STDLIB, _HERE)):
            parts = filename[len(_STDLIB) : -3].split("/")
            origin = "stdlib", ".".join(parts[:2]) if parts[0] == "importlib" else parts[0]
        else:
            origin = "project", ""
        _origins[filename] = origin
    return _origins[filename]


def _callers() -> tuple[set[str], str]:
    """The standard-library modules and functions that a call came through, and the package that made it."""
    through: set[str] = set()
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if frame.f_globals is not _GLOBALS:
            code = frame.f_code
            kind, name = _origin(code.co_filename)
            if kind != "stdlib":
                return through | {name}, name
            through.update((name, f"{name}.{code.co_name}"))
            if code.co_name == "_call_with_frames_removed" or code.co_name == "_run_code":
                # Beyond here is whoever imported or launched the caller.
                return (through if len(through) == 2 else through - {name}), "stdlib"
        frame = frame.f_back
    return through, "stdlib"


def _on_open(target: Any, mode: Any, flags: int) -> None:
    if isinstance(target, int) or not _is_interesting(path := _absolute(target)):
        return
    if mode is None and not flags & os.O_CREAT:
        path = _beside_descriptor(os.fsdecode(target), path)
    if flags & (os.O_WRONLY | os.O_RDWR):
        kind = "update" if flags & os.O_RDWR else "append"
        _on_write("replace" if flags & (os.O_TRUNC | os.O_EXCL) else kind, path)
    elif path.endswith(".pyc") and (source := _source_of(path)):
        _drop_outdated_bytecode(path, source)
    elif path not in _read:
        _on_read(path)


def _beside_descriptor(name: str, path: str) -> str:
    """The event for `os.open` leaves out `dir_fd`, so a name that is not here is sought in the last folders opened."""
    candidates = [path, *(_absolute(os.path.join(folder, name)) for folder in _open_folders)]
    found = next(filter(_exists, candidates), path)
    if os.path.isdir(found):
        _open_folders[:] = [found, *_open_folders[:15]]
    return found


def _on_read(path: str) -> None:
    try:
        is_folder = _stat(path).st_mode & 0o170000 == 0o040000
    except OSError:
        _on_test(path, found=False)
        return
    through, package = _callers()
    if is_folder or package in _VERSION_CONTROL or (through & _PACKAGING and not path.endswith(_ARCHIVES)):
        kind = "noise"
    elif not through and package == "stdlib":
        kind = "source"  # No Python code asked: the interpreter is opening its script.
    elif path.endswith(".py") or "linecache" in through or "runpy" in through:
        shown = package in _TOOLS or through & _SHOWS_SOURCE
        imported = through & _IMPORTING and not through & {"linecache", "pkgutil.get_data"}
        kind = "noise" if shown else "source" if imported else "read"
    else:
        kind = "read"
    _say(kind, path)
    if kind == "read":
        _read.add(path)


def _source_of(bytecode: str) -> str:
    folder, name = os.path.split(bytecode)
    if folder.endswith("/__pycache__"):
        return f"{folder[:-12]}/{name.partition('.')[0]}.py"
    if sys.pycache_prefix and folder.startswith(sys.pycache_prefix):
        return f"{folder[len(sys.pycache_prefix.rstrip('/')) :]}/{name.partition('.')[0]}.py"
    return ""


def _drop_outdated_bytecode(bytecode: str, source: str) -> None:
    """Python trusts bytecode after a same-size edit within one second, and would run code that is no longer there."""
    if _is_interesting(source) and _exists(source):
        _say("source", source)
        if _exists(bytecode) and _stat(source).st_ctime_ns > _stat(bytecode).st_mtime_ns:
            os.unlink(bytecode)


def _on_write(kind: str, path: str) -> None:
    if path not in _changed:
        _changed.add(path)
        if kind in ("update", "append", "touch") or path in _read:
            _keep_prior(path)
    _say(kind, path)


def _keep_prior(path: str) -> None:
    """What a file held before the run changed it tells which of its fields the run wrote."""
    if not _exists(path):
        _say("absent", path)
        return
    before, copy = _stat(path), ""
    limit = 256 << 20 if path.lower().endswith(_TABLES) else 1 << 20
    if before.st_mode & 0o170000 == 0o100000 and before.st_size <= limit and len(_copies) < _MOST_COPIES:
        _copies.append(copy := f"{_traces[-1]}-prior-{os.getpid()}-{len(_copies)}")
        with open(path, "rb") as old, open(copy, "wb") as new:
            new.write(old.read())
    _say("prior", path, str(before.st_size), copy)


def _on_test(path: str, found: bool) -> None:
    kind = "found" if found else "absent"
    if (kind, path) not in _said and path not in _read:
        through, package = _callers()
        if found and "inspect.findsource" in through:
            # The text may come from linecache, which a warning has filled.
            _on_read(path)
        idle = through & _PACKAGING or through & _IMPORTING or "linecache" in through or "inspect" in through
        # Resolving a path looks at every folder above it, and pytest at every file that it passes.
        idle = (
            idle
            or "posixpath.realpath" in through
            or "shutil.rmtree" in through
            or package in _VERSION_CONTROL
            or (found and (package in _TOOLS or "unittest._find_tests" in through))
        )
        if not (idle or found) and through & _GLOBBING:
            kind = "unmatched"
        _say("idle" if idle else kind, path)


def _on_stat(target: Any, found: bool) -> None:
    if not isinstance(target, int) and _is_interesting(path := _absolute(target)):
        _on_test(path, found)


def _on_list(target: Any) -> None:
    if isinstance(target, int):
        # macOS has no /proc.
        opened = (folder for folder in _open_folders if _exists(folder) and _stat(folder)[1:3] == _stat(target)[1:3])
        target = next(opened, None) or os.readlink(f"/proc/self/fd/{target}")
    if not _is_interesting(path := _absolute("." if target is None else target)) or ("listed", path) in _said:
        return
    through, package = _callers()
    if package == "_pytest":
        _say_what_pytest_collects()
    if "unittest._find_tests" in through:
        _say("collected", path, _locals_of("_find_tests")["pattern"] + "\n__init__.py", "")
        _say("noise", path)
    elif package in _TOOLS or through & _PACKAGING or through & _IMPORTING or "shutil.rmtree" in through:
        _say("noise", path)
    elif not _exists(path):
        _on_test(path, found=False)
    else:
        globbing = through & _GLOBBING
        _say("globbed" if globbing else "listing", path, "/".join(os.listdir(path)))
        if not globbing:
            _said.add(("listed", path))


def _on_glob(folder: Any, pattern: Any) -> None:
    if _callers()[1] not in _TOOLS:
        _say("pattern", _absolute(folder or "."), os.fsdecode(pattern))


def _locals_of(function: str) -> dict[str, Any]:
    """Of the nearest caller with that name."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_name != function:
        frame = frame.f_back
    return dict(frame.f_locals) if frame else {}


def _say_what_pytest_collects() -> None:
    if ("collecting",) in _said or not (session := _locals_of("perform_collect").get("self")):
        return
    config = session.config
    files = [*config.getini("python_files"), *(getattr(config.option, "doctestglob", None) or ["test*.txt"])]
    files += ["*.py"] if getattr(config.option, "doctestmodules", False) else []
    _say("tests", *(f"{name}*" for name in config.getini("python_functions")))
    for argument in config.args:
        folder = _absolute(os.path.join(config.invocation_params.dir, str(argument).partition("::")[0]))
        _say("collected", folder, "\n".join(files), "\n".join(config.getini("norecursedirs")))
    _said.add(("collecting",))


def _on_rename(source: Any, target: Any, *_folders: Any) -> None:
    old, new = _absolute(source), _absolute(target)
    if _is_interesting(new) and "/__pycache__/" not in new:
        for path in (old, new):
            if path in _read and path not in _changed:
                _keep_prior(path)
            _changed.add(path)
        _say("rename", old, new)


def _on_link(source: Any, target: Any, *_folders: Any) -> None:
    _on_open(source, None, os.O_RDONLY)
    _say("restamp", _absolute(source))
    _on_open(target, None, os.O_WRONLY | os.O_EXCL)


def _on_symlink(source: Any, target: Any, *_folders: Any) -> None:
    link = _absolute(target)
    _say("symlink", link, _absolute(os.path.join(os.path.dirname(link), os.fsdecode(source))))


def _on_readlink(target: Any, found: bool) -> None:
    if found and _is_interesting(path := _absolute(target)):
        _say("link", path)


def _on_remove(target: Any, folder: Any = None) -> None:
    if folder in (None, -1) and _is_interesting(path := _absolute(target)):
        _on_write("remove", path)


def _on_mkdir(target: Any, *_rest: Any) -> None:
    path = _absolute(target)
    _say("ensure" if _exists(path) else "mkdir", path)


def _on_exec(code: Any) -> None:
    filename = getattr(code, "co_filename", "<")
    if filename.startswith("<doctest"):
        _say("unseen")
    elif not filename.startswith("<"):
        _on_load(_absolute(filename), "watched" if _watching else "unwatched")


def _on_load(path: str, kind: str) -> None:
    for site in _SITE_FOLDERS:
        if site in path:
            folder, _, inside = path.rpartition(site)
            _say("package", folder + site[:-1], inside.partition("/")[0])
            return
    if _is_interesting(path) and _exists(path):
        _say(kind, path)


def _on_import(name: str, filename: Any, *_rest: Any) -> None:
    """Only an extension module comes with a file name."""
    if filename and (origin := _origin(filename))[0] != "stdlib":
        _on_load(_absolute(filename), "read")
        _say("native", origin[1], name)


def _on_attribute(function: Any, name: str) -> None:
    if name == "__code__" and id(code := function.__code__) not in _inspected:
        if _origin(code.co_filename)[0] != "project" or code.co_name == "__annotate__":
            _inspected[id(code)] = code
            return
        through, package = _callers()
        if package not in _TOOLS and not through & _READS_SIGNATURE:
            _say("inspected", _absolute(code.co_filename), str(code.co_firstlineno))
            _inspected[id(code)] = code


def _on_spawn(arguments: Any, folder: Any = None, environment: Any = None) -> None:
    words = [arguments] if isinstance(arguments, (str, bytes)) else arguments
    given = os.environ if environment is None else {os.fsdecode(name): environment[name] for name in environment}
    search = os.fsdecode(given.get("PYTHONPATH", ""))
    search = search if "COCKPIT_TRACE" in given else search.replace(_HERE, "")
    _say("spawn", _absolute(folder or "."), search, *map(os.fsdecode, words))


def _on_connect(_socket: Any, address: Any) -> None:
    """A server on this machine can read files for the program, where no observer sees it."""
    if not isinstance(address, tuple) or address[0] in ("localhost", "::1") or str(address[0]).startswith("127."):
        through, package = _callers()
        if "multiprocessing" not in through and package not in ("zmq", "jupyter_client", "ipykernel"):
            _say("served")


def _on_database(target: Any) -> None:
    name = os.fsdecode(target)
    if name.startswith("file:"):
        first, *escaped = os.fsencode(name[5:].partition("?")[0]).split(b"%")
        name = os.fsdecode(first + b"".join(bytes([int(part[:2], 16)]) + part[2:] for part in escaped))
    if name and name != ":memory:":
        _on_open(name, None, os.O_RDWR)


def _on_compile(source: Any, filename: Any) -> None:
    """Code in a string, as `timeit` and `cProfile.run` take it, can call what nothing else names."""
    if isinstance(source, (str, bytes)) and str(filename).startswith("<") and len(source) < 100_000:
        through, package = _callers()
        if package == "" and not through & {"dataclasses", "collections", "typing", "enum", "ast", "inspect"}:
            _say("snippet", os.fsdecode(source))


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _on_open,
    "exec": _on_exec,
    "import": _on_import,
    "compile": _on_compile,
    "os.listdir": _on_list,
    "os.scandir": _on_list,
    "os.rename": _on_rename,
    "os.remove": _on_remove,
    "os.rmdir": _on_remove,
    "os.mkdir": _on_mkdir,
    "os.link": _on_link,
    "os.symlink": _on_symlink,
    "os.chdir": lambda target: _say("chdir", _absolute(target)),
    "os.chmod": lambda target, *_: _say("restamp", _absolute(target)),
    "os.truncate": lambda target, _: _on_open(target, None, os.O_RDWR),
    "os.utime": lambda target, *_: _on_write("touch", _absolute(target)),
    "shutil.rmtree": lambda target, *_: _on_remove(target),
    "glob.glob": lambda pattern, _: _on_glob(".", pattern) if sys.version_info < (3, 10) else None,
    "glob.glob/2": lambda pattern, _recursive, folder, _descriptor: _on_glob(folder, pattern),
    "pathlib.Path.glob": _on_glob,
    "pathlib.Path.rglob": lambda folder, pattern: _on_glob(folder, f"**/{pattern}"),
    "sqlite3.connect": _on_database,
    "socket.connect": _on_connect,
    "ctypes.dlopen": lambda name: _on_load(_absolute(name), "read") if name and "/" in os.fsdecode(name) else None,
    "ctypes.dlsym": lambda *_: _say("native", _callers()[1], ""),
    "pickle.find_class": lambda _module, name: _say("word", name),
    "subprocess.Popen": lambda _program, arguments, folder, environment: _on_spawn(arguments, folder, environment),
    "os.posix_spawn": lambda _program, arguments, environment: _on_spawn(arguments, None, environment),
    "os.exec": lambda _program, arguments, environment: _on_spawn(arguments, None, environment),
    "os.system": lambda line: _on_spawn(["sh", "-c", line]),
    "cpython.run_file": lambda path: _say("entry", _absolute(path)),
    "cpython.run_module": lambda name: _say("module", name),
    "cpython.run_command": lambda source: _say("snippet", source),
    "cpython.run_stdin": lambda: _say("unseen"),
}
_EVENTS = frozenset([*_HANDLERS, "object.__getattr__"])


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    """Called for every `id()` and frame access in the program, so the usual way out comes first."""
    if event in _EVENTS:
        if event in _HANDLERS:
            _guarded(_HANDLERS[event], *arguments)
        elif arguments[1] == "__code__":
            _guarded(_on_attribute, *arguments)


def _is_definition(code: CodeType) -> bool:
    """From Python 3.14 annotations have code of their own, on the first line of what they annotate."""
    return code.co_name[:1] != "<" and code.co_name != "__annotate__" and code.co_filename[:1] != "<"


def _on_start(code: CodeType, _offset: int) -> object:
    if _origin(code.co_filename)[0] == "project" and _is_definition(code):
        # Not through `_guarded`: a finalizer that runs inside a handler of ours starts only once too.
        try:
            _say("ran", _absolute(code.co_filename), str(code.co_firstlineno))
        except Exception:
            return None
    return _monitoring.DISABLE


class _StandIn:
    """For a function of `os` that raises no audit event. A plain function would bind as a method in old pathlib."""

    def __init__(self, name: str, handler: Callable[[Any, bool], None]) -> None:
        self._handler = handler
        self.__wrapped__ = original = getattr(os, name)
        self.__name__ = self.__qualname__ = name
        self.__module__, self.__doc__ = "os", original.__doc__
        for known in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in known:
                known.add(self)
        setattr(os, name, self)

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        result = False
        try:
            result = self.__wrapped__(path, *arguments, **options)
            return result
        finally:
            if options.get("dir_fd") is None:
                _guarded(self._handler, path, result is not False)

    def __reduce__(self) -> str:
        return self.__name__


class _ImportWatcher:
    """Finds nothing itself. The `import` audit event misses `importlib.import_module`."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        _guarded(_on_lookup, name, path)

    @staticmethod
    def invalidate_caches() -> None:
        """Nothing is cached."""


def _on_lookup(name: str, path: Sequence[str] | None) -> None:
    if path is None or any(map(_is_interesting, path)):
        _say("lookup", name.rpartition(".")[2], _callers()[1], *map(_absolute, sys.path if path is None else path))


def _watch_functions() -> bool:
    try:
        _monitoring.use_tool_id(_MONITORING_TOOL, "cockpit")
    except (AttributeError, ValueError):
        return False
    _monitoring.register_callback(_MONITORING_TOOL, _monitoring.events.PY_START, _on_start)
    _monitoring.set_events(_MONITORING_TOOL, _monitoring.events.PY_START)
    return True


def _start() -> None:
    global _watching
    _say("python", sys.version.split()[0], sys.argv[0], sys.prefix, sys.base_prefix)
    for folder in sys.path:
        _say("noise", _absolute(folder))
    finders = [getattr(finder, "__name__", "") for finder in sys.meta_path]
    sys.meta_path.insert(finders.index("PathFinder"), _ImportWatcher())
    for name in {"stat", "lstat", "statx", "access"} & vars(os).keys():
        _StandIn(name, _on_stat)
    _StandIn("readlink", _on_readlink)
    os.register_at_fork(after_in_child=_busy.clear)
    sys.addaudithook(_audit)
    _watching = _watch_functions()


def _load_the_users_own() -> None:
    """We took the name `sitecustomize`, so the one that Python would have found is ours to load."""
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


_GLOBALS = globals()
_monitoring: Any = getattr(sys, "monitoring", None)

if __name__ == "sitecustomize":
    sys.path[:] = [folder for folder in sys.path if folder != _HERE]
    if _traces and not hasattr(os.stat, "__wrapped__"):
        _guarded(_start)
    _load_the_users_own()
