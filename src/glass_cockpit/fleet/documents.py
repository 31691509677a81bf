"""The Markdown files beside a record."""

import os

from glass_cockpit.base.files import is_under, read_bytes
from glass_cockpit.base.limits import MARKDOWN_BYTES
from glass_cockpit.fleet.folder import Entry, Fleet
lazy from glass_cockpit.fleet.ideas import read_ideas

NAMES = ("SPEC.md", "STATUS.md", "IDEAS.md", "HANDOFF.md")


def read_document(folder: str, name: str) -> str:
    """Empty if there is none. A link could show any file of this machine, so one that leads out is not followed."""
    if not os.path.isfile(path := f"{folder}/{name}"):
        return ""
    if not is_under(os.path.realpath(path), os.path.realpath(folder)):
        return f"({name} is a link to a file outside its folder, so it is not shown.)"
    try:
        content = read_bytes(path, MARKDOWN_BYTES + 1)
    except OSError as error:
        return f"({name} cannot be read: {error.strerror}.)"
    if len(content) > MARKDOWN_BYTES:
        return f"({name} is larger than 4 MB, so it is not shown.)"
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").strip()


def project_documents(fleet: Fleet, entry: Entry) -> dict[str, str]:
    """With the note that it graduated from. The checkout's spec stands in where the fleet folder has none."""
    found = {name: read_document(entry.folder, name) for name in NAMES}
    if not found["SPEC.md"] and (checkout := fleet.checkout_of(entry)):
        found["SPEC.md"] = read_document(checkout, "SPEC.md")
    if entry.planning_task:
        ideas = [idea for idea in read_ideas(fleet) if idea.id.lower() == entry.planning_task.lower()]
        found |= {f"{idea.id}/NOTES.md": read_document(idea.folder, "NOTES.md") for idea in ideas}
    return {name: text for name, text in found.items() if text}
