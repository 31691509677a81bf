"""Running another project's program, which may be broken or may never end."""

import os
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
lazy import tempfile

from glass_cockpit.base.text import shorten


class ToolFailed(Exception):
    """The text follows the program's name, as in "graphify gave no answer"."""


def tool_seconds(usual: float, patience: float | None) -> float:
    """How long to wait: COCKPIT_TOOL_SECONDS, else the usual, and never most of a surface's own time limit."""
    with suppress(KeyError, ValueError):
        usual = float(os.environ["COCKPIT_TOOL_SECONDS"])
    return min(usual, patience * 0.75) if patience else usual


def run_tool(command: list[str], folder: str, environment: Mapping[str, str], seconds: float) -> bytes:
    """Its standard output. That goes to a file, since a child that it leaves behind would hold a pipe open."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                process_group=0,
            )
        except OSError as error:
            raise ToolFailed(f"could not be started: {error.strerror}") from error
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise ToolFailed(f"gave no answer in {seconds:g} s") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        (said := errors if status else output).seek(0)
        if status:
            last = said.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise ToolFailed(f"failed with exit status {status}" + (f": {shorten(last, 200)}" if last else ""))
        return said.read()
