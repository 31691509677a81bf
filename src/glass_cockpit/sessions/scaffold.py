"""The files that `init` starts a project's sessions with."""

import json
import os

from glass_cockpit.base.checkout import STATE_FILES, Checkout
from glass_cockpit.sessions.names import PENDING
from glass_cockpit.sessions.record import Record, find_record
from glass_cockpit.sessions.state import State, today
from glass_cockpit.sessions.templates import AUDIT, LOG, PROMPT, filled, packaged, prompt_slots, template
from glass_cockpit.sessions.tree import DiskTree

_STARTERS = ("README.md", "now.md", "roadmap.md", "architecture.md", "carte.md", PROMPT, LOG, AUDIT)
_FIRST_PHASE = "phase-1-first-slice"


def scaffold(root: str, anew: bool = False) -> dict[str, bytes]:
    """What is not there yet, by path from the root. A project that has a state keeps its folder and its queue.

    `anew` gives the state and the pages beside it as if there were none.
    """
    tree = DiskTree(Checkout(root))
    files: dict[str, bytes] = {}
    if not (record := find_record(tree)) or anew:
        begun = [path for path in STATE_FILES if tree.find(f"{os.path.dirname(path)}/now.md")]
        record = Record(tree, record.state_path if record else (begun or STATE_FILES)[0])
        record.state = State(b"{}")
        files = _first_state(record)
    folders = {"<sessions-dir>": record.state.sessions_dir, "<logs-dir>": record.state.logs_dir}
    files = {f"{record.home}/{name}": filled(packaged(name), folders) for name in _STARTERS} | files
    return {path: content for path, content in files.items() if anew or not os.path.lexists(f"{root}/{path}")}


def _first_state(record: Record) -> dict[str, bytes]:
    """A project that already has prompts gets no first one, and starts parked."""
    path = None if record.prompts else f"{record.state.sessions_dir}/{_FIRST_PHASE.upper()}.md"
    state = {
        "updated_at": today(),
        "current_phase": None,
        "next_phase": path and _FIRST_PHASE,
        "next_prompt": path,
        "last_session_id": PENDING,
        "last_commit": PENDING,
        "phases_shipped": [],
        "phases_queued": [_FIRST_PHASE] if path else [],
        "phases_backlog": [],
    }
    files = {path: filled(template(record, PROMPT), prompt_slots(_FIRST_PHASE))} if path else {}
    return files | {record.state_path: (json.dumps(state, indent=2) + "\n").encode()}
