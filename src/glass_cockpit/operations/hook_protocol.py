"""What each client sends to a hook, and the shape in which it takes the answer."""

import json
import os
import select
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, NamedTuple

from glass_cockpit.base.actor import AGENT_VARIABLE, find_actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.root import find_checkout
from glass_cockpit.operations.definition import Reply
from glass_cockpit.project.view import Project

Client = Literal["claude", "codex", "gemini", "cursor", "vscode"]

_STDIN_SECONDS = 0.5
_DEADLINE_SECONDS = 10
# Codex takes about 2,500 tokens, and Claude Code 10,000 characters.
_CONTEXT_CHARACTERS = 9000


class Hook(NamedTuple):
    client: Client
    sent: dict[str, Any]
    project: Project

    def text(self, *keys: str) -> str:
        return _text(self.sent, *keys)

    def inject(self, context: str) -> Reply:
        context = context[:_CONTEXT_CHARACTERS]
        if self.client == "cursor":
            return answer({"additional_context": context})
        return answer({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})

    def block(self, reason: str) -> Reply:
        if self.client == "cursor":
            return answer({"followup_message": reason})
        verdict = {"decision": "block", "reason": reason}
        return answer(
            {"hookSpecificOutput": {"hookEventName": "Stop", **verdict}} if self.client == "vscode" else verdict
        )


def answer(data: dict[str, Any]) -> Reply:
    return Reply(data, [json.dumps(data)])


@contextmanager
def hook_call(project: Project, client: Client) -> Iterator[Hook]:
    """The process ends quietly if it is held up, as by another's lock on the index."""
    deadline = threading.Timer(_DEADLINE_SECONDS, os._exit, [0])
    deadline.daemon = True
    deadline.start()
    sent = _read_stdin()
    # Cursor runs Claude Code's hooks too.
    client = "cursor" if "cursor_version" in sent else client
    session = _text(sent, "session_id", "conversation_id", "sessionId")
    actor = find_actor(os.environ.get(AGENT_VARIABLE) or client, os.environ, session)
    hook = Hook(client, sent, Project(_checkout_meant(project, sent), actor))
    try:
        yield hook
    finally:
        hook.project.close()
        deadline.cancel()


def _checkout_meant(project: Project, sent: dict[str, Any]) -> Checkout:
    """The agent may have moved to another worktree, and Cursor starts hooks in a folder of its own."""
    roots = sent.get("workspace_roots")
    folder = _text(sent, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")
    was_chosen = "COCKPIT_REPO" in os.environ or project.checkout.root != find_checkout().root
    if not was_chosen and os.path.isdir(folder) and os.path.isdir((there := find_checkout(folder)).folder):
        return there
    return project.checkout


def _text(sent: dict[str, Any], *keys: str) -> str:
    return next((str(sent[key]) for key in keys if isinstance(sent.get(key), str | int)), "")


def _read_stdin() -> dict[str, Any]:
    """Does not wait for an end that may never come."""
    content = b""
    with suppress(OSError):
        while not os.isatty(0) and select.select([0], [], [], _STDIN_SECONDS)[0] and (more := os.read(0, 1 << 20)):
            content += more
    with suppress(ValueError, RecursionError):
        if isinstance(sent := json.loads(content), dict):
            return sent
    return {}
