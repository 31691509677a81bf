"""Who is acting: the person, an agent, or Cockpit itself."""

from collections.abc import Mapping
from typing import NamedTuple

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.text import storable

PERSON = "person"
COCKPIT = "cockpit"
RUN_VARIABLE = "COCKPIT_RUN"

# CLAUDECODE is not here: editor extensions set it in the person's own terminal.
_MARKERS = {
    "CLAUDE_CODE_CHILD_SESSION": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SESSION_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "COPILOT_AGENT": "vscode",
}


class Actor(NamedTuple):
    name: str
    inside_run: str = ""

    def require_person(self, action: str, command: str) -> None:
        if self.name != PERSON or self.inside_run:
            caller = f"inside run {self.inside_run}" if self.inside_run else f"from the agent {self.name}"
            message = f"Only a person may {action}, and this came {caller}. Nothing was changed."
            raise Refused("person-only", message, f"Ask the person to run: {command}")


def find_actor(named: str | None, environment: Mapping[str, str]) -> Actor:
    marked = next((client for marker, client in _MARKERS.items() if environment.get(marker)), None)
    given = named or environment.get("COCKPIT_AGENT") or marked or environment.get("AI_AGENT") or ""
    name = storable(given).strip().lower()[:100]
    if name in (PERSON, COCKPIT):
        raise CockpitError("name-reserved", f"An agent cannot be called {name!r}.", "Give --agent another name.")
    return Actor(name or PERSON, environment.get(RUN_VARIABLE, ""))
