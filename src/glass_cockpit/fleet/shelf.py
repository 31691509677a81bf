"""The handoff of a project with no checkout here: a log in its fleet folder, beside what other tools wrote there."""

import os
import re
from functools import partial

lazy import yaml

from glass_cockpit.base.checkout import FOLDER, Checkout
from glass_cockpit.base.files import is_under, write_atomically
from glass_cockpit.fleet.documents import read_document
from glass_cockpit.fleet.editing import as_yaml
from glass_cockpit.fleet.handoffs import Note, read_note
from glass_cockpit.fleet.yaml_files import Unreadable, read_fields, refusal_for
from glass_cockpit.handoff.views import SNAPSHOT_HEAD, read_if_there

_INHERITED = f"{FOLDER}/inherited.yml"
_BEGIN, _END = "<!-- cockpit:begin -->", "<!-- cockpit:end -->"
_BLOCK = f"(?s){_BEGIN}.*?{_END}"


class Shelf(Checkout):
    """If the fleet folder is kept in git, that is not the project's repository."""

    def __init__(self, root: str, files: str) -> None:
        """`files` is the project's folder on this machine, if it has one. A run that reads those can verify."""
        super().__init__(os.path.realpath(root))
        self.top = self.git = None
        self._files = files and os.path.realpath(files)

    def contains(self, path: str) -> bool:
        return super().contains(path) or bool(self._files and is_under(path, self._files))

    @property
    def is_project(self) -> bool:
        return True


def _is_foreign(folder: str) -> bool:
    """Whether another tool wrote `HANDOFF.yml` last."""
    content = read_if_there(f"{folder}/HANDOFF.yml").strip()
    return bool(content) and SNAPSHOT_HEAD.encode() not in content[:100]


def foreign_note(folder: str) -> Note | None:
    path = f"{folder}/{'HANDOFF.yml' if _is_foreign(folder) else _INHERITED}"
    try:
        return read_note(read_fields(path))
    except Unreadable as fault:
        raise refusal_for(fault.finding(path)) from None


def foreign_text(folder: str) -> str:
    return re.sub(_BLOCK, "", read_document(folder, "HANDOFF.md")).strip()


def publish(folder: str) -> None:
    """Puts the log's two views where the fleet and other tools look. What those wrote there is kept."""
    history, snapshot = (read_if_there(f"{folder}/{FOLDER}/HANDOFF.{kind}") for kind in ("md", "yml"))
    if not snapshot:
        return
    write = partial(write_atomically, scratch=f"{folder}/{FOLDER}/local")
    text = read_if_there(f"{folder}/HANDOFF.md").decode(errors="surrogateescape")
    if _is_foreign(folder):
        write(f"{folder}/{_INHERITED}", replaced := read_if_there(f"{folder}/HANDOFF.yml"))
        quoted = "".join(f"    {line}\n" for line in replaced.decode("utf-8-sig", errors="replace").splitlines())
        text += f"\n\n## HANDOFF.yml, as another tool left it\n\n{quoted}"
    block = f"{_BEGIN}\n{history.decode()}{_END}"
    mark, text = "\ufeff" * text.startswith("\ufeff"), text.removeprefix("\ufeff")
    text = re.sub(_BLOCK, lambda _: block, text, count=1) if re.search(_BLOCK, text) else f"{block}\n\n{text}"
    write(os.path.realpath(f"{folder}/HANDOFF.md"), (mark + text).encode(errors="surrogateescape"))
    write(os.path.realpath(f"{folder}/HANDOFF.yml"), _with_inherited_checkpoint(folder, snapshot))


def _with_inherited_checkpoint(folder: str, snapshot: bytes) -> bytes:
    """A start keeps the last checkpoint in view, whoever made it."""
    data, note = yaml.safe_load(snapshot), foreign_note(folder)
    if not note or "next_step" in data["latest"]:
        return snapshot
    said = {"work": note.work, "current_state": note.state, "verification": note.verification, "next_step": note.next}
    data |= {"latest": {"kind": note.kind, **said}, "trail": list(note.trail)}
    return snapshot.partition(b"\n")[0] + b"\n" + as_yaml(data).encode()
