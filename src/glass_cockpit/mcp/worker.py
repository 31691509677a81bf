"""A process that carries out one call which runs a command, and outlives the server if need be.

It is started ahead of its call and does its imports meanwhile, so a run starts sooner than on the command line.
"""

import gc
import json
import os
import sys
from contextlib import suppress
from importlib import import_module

from glass_cockpit.base.actor import Actor
from glass_cockpit.mcp.calling import Call, answered, carry_out
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.run import NEEDED_AFTERWARDS, run
from glass_cockpit.operations.runs import printed_lines
from glass_cockpit.project.view import Project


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
        json.dump(answered(call.project(), lambda p: _run(p, call)) if operation == "run" else carry_out(call), server)
    os._exit(0)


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
