"""The state's list of migrations, against the folder that holds them."""

import os
from typing import NamedTuple

from glass_cockpit.sessions.names import clean_path, composed
from glass_cockpit.sessions.record import Record
from glass_cockpit.sessions.tree import Tree

_ANY_NAME = (".sql", ".py", ".rb")
# Drizzle keeps a schema.ts beside its migrations, so these count only with a number in front.
_NUMBERED = (".js", ".cjs", ".mjs", ".ts", ".php", ".exs", ".go")
_IN_A_FOLDER = ("migration.sql", "up.sql")


class Migrations(NamedTuple):
    folder: str | None
    is_gone: bool
    kept: list[str]
    """Listed and there, as the list spells them."""
    lost: list[str]
    unlisted: list[str]


def compare_migrations(record: Record) -> Migrations:
    listed: list[str] = record.state.values.get("migrations_applied", [])
    written = record.state.values.get("migrations_dir")
    folder = clean_path(written or "drizzle")
    if folder.startswith("/") or record.tree.leads_outside(folder) or not record.tree.exists(folder):
        return Migrations(folder if written else None, True, [], listed, [])
    present = _names_in(record.tree, folder)
    # Rails and Alembic know a migration by the version in front of its name.
    known = {name.partition("_")[0]: name for name in present} | {name: name for name in present}
    meant = {entry: known.get(entry) or known.get(_name(entry)) for entry in listed}
    kept, lost = [entry for entry in listed if meant[entry]], [entry for entry in listed if not meant[entry]]
    return Migrations(folder, False, kept, lost, sorted(present - {*meant.values()}))


def _names_in(tree: Tree, folder: str) -> set[str]:
    listing = tree.listing(folder)
    if "env.py" in listing and "versions" in listing:
        return _names_in(tree, f"{folder}/versions")
    names = {_name(name) for name, is_file in listing.items() if _is_migration(tree, folder, name, is_file)}
    pairs = {name[:-5] for name in names if name.endswith("_down") and f"{name[:-5]}_up" in names}
    return names - {f"{pair}_{way}" for pair in pairs for way in ("up", "down")} | pairs


def _is_migration(tree: Tree, folder: str, name: str, is_file: bool) -> bool:
    if name.startswith((".", "_")):
        return False
    if is_file:
        return name.lower().endswith(_ANY_NAME + _NUMBERED if name[0].isdigit() else _ANY_NAME)
    return any(inner in tree.listing(f"{folder}/{name}") for inner in _IN_A_FOLDER)


def _name(written: str) -> str:
    folder, name = os.path.split(composed(clean_path(written)))
    if name in _IN_A_FOLDER and folder:
        return os.path.basename(folder)
    if name.lower().endswith(_ANY_NAME + _NUMBERED):
        name = name.rpartition(".")[0]
    return name.removesuffix(".up").removesuffix(".down")
