"""The server: the SDK's protocol on one side, and calls of operations on the other."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any, NoReturn

import anyio
import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from glass_cockpit import __version__
from glass_cockpit.base.actor import Actor, client_actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError, Refused, explained
from glass_cockpit.base.root import find_checkout
from glass_cockpit.base.text import nearest
from glass_cockpit.mcp.calling import PATIENCE_SECONDS, Answer, Call, answered, carry_out, page_of
from glass_cockpit.mcp.schema import input_schema, read_call
from glass_cockpit.mcp.tools import TOOLS, Tool
from glass_cockpit.mcp.workers import Workers
from glass_cockpit.project.gate import log_refusal
from glass_cockpit.project.view import Project

_INSTRUCTIONS = (
    "Call cockpit_overview first. Run experiments and tests with cockpit_run, state results with cockpit_claim, "
    "and call cockpit_report after every edit. Ask the person with cockpit_decide. Checkpoint with cockpit_handoff "
    "at each milestone. Where a reply names a command, such as `cockpit restore FILE`, the tool of that name does "
    "the same. Only a person can answer a decision, accept a claim, sign off a stage or resolve a premise."
)
_PERSONS_OWN = {"answer": "cockpit answer ID N", "accept": "cockpit accept CLAIM --why TEXT"}


class Service:
    def __init__(self, root: str) -> None:
        self._workers = Workers()
        self._move_to(root)

    def _move_to(self, root: str) -> None:
        """Relative paths count from the root."""
        os.chdir(root)
        self._root = root

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        if Checkout(self._root).is_project:
            self._workers.prepare()
        return types.ListToolsResult(tools=list(map(_listed, TOOLS.values())))

    async def call_tool(
        self, context: ServerRequestContext[Any], sent: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = context.session.client_params
        actor = client_actor(client.client_info.name if client else None, os.environ)
        answer = Answer("This takes long, as hashing a new large file does. It goes on; look again in a while.")
        with anyio.move_on_after(PATIENCE_SECONDS + 3):
            work = partial(self._answer, actor, sent.name, sent.arguments or {})
            # A limiter of its own: calls that wait must not use up the threads that read the protocol.
            answer = await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=anyio.CapacityLimiter(1))
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=answer.text)], is_error=answer.is_error
        )

    def _answer(self, actor: Actor, name: str, sent: Mapping[str, Any]) -> Answer:
        try:
            call, page = self._read(actor, name, sent)
            needs_worker = call.runs_a_command and Checkout(call.root).is_project
            answer = self._workers.carry_out(call) if needs_worker else carry_out(call)
        except Exception as error:
            refuse = partial(_refuse, name, explained(error))
            return answered(Project(Checkout(self._root), actor), refuse, needs_project=False)
        return answer._replace(text=page_of(answer.text, None if answer.is_error else page))

    def _read(self, actor: Actor, name: str, sent: Mapping[str, Any]) -> tuple[Call, int | None]:
        operation, arguments = read_call(tool := _find_tool(name, actor), sent)
        if repo := arguments.pop("repo", None):
            # Not from the current folder: that goes with the worktree that the agent has just removed.
            self._move_to(_project_at(os.path.normpath(os.path.join(self._root, os.path.expanduser(repo)))))
        if operation == "run" and ("id" in arguments) == ("command" in arguments):
            raise CockpitError("usage", "cockpit_run takes a command or an id. Nothing was run.", "Give one of them.")
        if operation == "run" and "id" in arguments:
            operation, arguments = "runs", {"id": arguments["id"]}
        return Call(self._root, actor, operation, arguments), arguments.pop("page", 1) if tool.paged else None


def _find_tool(name: str, actor: Actor) -> Tool:
    if command := _PERSONS_OWN.get(verb := name.removeprefix("cockpit_")):
        actor.require_person(verb, command)
    if name not in TOOLS:
        fix = f"Use {' or '.join(nearest(name, TOOLS, 2) or ['cockpit_overview'])}."
        raise CockpitError("usage", f"No tool is called {name[:100]!r}.", fix)
    return TOOLS[name]


def _project_at(path: str) -> str:
    if not (checkout := find_checkout(path)).is_project:
        raise Refused("no-project", f"{path} is not a project. The server did not move.", "Run `git init` there.")
    return checkout.root


def _refuse(name: str, error: CockpitError, project: Project) -> NoReturn:
    log_refusal(project, name[:100], error)
    raise error


def _listed(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.effect == "reads",
        destructive_hint=tool.effect in ("changes", "runs"),
        idempotent_hint=tool.effect == "reads",
        open_world_hint=tool.effect == "runs",
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=input_schema(tool), annotations=hints)


def serve(root: str) -> None:
    service = Service(root)
    server: Server[Any] = Server(
        "cockpit",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=service.list_tools,
        on_call_tool=service.call_tool,
    )

    async def listen() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(listen)
