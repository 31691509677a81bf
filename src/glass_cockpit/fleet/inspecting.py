"""`cockpit check` in many checkouts, by a few processes that can be stopped when one takes too long."""

import json
import os
import select
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple
lazy from subprocess import DEVNULL, PIPE, Popen

from glass_cockpit.base.checkout import FOLDER, STATE_FILES
from glass_cockpit.base.findings import Finding
from glass_cockpit.fleet.probe import git_environment, start_all

SECONDS = 20


class Inspection(NamedTuple):
    fault: str = ""
    problems: Sequence[Finding] = ()
    claims: int = 0
    broken: int = 0
    questions: Sequence[str] = ()
    handoff: str = ""
    is_silent: bool = False


def uses_cockpit(root: str) -> bool:
    return any(os.path.exists(f"{root}/{mark}") for mark in (FOLDER, *STATE_FILES))


def start_inspecting(roots: Sequence[str]) -> Callable[[], dict[str, Inspection]]:
    """What is returned waits for the answers."""
    idle: list[Popen[bytes]] = []

    def inspect(root: str) -> Inspection:
        try:
            inspector = idle.pop()
        except IndexError:
            inspector = _start_inspector()
        if found := _ask(inspector, root):
            idle.append(inspector)
            return found
        _stop(inspector)
        return late

    def finish() -> dict[str, Inspection]:
        answers = {root: found or late for root, found in zip(roots, wait(), strict=True)}
        for inspector in idle:
            _stop(inspector)
        return answers

    late = Inspection(f"its check gave no answer in {SECONDS} s")
    wait = start_all(inspect, roots, min(8, os.cpu_count() or 1, 1 + len(roots) // 4), SECONDS + 2)
    return finish


def _start_inspector() -> Popen[bytes]:
    command = [sys.executable, "-P", "-m", "glass_cockpit.fleet.inspector"]
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=git_environment(), process_group=0)


def _ask(inspector: Popen[bytes], root: str) -> Inspection | None:
    assert inspector.stdin and inspector.stdout
    with suppress(OSError, ValueError):
        os.write(inspector.stdin.fileno(), f"{json.dumps(os.path.realpath(root))}\n".encode())
        poll = select.poll()
        poll.register(inspector.stdout, select.POLLIN)
        if poll.poll(SECONDS * 1000):
            found = Inspection(**json.loads(inspector.stdout.readline()))
            return found._replace(problems=[Finding(*problem) for problem in found.problems])
    return None


def _stop(inspector: Popen[bytes]) -> None:
    """With any git that it is waiting for."""
    with inspector, suppress(OSError):
        os.killpg(inspector.pid, 9)
