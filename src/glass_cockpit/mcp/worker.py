"""A process that carries out one call which runs a command, and outlives the server if need be.

It is started ahead of its call and does its imports meanwhile, so a run starts sooner than on the command line.
"""

import gc
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import write_atomically
from glass_cockpit.base.text import Line
from glass_cockpit.mcp.calling import Answer, Call, answered, carry_out
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.run import NEEDED_AFTERWARDS, run
from glass_cockpit.operations.runs import printed_lines
from glass_cockpit.operations.table import OPERATIONS
from glass_cockpit.operations.wording import plain_text
from glass_cockpit.project.audience import Attended, Audience
from glass_cockpit.project.view import Project

_TRANSCRIPT_CHARACTERS = 7000


def main() -> None:
    gc.disable()
    for module in (*NEEDED_AFTERWARDS, ".evidence.recording", ".evidence.shell_line", ".operations.handoff"):
        import_module(module, "glass_cockpit")
    if not (line := sys.stdin.buffer.readline()):
        return
    root, actor, operation, arguments = json.loads(line)
    call = Call(root, Actor(*actor), operation, arguments)
    with suppress(BrokenPipeError), open(os.dup(1), "w") as server:
        # The command must neither read the server's pipe nor write to it.
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        os.environ.update(call.actor.as_variables())
        os.chdir(root)
        json.dump(_answer(call), server)
    os._exit(0)


def _answer(call: Call) -> Answer:
    if call.operation == "run":
        return answered(call.project(), lambda project: _run(project, call))
    return _rerun(call) if call.operation == "rerun" else carry_out(call)


def transcript_file(root: str, pid: int) -> str:
    return f"{Checkout(root).local}/reruns/{pid}"


def _rerun(call: Call) -> Answer:
    """The plan and the progress go to a file as they come, for a server that cannot wait for the end."""
    project, told = Attended(Checkout(call.root), call.actor), list[Line]()
    path = transcript_file(call.root, os.getpid()) if project.has_log else ""

    def tell(lines: Sequence[Line]) -> None:
        told.extend(lines)
        with suppress(OSError):
            if path:
                write_atomically(path, plain_text(told).encode(), durable=False)

    project.audience = Audience(tell, tell)
    answer = answered(project, partial(OPERATIONS["rerun"].call, arguments=call.arguments))
    with suppress(OSError):
        os.unlink(path)
    heading, _, ending = answer.text.partition("\n")
    return answer._replace(text="\n".join(filter(None, [heading, abridged(plain_text(told)), ending])))


def abridged(transcript: str) -> str:
    """A reply is cut at its end, which is where the table is."""
    if len(transcript) <= _TRANSCRIPT_CHARACTERS:
        return transcript
    half = _TRANSCRIPT_CHARACTERS // 2
    return "\n".join([transcript[:half].rpartition("\n")[0], "[...]", transcript[-half:].partition("\n")[2]])


def _run(project: Project, call: Call) -> Reply:
    """Nobody saw the command's output, so its end comes with the summary."""
    try:
        reply = run(project, [call.arguments["command"]], input=call.arguments.get("input", ()), shell=True)
        return Reply(
            reply.data, [*reply.notes, *printed_lines(project, project.ledger.history.find_run(reply.data["id"]))]
        )
    finally:
        project.close()


if __name__ == "__main__":
    main()
