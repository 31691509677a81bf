"""The `cockpit` command: parse, call one operation, print, and catch every error once."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NoReturn
lazy import resource
lazy import signal

from glass_cockpit.base.actor import find_actor
from glass_cockpit.base.errors import CockpitError, explained
from glass_cockpit.base.root import find_checkout
from glass_cockpit.cli.arguments import Call, parse_arguments, wants_json
from glass_cockpit.cli.output import HashingProgress, confirm, note, print_error, print_lines, print_reply
from glass_cockpit.project.audience import Attended, Audience

_SIGINT, _SIGPIPE = 2, 13
_NEVER_FAIL = ("session-start", "stop", "stop-failure", "pre-commit")


def main() -> NoReturn:
    # A command is short and makes many small objects: collecting cycles would only slow it.
    gc.disable()
    _open_missing_streams()
    _exit(run_cli(sys.argv[1:]))


def run_cli(words: Sequence[str]) -> int:
    as_json = wants_json(words)
    try:
        call = _parse(words)
        with HashingProgress() as progress:
            actor = find_actor(call.agent, os.environ)
            checkout = find_checkout(call.repo, starting=call.operation.name == "init")
            project = Attended(checkout, actor, progress.show, stdout=2 if as_json else 1)
            project.audience = Audience(partial(print_lines, stream=project.stdout), note, confirm)
            reply = call.operation.call(project, call.arguments)
        print_reply(reply, as_json)
        return reply.exit_status
    except KeyboardInterrupt:
        return -_SIGINT
    except BrokenPipeError:
        return -_SIGPIPE
    except Exception as error:
        if os.environ.get("COCKPIT_DEBUG") and not isinstance(error, CockpitError):
            raise
        return _report(explained(error), words, as_json)


def _parse(words: Sequence[str]) -> Call:
    try:
        return parse_arguments(words)
    except CockpitError as error:
        if "--sbatch: expected one argument" not in error.message or "--sbatch" not in words[:-1]:
            raise
    # argparse takes the value in `--sbatch --gres=gpu:1` for another option.
    place = words.index("--sbatch")
    return parse_arguments([*words[:place], f"--sbatch={words[place + 1]}", *words[place + 2 :]])


def _report(error: CockpitError, words: Sequence[str], as_json: bool) -> int:
    # To a client or git, any other status from a hook means "block", and a fault of ours must not trap an agent.
    is_guard = any(word == "hook" and after in _NEVER_FAIL for word, after in pairwise(words))
    with suppress(OSError):
        print_error(error, as_json and not is_guard)
    return 0 if is_guard else error.exit_status


def _open_missing_streams() -> None:
    """With a standard stream closed, the next file that we opened would take its place."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _exit(status: int) -> NoReturn:
    """A negative status ends this process by that signal, so that a shell loop stops on Ctrl-C as it would have."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    # All output is written by now, and tearing the interpreter down takes a tenth of a short command's time.
    os._exit(status if status >= 0 else 128 - status)
