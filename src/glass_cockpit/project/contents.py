"""What a page may show of a file: a diff between two versions, or an image. Never a git-ignored or outside file."""

import base64
import difflib
import os
from typing import NamedTuple

from glass_cockpit.base.checkout import as_path
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.limits import MB
from glass_cockpit.evidence.chain import Version
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.project.view import Project

_DIFFED_BYTES = 2 * MB
_IMAGE_BYTES = 8 * MB
_MOST_DIFF_LINES = 400
_MOST_LINE_CHARACTERS = 1000
_IMAGE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}


class Diff(NamedTuple):
    lines: list[str] = []  # noqa: RUF012
    note: str = ""
    """Why there are no lines, or how many were left out."""
    versions: tuple[bytes, bytes] | None = None


class Image(NamedTuple):
    path: str
    address: str = ""
    note: str = ""


def why_withheld(project: Project, name: str) -> str:
    """Empty if a file's contents may be shown. A link counts as what it leads to."""
    checkout = project.checkout
    real = os.path.realpath(checkout.path(name))
    if not (checkout.contains(real) and checkout.contains(checkout.path(name))):
        return f"{name} is outside the project, so its contents are not shown."
    inside = os.path.relpath(real, checkout.root)
    own = os.path.join(os.path.dirname(inside), os.path.basename(as_path(name)))
    is_local = "/.git/" in f"/{inside}/" or "/.cockpit/local/" in f"/{inside}"
    if is_local or (checkout.git and checkout.git.ignored({inside, own})):
        return f"git ignores {name}, so its contents are not shown."
    return ""


def on_disk(project: Project, name: str) -> bytes | None:
    """Empty for a file that is gone, and None for a folder."""
    path = project.checkout.path(name)
    return read_bytes(path, _IMAGE_BYTES + 1) if os.path.isfile(path) else None if os.path.exists(path) else b""


def diff_from(project: Project, old: Version, new_digest: str | None = None) -> Diff:
    """To the version with that digest, which is empty if the file was deleted. By default, to the disk."""
    if withheld := why_withheld(project, old.path):
        return Diff(note=withheld)
    snapshots, commit = Snapshots(project.checkout), old.run.commit
    before = snapshots.version(old.path, old.digest, commit)
    if new_digest is None:
        after = on_disk(project, old.path)
    else:
        after = snapshots.version(old.path, new_digest, commit) if new_digest else b""
    if before is None or after is None:
        missing = f"the version that {old.run.run} used" if before is None else "the changed version"
        return Diff(note=f"There is no diff: neither git nor this machine's snapshots hold {missing}.")
    if max(len(before), len(after)) > _DIFFED_BYTES or b"\0" in before + after:
        return Diff(note="There is no diff: the file is large, or is not text.")
    sides = [project.redact(content.decode("utf-8-sig", "replace")).splitlines() for content in (before, after)]
    lines = [line[:_MOST_LINE_CHARACTERS] for line in difflib.unified_diff(sides[0], sides[1], lineterm="")][2:]
    if not lines:
        return Diff(note="" if before == after else "Only line ends, or text that is masked, differ.")
    more = len(lines) - _MOST_DIFF_LINES
    return Diff(lines[:_MOST_DIFF_LINES], f"And {more:,} more lines." if more > 0 else "", (before, after))


def is_image(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in _IMAGE_TYPES


def image_of(project: Project, version: Version) -> Image:
    """As its run wrote it, in a `data:` address. A browser runs nothing in an SVG that it shows as an image."""
    name = version.path
    if withheld := why_withheld(project, name):
        return Image(name, note=withheld)
    content = Snapshots(project.checkout).version(name, version.digest, version.run.commit)
    if content is None or len(content) > _IMAGE_BYTES:
        return Image(name, note=f"{name} is over 8 MB, or is no longer kept as {version.run.run} wrote it.")
    kind = _IMAGE_TYPES[os.path.splitext(name)[1].lower()]
    return Image(name, f"data:image/{kind};base64,{base64.b64encode(content).decode()}")
