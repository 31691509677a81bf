"""A project's name and version, as its own manifest gives them."""

import os
from contextlib import suppress
from typing import Any
lazy import json
lazy import tomllib

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.limits import CONFIG_BYTES

# Each manifest, and the tables in which it may name the project.
_MANIFESTS = {
    "package.json": [""],
    "pyproject.toml": ["project", "tool.poetry"],
    "Cargo.toml": ["package", "workspace.package"],
    "Project.toml": [""],
    "composer.json": [""],
    "deno.json": [""],
    "go.mod": [""],
}


def name_and_version(root: str) -> tuple[str, str | None]:
    """Without a manifest that parses, the folder's name."""
    for file, tables in _MANIFESTS.items():
        for table in tables if os.path.isfile(f"{root}/{file}") else ():
            with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
                found = _parsed(file, read_bytes(f"{root}/{file}", CONFIG_BYTES).decode("utf-8-sig"))
                for key in filter(None, table.split(".")):
                    found = found[key]
                if isinstance(found["name"], str):
                    return found["name"], version if isinstance(version := found.get("version"), str) else None
    return os.path.basename(root), None


def _parsed(file: str, text: str) -> Any:
    if file.endswith(".json"):
        return json.loads(text)
    if file.endswith(".toml"):
        return tomllib.loads(text)
    return {"name": f"\n{text}".partition("\nmodule ")[2].split()[0]}
