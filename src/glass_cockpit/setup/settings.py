"""Naming a project's parts in `.cockpit/config.toml`."""

import json
from collections.abc import Sequence

_TEMPLATE = """\
# Cockpit's settings. Commit this folder: events/ is the log, and local/ ignores itself.
parts = {parts}

# Paths that never count as a run's dependency or output, such as "wandb/" or "*.log".
ignore = []

# A rule of `cockpit explain` can be set to "off", "warn" or "fail".
[rules]
"""


def with_parts(settings: str | None, parts: Sequence[str]) -> str:
    """The settings, with these parts added to those that they name."""
    if settings is None:
        return _TEMPLATE.format(parts=json.dumps(list(parts)))
    import tomlkit

    document = tomlkit.parse(settings)
    if "parts" not in document:
        return f"parts = {json.dumps(list(parts))}\n{settings}"
    named = document.setdefault("parts", [])
    named.extend(part for part in parts if part not in named)
    return tomlkit.dumps(document)
