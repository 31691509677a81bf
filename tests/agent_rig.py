"""Acting as an agent: in a shell, through a hook, and over MCP with the SDK's client."""

import json
import re
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters
from mcp.types import Implementation
from rig import COCKPIT

CLAUDE = {"CLAUDE_CODE_CHILD_SESSION": "1", "CLAUDE_CODE_SESSION_ID": "first"}
CODEX = {"CODEX_THREAD_ID": "thread"}


def hook(repo, name, client="claude", env=None, **sent):
    sent = {"session_id": "first", "cwd": str(repo.root), **sent}
    return json.loads(repo.cockpit(f"hook {name} --client {client}", input=json.dumps(sent), env=env).stdout)


def install_pre_commit(repo):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexec cockpit hook pre-commit\n")
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)


def unreported(repo):
    """The message of `check`'s finding, if it has one."""
    findings = repo.json("check", expect=None)["findings"]
    return "".join(f["message"] for f in findings if f["rule"] == "unreported-change" and f["status"] == "warn")


def decisions(repo, status=None):
    return [found for found in repo.json("decisions")["decisions"] if status in (None, found["status"])]


def first_id(letter, text):
    return re.search(rf"\b{letter}-[0-9a-z]{{8}}\b", text)[0]


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    async def refused(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error and "→ fix " in result.content[0].text, result.content[0].text
        return result.content[0].text


@asynccontextmanager
async def connect(repo, name="claude-code", mode="auto", cwd=None):
    server = StdioServerParameters(command=COCKPIT, args=["mcp"], env=repo.env, cwd=cwd or repo.root)
    async with Client(server, mode=mode, client_info=Implementation(name=name, version="1")) as client:
        yield Agent(client)
