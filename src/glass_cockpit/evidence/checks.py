"""For each kind of dependency, whether the disk still shows what the run saw."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any
lazy from fnmatch import fnmatchcase

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.hashing import NotHashedYet, short_digest
from glass_cockpit.base.text import some
from glass_cockpit.evidence import needs
from glass_cockpit.evidence.change import Change
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.history import History
from glass_cockpit.evidence.snapshots import Snapshots
from glass_cockpit.recorder.places import is_clutter, is_ignored
lazy from glass_cockpit.evidence.documents import NoSuchField, as_text, value_at
lazy from glass_cockpit.evidence.visibility import MOST_LISTED
lazy from glass_cockpit.log.redaction import MASK
lazy from glass_cockpit.recorder.packages import metadata_folders
lazy from glass_cockpit.source.notebook import notebook_fingerprint

_COCKPITS_OWN = ("cockpit", "casp", "session-logs")


def check_need(need: needs.Need, disk: Disk, history: History) -> list[Change]:
    """Edited source and upstream runs are judged by the caller, who has the run's other dependencies."""
    try:
        return list(_CHECKS[type(need)](need, disk, history))
    except NotHashedYet:
        return [unhashed(need.path)]
    except OSError as error:
        return [Change(need.path, f"cannot be read: {error.strerror}", kind="unknown")]


def unhashed(path: str) -> Change:
    return Change(path, "is not hashed yet; `cockpit check` does that", kind="unhashed")


def _gone(need: needs.Need) -> Change:
    if need.private and MASK in need.path:
        return Change(need.path, "has a secret in its name, so it cannot be checked; rename it", kind="unknown")
    if need.private:
        return Change(need.path, "is not on this machine", kind="unknown")
    return Change(need.path, "was deleted")


def _source(need: needs.Code, disk: Disk, _: History) -> Iterator[Change]:
    if not disk.digest(need.path):
        yield _gone(need)


def _file(need: needs.File, disk: Disk, _: History) -> Iterator[Change]:
    if not (found := disk.file(need.path)):
        yield _gone(need)
        return
    try:
        if (digest := disk.digest(need.path)) != need.digest:
            yield Change(need.path, "changed", digest or "")
    except NotHashedYet:
        yield from [Change(need.path, "changed")] if found.st_size != need.size else []
        yield unhashed(need.path)


def _notebook(need: needs.Notebook, disk: Disk, _: History) -> Iterator[Change]:
    if not (digest := disk.digest(need.path)):
        yield _gone(need)
    elif digest != need.digest and (cells := notebook_fingerprint(disk.content(need.path))) != need.cells:
        yield Change(need.path, "its code cells changed", cells)


def _field(need: needs.Field, disk: Disk, _: History) -> Iterator[Change]:
    if not disk.file(need.path):
        yield _gone(need)
        return
    try:
        now = short_digest(as_text(value_at(disk.document(need.path), need.keys)))
    except NoSuchField:
        now = ""
    if now != need.digest:
        yield Change(need.path, f"the field {'.'.join(need.keys)} changed", now)


def _rewritten(need: needs.Rewritten, disk: Disk, history: History) -> Iterator[Change]:
    if (digest := disk.digest(need.path)) and not next(history.writers_of(need.path, digest), None):
        yield Change(need.path, "was changed outside any run", digest)


def _found(need: needs.Found, disk: Disk, _: History) -> Iterator[Change]:
    if not disk.exists(need.path):
        yield _gone(need)
    elif need.size is not None and (size := getattr(disk.file(need.path), "st_size", None)) != need.size:
        yield Change(need.path, "its size changed", str(size))


def _absent(need: needs.Absent, disk: Disk, _: History) -> Iterator[Change]:
    if disk.exists(need.path):
        yield Change(need.path, "appeared", disk.digest(need.path) or "")


def _link(need: needs.Link, disk: Disk, _: History) -> Iterator[Change]:
    # Asking for the file puts what it leads to on the trail.
    if not (disk.file(need.path) or disk.exists(need.path)):
        yield _gone(need)
    elif (target := link_target(disk.checkout.path(need.path), disk.checkout)) != need.target:
        yield Change(need.path, "points elsewhere", target)


def link_target(path: str, checkout: Checkout) -> str:
    return checkout.name(os.path.realpath(path))


def _unsettled(need: needs.Unsettled, *_: object) -> Iterator[Change]:
    yield Change(need.path, "changed while the run was going", dated=False)


def _imports(need: needs.Imports, disk: Disk, _: History) -> Iterator[Change]:
    modules = disk.modules(need.path)
    # A module that went is reported as a deleted file.
    for name in sorted(modules.keys() & {*need.missing, *need.found}):
        if modules[name] != need.found.get(name):
            path = os.path.normpath(f"{need.path}/{modules[name]}")
            yield Change(path, f"appeared where `import {name}` looks")


def _packages(need: needs.Packages, disk: Disk, _: History) -> Iterator[Change]:
    if (entries := disk.entries(need.path)) is None:
        return
    installed = installed_versions(need.path, need.versions, disk)
    for name, version in need.versions.items():
        if (now := installed.get(name)) != version:
            yield Change("", f"the package {name} " + (f"went from {version} to {now}" if now else "was removed"))
    for name in sorted({entry.partition(".")[0] for entry in entries if "-info" not in entry} & {*need.missing}):
        yield Change("", f"the module {name}, which the run tried to import, was installed")


def installed_versions(site: str, packages: Collection[str], disk: Disk) -> dict[str, str]:
    versions: dict[str, str] = {}
    for entry, name, spelled in metadata_folders(disk.entries(site) or ()):
        # An uninstall can leave the folder behind, empty.
        if name in packages and disk.entries(folder := f"{site}/{entry}") != []:
            version = _stated_version(folder, disk) or spelled or "unnumbered"
            versions[name] = f"{versions[name]} and {version}" if name in versions else version
    return versions


def _stated_version(folder: str, disk: Disk) -> str:
    for name in (f"{folder}/METADATA", f"{folder}/PKG-INFO"):
        if disk.file(name) and (found := re.search(rb"(?m)^Version: *([!-~]+)", disk.content(name))):
            return found[1].decode()
    return ""


def counted_entries(listing: needs.Listing, entries: Iterable[str]) -> list[str]:
    left_out = {*listing.own, *(_COCKPITS_OWN if listing.path == "." else ())}
    return sorted(
        entry
        for entry in entries
        if not (entry in left_out or is_clutter(entry) or is_ignored(entry, listing.skipped))
        and (not listing.patterns or any(fnmatchcase(entry, pattern) for pattern in listing.patterns))
    )


def _listing(need: needs.Listing, disk: Disk, _: History) -> Iterator[Change]:
    if (entries := disk.entries(need.path)) is None:
        if need.entries != []:
            yield _gone(need)
        return
    now = counted_entries(need, entries)
    if (digest := short_digest("/".join(now))) == need.digest:
        return
    before = None if need.entries is None else dict.fromkeys(need.entries, "")
    yield _differs(need, before, dict.fromkeys(now, ""), digest)


def _differs(
    need: needs.Listing | needs.Folder, before: Mapping[str, str] | None, now: Mapping[str, str], digest: str
) -> Change:
    absent = {name for name in need.private_entries if name not in now}
    if before is None:
        only_absent = bool(absent) and len(absent) == len(need.private_entries)
    else:
        is_sample = len(before) > MOST_LISTED
        only_absent = bool(absent) and now.items() <= before.items() and (is_sample or before.keys() - now <= absent)
    if only_absent:
        return Change(need.path, f"{some(sorted(absent))} is not on this machine", kind="unknown")
    return Change(
        need.path, "a file in it changed, came or went" if before is None else _difference(before, now), digest
    )


def members_digest(members: Mapping[str, str]) -> str:
    return short_digest("\0".join([*members, *members.values()]))


def _folder(need: needs.Folder, disk: Disk, history: History) -> Iterator[Change]:
    if (members := disk.members(need)) is None:
        yield from [_gone(need)] if need.count else []
        return
    members = _without(members, {*need.own})
    if members_digest(members) == need.digest:
        return
    before = need.members
    if need.skips_outputs:
        outputs, prefix = history.outputs(), "" if need.path == "." else f"{need.path}/"
        written = {name for name in [*members, *(before or ())] if os.path.normpath(prefix + name) in outputs}
        members, before = _without(members, written), before and _without(before, written)
    if (digest := members_digest(members)) == need.digest or members == before:
        return
    before = Snapshots(disk.checkout).members(need.digest) if before is None else before
    yield _differs(need, before, members, digest)


def _without(members: dict[str, str], names: Collection[str]) -> dict[str, str]:
    return {name: digest for name, digest in members.items() if name not in names} if names else members


def _difference(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    groups = {
        "changed": [name for name in now if before.get(name, now[name]) != now[name]],
        "appeared": [name for name in now if name not in before],
        "went": [name for name in before if name not in now],
    }
    return "; ".join(f"{some(names)} {verb}" for verb, names in groups.items() if names)


_CHECKS: dict[type, Callable[[Any, Disk, History], Iterable[Change]]] = {
    needs.Code: _source,
    needs.File: _file,
    needs.Notebook: _notebook,
    needs.Field: _field,
    needs.Rewritten: _rewritten,
    needs.Found: _found,
    needs.Absent: _absent,
    needs.Link: _link,
    needs.Unsettled: _unsettled,
    needs.Imports: _imports,
    needs.Packages: _packages,
    needs.Listing: _listing,
    needs.Folder: _folder,
}
