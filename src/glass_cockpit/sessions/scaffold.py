"""The files that `init` starts a project's sessions with."""

import json
import os
import time

from glass_cockpit.base.checkout import STATE_FILES
from glass_cockpit.base.files import read_bytes

_STARTER = os.path.join(os.path.dirname(__file__), "starter")
_PAGES = ("README.md", "now.md", "roadmap.md", "architecture.md", "carte.md")
_TEMPLATES = ("session-prompt.md", "session-log.md", "audit-brief.md")
_FIRST_PHASE = "phase-1-first-slice"


def scaffold(root: str) -> dict[str, bytes]:
    """What is not there yet, by path from the root. A project that has a state keeps its folder and its queue."""
    existing = next((file for file in STATE_FILES if os.path.lexists(f"{root}/{file}")), None)
    home = os.path.dirname(existing or STATE_FILES[0])
    names = [*_PAGES, *(f"templates/{name}" for name in _TEMPLATES)]
    files = {f"{home}/{name}": read_bytes(f"{_STARTER}/{name}") for name in names}
    readme = files[f"{home}/README.md"].replace(b"<sessions-dir>", b"docs/plan/sessions")
    files[f"{home}/README.md"] = readme.replace(b"<logs-dir>", b"session-logs")
    if not existing:
        today, prompt = time.strftime("%Y-%m-%d"), f"docs/plan/sessions/{_FIRST_PHASE.upper()}.md"
        template = files[f"{home}/templates/session-prompt.md"].decode()
        files[prompt] = template.replace("YYYY-MM-DD", today).replace("<phase-id>", _FIRST_PHASE).encode()
        state = {"updated_at": today, "current_phase": None, "next_phase": _FIRST_PHASE, "next_prompt": prompt}
        pointers = {"last_session_id": "pending", "last_commit": "pending"}
        phases = {"phases_shipped": [], "phases_queued": [_FIRST_PHASE], "phases_backlog": []}
        files[STATE_FILES[0]] = (json.dumps({**state, **pointers, **phases}, indent=2) + "\n").encode()
    return {path: content for path, content in files.items() if not os.path.lexists(f"{root}/{path}")}
