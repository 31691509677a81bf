"""The five clients, and what each needs in a project."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.setup import guide, jsonc
from glass_cockpit.setup.blocks import Import, Instructions, Page, TomlServer
from glass_cockpit.setup.draft import Draft, Unsafe
from glass_cockpit.setup.entries import SERVER, Hooks, Server
from glass_cockpit.setup.piece import Piece

INSTRUCTIONS = "AGENTS.md"
_START = {"command": "cockpit", "args": ["mcp"]}
_STDIO = {"type": "stdio", **_START}
_CODEX_SERVER = f"""\
[mcp_servers.{SERVER}]
command = "cockpit"
args = ["mcp"]
startup_timeout_sec = 30
tool_timeout_sec = 120
"""
_SECONDS = 30


class Client(NamedTuple):
    name: str
    title: str
    server: Piece
    hooks: Piece
    approval: str
    """What the person must do before the client uses any of it."""
    skills: str = ".agents/skills"
    instructions: str = INSTRUCTIONS
    commands: str = ""


def _hooks(client: str, events: dict[str, str], **fields: object) -> dict[str, dict[str, Any]]:
    """Any exit status but 0 may block the agent, so neither a missing `cockpit` nor another of that name gets one out.

    Codex forgets a hook's approval when its definition changes: keep these the same from release to release.
    """
    command = "command -v cockpit >/dev/null || exit 0; cockpit hook {} --client {} || exit 0"
    return {event: {**fields, "command": command.format(verb, client)} for event, verb in events.items()}


_EVENTS = {"SessionStart": "session-start", "Stop": "stop"}

CLIENTS = (
    Client(
        "claude",
        "Claude Code",
        Server(".mcp.json", "mcpServers", _STDIO),
        Hooks(
            ".claude/settings.json",
            _hooks("claude", {**_EVENTS, "StopFailure": "stop-failure"}, type="command", timeout=_SECONDS),
            is_grouped=True,
        ),
        "approve the cockpit server when asked",
        skills=".claude/skills",
        instructions="CLAUDE.md",
        commands=".claude/commands",
    ),
    Client(
        "codex",
        "Codex",
        TomlServer(".codex/config.toml", _CODEX_SERVER),
        Hooks(".codex/hooks.json", _hooks("codex", _EVENTS, type="command", timeout=_SECONDS), is_grouped=True),
        "trust the project, then approve both hooks in /hooks",
    ),
    Client(
        "cursor",
        "Cursor",
        Server(
            ".cursor/mcp.json",
            "mcpServers",
            {**_STDIO, "args": ["mcp", "--repo", "${workspaceFolder}"]},
            takes_comments=True,
        ),
        Hooks(
            ".cursor/hooks.json",
            _hooks("cursor", {"sessionStart": "session-start", "stop": "stop"}, timeout=_SECONDS),
            version=1,
            takes_comments=True,
        ),
        "trust the workspace, and enable the cockpit server",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        Server(".gemini/settings.json", "mcpServers", _START, takes_comments=True),
        Hooks(
            ".gemini/settings.json",
            _hooks(
                "gemini",
                {"SessionStart": "session-start", "AfterAgent": "stop"},
                type="command",
                timeout=_SECONDS * 1000,
            ),
            is_grouped=True,
            takes_comments=True,
        ),
        "trust the folder",
        instructions="GEMINI.md",
    ),
    Client(
        "vscode",
        "VS Code",
        Server(".vscode/mcp.json", "servers", _STDIO, takes_comments=True, takes_trailing_commas=True),
        Hooks(
            ".github/hooks/cockpit.json",
            _hooks("vscode", _EVENTS, type="command", timeout=_SECONDS),
            takes_comments=True,
        ),
        "trust the cockpit server when asked",
    ),
)

_OTHER_NAMES = {"claudecode": "claude", "geminicli": "gemini", "copilot": "vscode"}


def choose_clients(listed: str | None) -> list[Client]:
    """From the value of `--agents`."""
    known = [client.name for client in CLIENTS]
    typed = ["".join(filter(str.isalnum, word.lower())) for word in ("all" if listed is None else listed).split(",")]
    names = {_OTHER_NAMES.get(word, word) for word in typed if word}
    if not names or (names not in ({"all"}, {"none"}) and not names <= {*known}):
        message = f"--agents takes {', '.join(known)}, all or none, not {listed!r}. Nothing was changed."
        raise CockpitError("usage", message, "cockpit init --agents claude,codex")
    return [client for client in CLIENTS if names & {client.name, "all"}]


def client_pieces(draft: Draft, client: Client, parts: Collection[str], hooks: bool = True) -> Iterator[Piece]:
    yield Instructions(INSTRUCTIONS, guide.instructions(parts))
    if draft.real(INSTRUCTIONS) not in map(draft.real, files := _instruction_files(draft, client)):
        yield import_block(files[0])
    yield client.server
    yield from [client.hooks] if hooks else []
    yield Page(f"{client.skills}/cockpit/SKILL.md", guide.skill(parts), frontmatter=guide.SKILL_FRONTMATTER)
    if client.commands and "sessions" in parts:
        yield Page(f"{client.commands}/next.md", guide.NEXT, frontmatter=guide.NEXT_FRONTMATTER)


def import_block(path: str) -> Piece:
    """Clients resolve it from where they found the file, even when that is a link to another folder."""
    return Import(path, f"\n@{INSTRUCTIONS}\n\n", "import")


def _instruction_files(draft: Draft, client: Client) -> list[str]:
    """Gemini CLI's settings may name others."""
    with suppress(Unsafe):
        named = jsonc.lookup(draft.peek(client.server.path), ["context", "fileName"])
        listed = named if isinstance(named, list) else [named]
        if files := [name for name in listed if isinstance(name, str) and re.fullmatch(r"[\w.-]+\.md", name)]:
            return files
    return [client.instructions]
