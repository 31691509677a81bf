"""Cockpit's host probe: disks, memory, load, containers, and the facts of project folders. It only reads.

This one file is all that a far host needs, so it uses only the standard library of Python 3.8. There it is the forced
command of an ssh key, `python3 -I probe.py [--socket PATH] FOLDER...`, and answers only for those folders.
"""

from __future__ import annotations

import json
import os
import re
import select
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, TypeVar

VERSION = 1
COMMAND = "cockpit-probe"
MARK = "cockpit-probe-answer "
REFUSAL = "This key runs Cockpit's probe, and nothing else."
GIT_SECONDS, DOCKER_SECONDS = 5, 4
# A partial clone fetches what it lacks, with whatever program its configuration names.
GIT_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_GIT_OPTIONS = ["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-c", "log.showSignature=false"]
_KEPT_GIT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_HANDOFFS = (".cockpit/HANDOFF.yml", "HANDOFF.yml")
# Docker Desktop on macOS and on Linux, Colima, OrbStack and Rancher Desktop.
_DESKTOPS = (".docker/run", ".docker/desktop", ".colima/default", ".orbstack/run", ".rd")
_UNHEALTHY = "%7B%22health%22:%5B%22unhealthy%22%5D%7D"
_MOST_BYTES = 4 * 1024 * 1024

T = TypeVar("T")
U = TypeVar("U")


class Request(TypedDict):
    folders: list[str]
    files: list[str]
    """The names to look for in each folder."""
    detail: bool
    """Adds what is slow: containers' CPU and memory, and uncommitted files."""


class Section(TypedDict):
    status: str
    """`ok`, or a word for what went wrong."""
    message: str


class Use(TypedDict):
    name: str
    used: float
    total: float


class Gauges(Section):
    items: list[Use]


class Container(TypedDict):
    name: str
    image: str
    state: str
    summary: str
    health: str
    stack: str
    service: str
    folder: str
    one_off: bool
    cpu_percent: float | None
    memory_bytes: int | None


class Containers(Section):
    items: list[Container]


class Repository(Section, total=False):
    branch: str
    commit: str
    subject: str
    committed_at: int
    remotes: dict[str, str]
    unpushed: int
    uncommitted: int


class Folder(Section):
    path: str
    files: dict[str, int]
    """The size of each that is there."""
    handoffs: dict[str, str]
    repository: Repository


class Report(TypedDict):
    version: int
    ssh_port: int
    """That the request came in on, or 0."""
    disks: Gauges
    memory: Gauges
    load: Gauges
    containers: Containers
    folders: dict[str, Folder]


class Unread(Exception):
    """A status word, and a message."""


def report(request: Request, socket: str = "", listed: Sequence[str] | None = None) -> Report:
    """`listed` are the only folders that may be read, with what lies in them."""
    environment, detail = git_environment(), request["detail"]

    def folder(path: str) -> Any:
        return _section(lambda: _folder(path, request, listed, environment), _no_folder(path))

    def listing(read: Callable[[], object]) -> Any:
        return _section(lambda: {"items": read()}, {"items": []})

    parts = [_disks, _memory, _load, lambda: _containers(socket, detail)]
    machine = start_all(listing, parts, len(parts))
    folders = start_all(folder, request["folders"], min(16, 2 * (os.cpu_count() or 2) + 2))()
    late = {"status": "timeout", "message": "it gave no answer in time"}
    sections: list[Any] = [found or {**late, "items": []} for found in machine()]
    disks, memory, load, containers = sections
    paths = request["folders"]
    read: Any = {path: folders[place] or {**_no_folder(path), **late} for place, path in enumerate(paths)}
    return {
        "version": VERSION,
        "ssh_port": int((os.environ.get("SSH_CONNECTION") or "0").split()[-1]),
        "disks": disks,
        "memory": memory,
        "load": load,
        "containers": containers,
        "folders": read,
    }


def start_all(
    work: Callable[[T], U], items: Sequence[T], at_once: int, patience: float = GIT_SECONDS + 2
) -> Callable[[], list[U | None]]:
    """What is returned waits for the results. A call on a dead mount never ends, so its result stays None."""
    results: list[U | None] = [None] * len(items)
    waiting, progress = list(enumerate(items))[::-1], [time.monotonic()]

    def take_turns() -> None:
        while True:
            try:
                place, item = waiting.pop()
            except IndexError:
                return
            results[place] = work(item)
            progress[0] = time.monotonic()

    def finish() -> list[U | None]:
        for thread in threads:
            while thread.is_alive() and (left := progress[0] + patience - time.monotonic()) > 0:
                thread.join(left)
        return list(results)

    threads = [threading.Thread(target=take_turns, daemon=True) for _ in items[:at_once]]
    for thread in threads:
        thread.start()
    return finish


def _section(read: Callable[[], dict[str, Any]], empty: dict[str, Any]) -> Any:
    """Whatever goes wrong spoils one section."""
    try:
        return {"status": "ok", "message": "", **read()}
    except Unread as unread:
        status, message = unread.args
    except PermissionError as error:
        status, message = "forbidden", f"permission to read {error.filename} was denied"
    except Exception as error:
        status, message = "error", str(error) or type(error).__name__
    return {**empty, "status": status, "message": _text(message)}


def _text(said: str | bytes) -> str:
    return (said if isinstance(said, bytes) else said.encode(errors="replace")).decode(errors="replace")


def run(command: list[str], environment: dict[str, str], seconds: float) -> tuple[int, str, str]:
    """The exit status, output and complaints. Half the cost of `subprocess.run`, which counts with 2,000 calls."""
    pipes, deadline = [os.pipe(), os.pipe()], time.monotonic() + seconds
    said = {reader: bytearray() for reader, _ in pipes}
    streams: list[Any] = [(os.POSIX_SPAWN_DUP2, writer, stream) for stream, (_, writer) in enumerate(pipes, 1)]
    streams.append((os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0))
    try:
        try:
            process = os.posix_spawnp(command[0], command, environment, file_actions=streams)
        except FileNotFoundError:
            raise Unread("error", f"{command[0]} is not installed") from None
        finally:
            for _, writer in pipes:
                os.close(writer)
        if not drain(said, deadline):
            os.kill(process, 9)
            os.waitpid(process, 0)
            raise Unread("timeout", f"{command[0]} gave no answer in {seconds:g} s")
    finally:
        for reader in said:
            os.close(reader)
    output, complaints = said.values()
    return os.waitpid(process, 0)[1], os.fsdecode(bytes(output)), _text(bytes(complaints))


def drain(said: dict[int, bytearray], deadline: float) -> bool:
    """Reads each pipe to its end. False if that takes too long, or is too much."""
    poll, unfinished = select.poll(), len(said)
    for reader in said:
        poll.register(reader, select.POLLIN)
    while unfinished:
        if (left := deadline - time.monotonic()) <= 0 or sum(map(len, said.values())) > 8 * _MOST_BYTES:
            return False
        for reader, _ in poll.poll(left * 1000):
            said[reader] += (chunk := os.read(reader, 65536))
            if not chunk:
                poll.unregister(reader)
                unfinished -= 1
    return True


# The machine


def _disks() -> list[Use]:
    """Network mounts are left out: they are another machine's, and asking a dead one never ends."""
    mounts = {"": "/"} if os.path.exists("/proc/mounts") else {"": os.path.expanduser("~")}
    for line in _read("/proc/mounts").splitlines() if mounts[""] == "/" else ():
        device, point, kind, options = line.split()[:4]
        point = re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), point)
        if (device.startswith("/dev/") or kind == "zfs") and options.startswith("rw") and os.path.isdir(point):
            mounts.setdefault(device.partition("/")[0] or device, point)
    disks: dict[object, Use] = {}
    for point in mounts.values():
        found = os.statvfs(point)
        # As df counts: what only root may fill is not free.
        used, free = (found.f_blocks - found.f_bfree) * found.f_frsize, found.f_bavail * found.f_frsize
        disks.setdefault(os.stat(point).st_dev, {"name": point, "used": used, "total": used + free})
    return list(disks.values())


def _memory() -> list[Use]:
    page = os.sysconf("SC_PAGE_SIZE")
    total = os.sysconf("SC_PHYS_PAGES") * page
    if sys.platform == "darwin":
        pages = re.findall(r"Pages (?:free|inactive|speculative): +(\d+)", run(["vm_stat"], dict(os.environ), 2)[1])
        free = sum(map(int, pages)) * page
    else:
        free = int(re.findall(r"MemAvailable: +(\d+)", _read("/proc/meminfo"))[0]) * 1024
    return [{"name": "memory", "used": total - free, "total": total}]


def _load() -> list[Use]:
    return [{"name": "load", "used": round(os.getloadavg()[0], 2), "total": os.cpu_count() or 1}]


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return _text(file.read(_MOST_BYTES))


# Containers


def _containers(named: str, detail: bool) -> list[Container]:
    socket = _find_socket(named or os.environ.get("DOCKER_HOST", ""))
    listed = _get(socket, "/containers/json?all=true")
    # Podman leaves health out of a listing, but filters by it.
    unhealthy = {found["Id"] for found in _get(socket, f"/containers/json?filters={_UNHEALTHY}")}

    # Docker takes a second or two over each. With hundreds, some go unmeasured, so that the listing is not lost.
    last_call = time.monotonic() + DOCKER_SECONDS * 0.6

    def stats(found: dict[str, Any]) -> Any:
        wanted = detail and found["State"] == "running" and time.monotonic() < last_call
        return _section(lambda: _get(socket, f"/containers/{found['Id']}/stats?stream=false"), {}) if wanted else {}

    measured = start_all(stats, listed, 64 if detail else 1, DOCKER_SECONDS)()
    return [_container(found, found["Id"] in unhealthy, measured[place] or {}) for place, found in enumerate(listed)]


def _find_socket(named: str) -> str:
    """One that is named is the only one tried."""
    if "://" in named and not named.startswith("unix://"):
        raise Unread("error", "DOCKER_HOST is not a Unix socket; give the host a docker_socket")
    if named:
        return os.path.expanduser(re.sub("^unix://", "", named))
    runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    usual = ["/var/run/docker.sock", f"{runtime}/docker.sock", f"{runtime}/podman/podman.sock"]
    usual += [*(os.path.expanduser(f"~/{folder}/docker.sock") for folder in _DESKTOPS), "/run/podman/podman.sock"]
    if not (present := [path for path in usual if os.path.exists(path)]):
        raise Unread("missing", "no Docker or Podman socket was found")
    return next((path for path in present if os.access(path, os.W_OK)), present[0])


def _get(path: str, address: str) -> Any:
    """With no API version, since no one version suits both old and new engines. HTTP/1.0 gets a reply in one piece."""
    import socket

    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(DOCKER_SECONDS)
        try:
            connection.connect(path)
            connection.sendall(f"GET {address} HTTP/1.0\r\nHost: docker\r\n\r\n".encode())
            head, _, body = b"".join(iter(lambda: connection.recv(65536), b"")).partition(b"\r\n\r\n")
        except FileNotFoundError:
            raise Unread("missing", f"there is no Docker socket at {path}") from None
        except PermissionError:
            raise Unread("forbidden", f"permission to use the Docker socket {path} was denied") from None
        except OSError as error:
            cause = f"is not answering: {error.strerror}" if error.errno else f"gave no answer in {DOCKER_SECONDS} s"
            raise Unread("error" if error.errno else "timeout", f"Docker at {path} {cause}") from None
    if head.split()[1:2] != [b"200"]:
        # The body has the cause.
        said = b" ".join([*head.splitlines()[:1], *body.split()])
        raise Unread("error", f"Docker at {path} answered: {_text(said[:200]) or 'nothing'}")
    return json.loads(body)


def _container(found: dict[str, Any], is_unhealthy: bool, stats: dict[str, Any]) -> Container:
    """Named fields only: a container's command, environment and other labels may hold secrets."""
    labels, summary = found.get("Labels") or {}, found.get("Status") or ""
    health = re.search(r"\((?:health: )?(healthy|unhealthy|starting)\)", summary)
    memory = stats.get("memory_stats") or {}
    cached = (memory.get("stats") or {}).get("inactive_file", 0)
    # Another container's link to this one is among its names, as /other/alias.
    name = min(found.get("Names") or [found["Id"][:12]], key=lambda name: name.count("/"))
    return {
        "name": name.lstrip("/"),
        "image": found.get("Image") or "",
        "state": found["State"],
        "summary": summary,
        "health": "unhealthy" if is_unhealthy else health[1] if health else "",
        "stack": labels.get("com.docker.compose.project", ""),
        "service": labels.get("com.docker.compose.service", ""),
        "folder": labels.get("com.docker.compose.project.working_dir", ""),
        "one_off": labels.get("com.docker.compose.oneoff", "").lower() == "true",
        "cpu_percent": _cpu_percent(stats),
        "memory_bytes": memory["usage"] - cached if "usage" in memory else None,
    }


def _cpu_percent(stats: dict[str, Any]) -> float | None:
    try:
        now, before = stats["cpu_stats"], stats["precpu_stats"]
        used = now["cpu_usage"]["total_usage"] - before["cpu_usage"]["total_usage"]
        passed = now["system_cpu_usage"] - before.get("system_cpu_usage", 0)
        return float(round(100 * used / passed * now.get("online_cpus", 1), 1))
    except (KeyError, ZeroDivisionError):
        return None


# Project folders


def _no_folder(path: str) -> dict[str, Any]:
    return {"path": path, "files": {}, "handoffs": {}, "repository": {"status": "error", "message": "it was not read"}}


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def _folder(asked: str, request: Request, listed: Sequence[str] | None, environment: dict[str, str]) -> dict[str, Any]:
    path = os.path.realpath(os.path.expanduser(asked))
    if listed is not None and not any(_is_within(path, os.path.realpath(os.path.expanduser(f))) for f in listed):
        raise Unread("not-listed", f"{asked} was not listed when the probe was installed")
    try:
        top = set(os.listdir(path))
    except (FileNotFoundError, NotADirectoryError):
        raise Unread("missing", f"the folder {asked} does not exist") from None
    # `..` and an absolute name are in no listing.
    names = [name for name in (*request["files"], *_HANDOFFS) if os.path.normpath(name).split("/")[0] in top]
    files = {name: size for name in names if (size := _size(path, name, listed is not None)) is not None}
    handoffs = {name: _read(f"{path}/{name}") for name in _HANDOFFS if files.get(name)}
    # Only its own .git counts, or a folder inside another repository would pass for that one.
    absent = {"status": "missing", "message": f"{asked} is not a git repository"}
    repository = _section(lambda: _repository(path, request["detail"], environment), {}) if ".git" in top else absent
    return {"path": _text(path), "files": files, "handoffs": handoffs, "repository": repository}


def _size(folder: str, name: str, is_confined: bool) -> int | None:
    path = os.path.join(folder, name)
    if is_confined and not _is_within(os.path.realpath(path), folder):
        return None
    try:
        return os.stat(path).st_size if name not in _HANDOFFS or os.path.isfile(path) else None
    except PermissionError:
        raise
    except OSError:
        return None


def git_environment() -> dict[str, str]:
    """Without the variables by which a hook would point git at its own repository."""
    kept = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _KEPT_GIT_VARIABLES}
    return {**kept, **GIT_VARIABLES}


def _git(path: str, environment: dict[str, str], *arguments: str, may_be_silent: bool = False) -> str:
    status, output, complaints = run(["git", *_GIT_OPTIONS, "-C", path, *arguments], environment, GIT_SECONDS)
    if status and (complaints or not may_be_silent):
        raise Unread("error", f"git cannot read {path}: {complaints.strip().partition(chr(10))[0]}")
    return output


def _settings(path: str, environment: dict[str, str]) -> list[tuple[str, str, str]]:
    pattern = r"^(filter\..*|remote\..*\.url)$"
    found = _git(path, environment, "config", "-z", "--get-regexp", pattern, may_be_silent=True)
    return [entry.partition("\n") for entry in found.split("\0")[:-1]]


def guarding_options(path: str, environment: dict[str, str]) -> list[str]:
    """With these, git runs nothing that the repository configures. Filters have no switch, so each is blanked."""
    names = {key.rpartition(".")[0] for key, _, _ in _settings(path, environment) if key.startswith("filter.")}
    if any("=" in name for name in names):
        raise Unread("error", f"{path} configures a filter that cannot be switched off")
    blanks = [f"{name}.{key}" for name in names for key in ("clean=", "smudge=", "process=", "required=false")]
    return [*_GIT_OPTIONS, *(word for blank in blanks for word in ("-c", blank))]


def _repository(path: str, detail: bool, environment: dict[str, str]) -> dict[str, Any]:
    """Two calls where all is pushed. Neither looks at the work tree, so neither could run a filter."""
    environment = {**environment, "GIT_CEILING_DIRECTORIES": os.path.dirname(path)}

    def git(*arguments: str) -> str:
        return _text(_git(path, environment, *arguments))

    form = "--format=%(HEAD)%00%(refname)%00%(objectname)%00%(committerdate:unix)%00%(subject)"
    refs = [line.split("\0") for line in git("for-each-ref", form, "refs/heads", "refs/remotes").split("\n")[:-1]]
    own = [ref for ref in refs if ref[1].startswith("refs/heads/")]
    if not any(ref[0] == "*" for ref in own):
        detached = git("rev-list", "-1", "--format=*%x00%x00%H%x00%ct%x00%s", "--ignore-missing", "HEAD", "--")
        own += [line.split("\0") for line in detached.split("\n")[1:2]]
    _, branch, commit, _, subject = next((ref for ref in own if ref[0] == "*"), [""] * 5)
    settings = _settings(path, environment)
    remotes = {_text(key[7:-4]): without_credentials(_text(url)) for key, _, url in settings if key[0] == "r" and url}
    ahead = {ref[2] for ref in own} - {ref[2] for ref in refs if ref[1].startswith("refs/remotes/")}
    facts = {"branch": branch[11:], "commit": commit, "subject": subject[:200], "remotes": remotes}
    counts = {"committed_at": max([int(ref[3] or 0) for ref in own], default=0), "unpushed": 0}
    if ahead and remotes:
        counts["unpushed"] = int(git("rev-list", "--count", *ahead, "--not", "--remotes", "--"))
    status = _section(lambda: _uncommitted(path, environment), {}) if detail else {}
    return {**facts, **counts, **{key: status[key] for key in status.keys() & {"uncommitted"}}}


def _uncommitted(path: str, environment: dict[str, str]) -> dict[str, int]:
    """A submodule has a configuration of its own, so git does not go into it."""
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
    return {"uncommitted": _git(path, environment, *guarding_options(path, environment), *status).count("\0")}


def without_credentials(url: str) -> str:
    return re.sub(r"(?<=://)(?!git@)[^/]*@|\?.*", "", url)


# On a far host


def main(arguments: list[str]) -> int:
    """Never 255, which means that ssh itself failed."""
    if os.environ.get("SSH_ORIGINAL_COMMAND") != COMMAND:
        print(REFUSAL, file=sys.stderr)
        return 1
    socket, listed = (arguments[1], arguments[2:]) if arguments[:1] == ["--socket"] else ("", arguments)
    try:
        sent = json.loads(sys.stdin.buffer.read(_MOST_BYTES))
        folders, files = ([str(name) for name in sent[key]] for key in ("folders", "files"))
    except (ValueError, TypeError, KeyError, RecursionError):
        print("The probe could not read the request.", file=sys.stderr)
        return 2
    answer = report({"folders": folders, "files": files, "detail": bool(sent.get("detail"))}, socket, listed)
    # A shell's start-up files may have printed something first.
    print(f"\n{MARK}{json.dumps(answer)}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
