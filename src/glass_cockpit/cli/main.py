"""The `cockpit` command: parse, call one operation, print, and catch every error once."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from glass_cockpit.base.actor import find_actor
from glass_cockpit.base.checkout import find_checkout
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.cli.arguments import parse_arguments, wants_json
from glass_cockpit.cli.output import HashingProgress, print_error, print_reply
from glass_cockpit.project.view import Project

_SIGINT, _SIGPIPE = 2, 13


def main() -> NoReturn:
    # A command is short and makes many small objects: collecting cycles would only slow it.
    gc.disable()
    _open_missing_streams()
    _exit(run_cli(sys.argv[1:]))


def run_cli(words: Sequence[str]) -> int:
    as_json = wants_json(words)
    try:
        call = parse_arguments(words)
        with HashingProgress() as progress:
            actor = find_actor(call.agent, os.environ)
            checkout = find_checkout(call.repo, starting=call.operation.name == "init")
            project = Project(checkout, actor, progress.show, stdout=2 if as_json else 1)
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
        explained = _explained(error)
        with suppress(OSError):
            print_error(explained, as_json)
        return explained.exit_status


def _explained(error: Exception) -> CockpitError:
    if isinstance(error, CockpitError):
        return error
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        fix = "Check the path, its permissions and the disk's free space, then run this again."
        return CockpitError("system-error", f"{where}{error.strerror or error}.", fix)
    message = f"Cockpit met a fault of its own: {type(error).__name__}: {error}"
    return CockpitError("fault", message, "Run it again with COCKPIT_DEBUG=1, and report what that prints.")


def _open_missing_streams() -> None:
    """With a standard stream closed, the next file that we opened would take its place."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _exit(status: int) -> NoReturn:
    """A negative status ends this process by that signal, so that a shell loop stops on Ctrl-C as it would have."""
    if status < 0:
        import resource
        import signal

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    # All output is written by now, and tearing the interpreter down takes a tenth of a short command's time.
    os._exit(status if status >= 0 else 128 - status)
