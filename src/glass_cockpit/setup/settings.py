"""A project's own files: the settings that name its parts, and the first session files."""

import json
from collections.abc import Sequence

lazy import tomlkit

from glass_cockpit.base.config import CONFIG_FILE
from glass_cockpit.base.errors import Refused
from glass_cockpit.sessions.scaffold import scaffold
from glass_cockpit.setup.draft import Draft, Unsafe

_TEMPLATE = """\
# Cockpit's settings. Commit this folder: events/ is the log, and local/ ignores itself.
parts = []

# Paths that never count as a run's dependency or output, such as "wandb/" or "*.log".
ignore = []

# A rule of `cockpit explain` can be set to "off", "warn" or "fail".
[rules]
"""


def start_project(draft: Draft, parts: Sequence[str], with_sessions: bool, anew: bool) -> None:
    path = CONFIG_FILE
    try:
        draft.put(path, _with_parts(draft.text(path), parts))
        for path, content in scaffold(draft.checkout.root, anew).items() if with_sessions else ():
            draft.put(path, content.decode())
    except Unsafe as reason:
        fix = "Move what is in the way" + ("." if path == CONFIG_FILE else ", or run: cockpit init --only evidence")
        raise Refused("path-in-the-way", f"{path} {reason}. Nothing was changed.", fix) from None


def _with_parts(settings: str | None, parts: Sequence[str]) -> str:
    if settings is None:
        return _TEMPLATE.replace("parts = []", f"parts = {json.dumps(list(parts))}")

    document = tomlkit.parse(settings)
    if "parts" not in document:
        return f"parts = {json.dumps(list(parts))}\n{settings}"
    named = document.setdefault("parts", [])
    if not (missing := [part for part in parts if part not in named]):
        return settings
    named.extend(missing)
    return tomlkit.dumps(document)
