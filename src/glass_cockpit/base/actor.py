"""Who is acting: the person, an agent, or Cockpit itself."""

from collections.abc import Mapping
from typing import NamedTuple

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.text import printable

PERSON = "person"
COCKPIT = "cockpit"
RUN_VARIABLE = "COCKPIT_RUN"
AGENT_VARIABLE = "COCKPIT_AGENT"
SESSION_VARIABLE = "COCKPIT_SESSION"

# CLAUDECODE is not here: editor extensions set it in the person's own terminal.
_MARKERS = {
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SESSION_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "COPILOT_AGENT": "vscode",
}
# How each client's name starts, over MCP and in AI_AGENT.
_SPELLINGS = {
    "claude": ("claude-code", "claude code", "claude_code"),
    "codex": ("codex-mcp-client", "codex-cli", "codex_cli"),
    "gemini": ("gemini-cli", "gemini cli"),
    "cursor": ("cursor-vscode", "cursor-agent", "cursor-cli"),
    "vscode": ("visual studio code", "github_copilot_vscode"),
}
_SESSION_VARIABLES = {"claude": ("CLAUDE_CODE_SESSION_ID",), "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID")}


class Actor(NamedTuple):
    name: str
    inside_run: str = ""
    session: str = ""

    @property
    def is_person(self) -> bool:
        return self.name == PERSON and not self.inside_run

    def require_person(self, action: str, command: str) -> None:
        if not self.is_person:
            caller = f"inside run {self.inside_run}" if self.inside_run else f"from the agent {self.name}"
            message = f"Only a person may {action}, and this came {caller}. Nothing was changed."
            raise Refused("person-only", message, f"Ask the person to run: {command}")

    def as_variables(self) -> dict[str, str]:
        """What makes a child process act as this agent."""
        return {AGENT_VARIABLE: self.name, SESSION_VARIABLE: self.session}


def find_actor(named: str | None, environment: Mapping[str, str], session: str = "") -> Actor:
    """Whoever runs a command in a shell."""
    marked = next((client for marker, client in _MARKERS.items() if environment.get(marker)), None)
    given = (named, environment.get(AGENT_VARIABLE), marked, environment.get("AI_AGENT"))
    name = next(filter(None, map(_one_name, given)), "")
    if name in (PERSON, COCKPIT):
        raise CockpitError("name-reserved", f"An agent cannot be called {name!r}.", "Give --agent another name.")
    return _actor(name or PERSON, environment, session)


def client_actor(client: str | None, environment: Mapping[str, str]) -> Actor:
    """An MCP client. It is an agent whatever it calls itself."""
    name = _one_name(client) or _one_name(environment.get(AGENT_VARIABLE)) or "agent"
    return _actor(f"mcp-{name}" if name in (PERSON, COCKPIT) else name, environment, "")


def _one_name(given: str | None) -> str:
    name = printable(" ".join((given or "").split())).lower()[:100]
    return next((client for client, starts in _SPELLINGS.items() if name.startswith(starts)), name)


def _actor(name: str, environment: Mapping[str, str], session: str) -> Actor:
    variables = (SESSION_VARIABLE, *_SESSION_VARIABLES.get(name, ()))
    session = session or next(filter(None, map(environment.get, variables)), "")
    return Actor(name, environment.get(RUN_VARIABLE, ""), printable(session)[:100])
