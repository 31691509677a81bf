"""What `cockpit doctor` looks at. A check is one function, and one row of `CHECKS`."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from glass_cockpit.base.config import CONFIG_FILE, PARTS
from glass_cockpit.base.files import which
from glass_cockpit.base.findings import Finding
from glass_cockpit.project.view import Project
from glass_cockpit.recorder.strace import SWITCH, Strace
from glass_cockpit.setup.clients import CLIENTS, client_pieces
from glass_cockpit.setup.command import command_finding
from glass_cockpit.setup.draft import Draft
from glass_cockpit.setup.git_hooks import HOOKS, GitHooks
from glass_cockpit.setup.piece import Piece
from glass_cockpit.setup.wiring import add


def command(project: Project) -> Iterator[Finding]:
    yield command_finding()


def wiring(project: Project) -> Iterator[Finding]:
    """The fleet's hosts are checked from anywhere, and no project is missing there."""
    if not project.checkout.is_project:
        yield Finding("parts", "na", f"{project.checkout.root} is not a project, so no wiring was checked")
        return
    for check in (parts, clients, git_hooks):
        yield from check(project)


def parts(project: Project) -> Iterator[Finding]:
    if named := project.config.parts:
        yield Finding("parts", "pass", f"The project uses {' and '.join(named)}", path=CONFIG_FILE)
    else:
        yield Finding("parts", "warn", f"{project.checkout.root} is not set up", "cockpit init", CONFIG_FILE)


def clients(project: Project) -> Iterator[Finding]:
    for client in CLIENTS:
        draft, fix = Draft(project.checkout), f"cockpit init --agents {client.name}"
        if not any("cockpit" in draft.peek(piece.path) for piece in (client.server, client.hooks)):
            yield Finding(client.name, "na", f"{client.title} is not wired", fix)
            continue
        pieces = client_pieces(draft, client, project.config.parts or PARTS)
        gaps = dict.fromkeys(_gaps(draft, pieces, client.name, client.title, fix))
        wired = f"{client.title} is wired: MCP server, hooks, instructions and skill"
        yield from gaps or [Finding(client.name, "pass", wired)]


def git_hooks(project: Project) -> Iterator[Finding]:
    if not (top := project.checkout.top):
        yield Finding("git-hooks", "na", "No git, so no git hooks", "git init, then cockpit init")
        return
    hooks = GitHooks(draft := Draft(project.checkout), top)
    for hook in HOOKS:
        *_, piece = hooks.pieces(hook)
        gaps = [*_gaps(draft, [piece], hook, f"git's {hook} hook", "cockpit init --agents none")]
        if not gaps and not os.access(f"{hooks.folder}/{hook}", os.X_OK):
            message = f"git does not run {draft.name(f'{hooks.folder}/{hook}')}: it is absent or not executable"
            gaps = [Finding(hook, "warn", message, "Make it executable, or install your hook manager again.")]
        name = draft.name(piece.path)
        yield from gaps or [Finding(hook, "pass", f"git's {hook} hook is wired, in {name}", path=name)]


def probe(project: Project) -> Iterator[Finding]:
    program = which("python") or which("python3")
    if not (version := _python_version(program) if program else None):
        yield Finding("probe", "na", "Observer probe: no Python on PATH")
    elif version < (3, 9):
        yield Finding("probe", "warn", f"Observer probe: {program} is too old for it", "Use Python 3.9 or newer.")
    else:
        sight = "sees each function that runs" if version >= (3, 12) else "follows names; from 3.12 it sees each call"
        yield Finding("probe", "pass", f"Observer probe: under Python {version[0]}.{version[1]} ({program}) it {sight}")


def strace(project: Project) -> Iterator[Finding]:
    lack = "so a file that native code opens counts only if something names it"
    if Strace(os.environ).prefix(os.devnull):
        yield Finding("strace", "pass", "Observer strace: sees what native code and other languages open")
    elif sys.platform != "linux" or os.environ.get(SWITCH) == "0":
        yield Finding("strace", "na", f"Observer strace: switched off, or not on Linux, {lack}")
    elif which("strace"):
        yield Finding("strace", "warn", f"Observer strace: may not trace here, {lack}", "Allow ptrace, or use --input.")
    else:
        yield Finding("strace", "warn", f"Observer strace: not installed, {lack}", "Install the strace package.")


def named(project: Project) -> Iterator[Finding]:
    yield Finding("named", "pass", "Observer named: sees the paths that a command and its code name")


CHECKS: tuple[Callable[[Project], Iterable[Finding]], ...] = (command, wiring, probe, strace, named)


def _gaps(draft: Draft, pieces: Iterable[Piece], rule: str, title: str, fix: str) -> Iterator[Finding]:
    """What `init` would have to change, or could not."""
    missing = []
    for piece in pieces:
        before = draft.peek(piece.path)
        if chore := add(draft, piece):
            by_hand = f"{fix} --dry-run prints what to add" if chore.add else f"Change that, then: {fix}"
            yield Finding(rule, "warn", f"{title}: {chore.path} {chore.reason}", by_hand, chore.path)
        elif draft.peek(piece.path) != before:
            missing.append(draft.name(piece.path))
    if missing:
        message = f"{title}: the wiring is missing or out of date in {', '.join(dict.fromkeys(missing))}"
        yield Finding(rule, "warn", message, fix, missing[0])


def _python_version(program: str) -> tuple[int, int] | None:
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run([program, "-V"], input=b"", capture_output=True, timeout=10)
        if found := re.match(rb"Python (\d+)\.(\d+)", done.stdout + done.stderr):
            return int(found[1]), int(found[2])
    return None
