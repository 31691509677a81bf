"""What a run's imports depend on besides the source itself: where Python looked, and which packages it found."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress

from glass_cockpit.evidence.checks import installed_versions, members_digest
from glass_cockpit.evidence.disk import Disk
from glass_cockpit.evidence.needs import AnyNeed, File, Folder, Imports, Packages
from glass_cockpit.recorder.observation import Observation
lazy from glass_cockpit.recorder.packages import owners

_SITE_FOLDERS = ("site-packages", "dist-packages")


def import_needs(seen: Observation, disk: Disk, own: Collection[str]) -> Iterator[AnyNeed]:
    """A module that appears earlier on `sys.path` would be loaded in place of the one that was."""
    missing: dict[str, set[str]] = defaultdict(set)
    found: dict[str, dict[str, str]] = defaultdict(dict)
    names = {folder: disk.checkout.name(folder) for _, _, *folders in seen.code.lookups for folder in folders}
    ours = {folder for folder in names if seen.places.matters(f"{folder}/module.py") and not folder.endswith(".zip")}
    for name, _, *folders in seen.code.lookups:
        for folder in folders:
            with suppress(OSError):
                if entry := disk.modules(names[folder]).get(name):
                    found[folder].update({name: entry} if f"{folder}/{entry}" not in own else {})
                    break
                missing[folder].add(name)
    for folder in ours - {*own}:
        if missing[folder] or found[folder]:
            yield Imports(sorted(missing[folder]), dict(sorted(found[folder].items())), path=names[folder])


def package_needs(seen: Observation, disk: Disk) -> Iterator[AnyNeed]:
    tops: dict[str, set[str]] = defaultdict(set)
    for site, top in seen.packages:
        tops[site].add(top)
    missing = _failed_imports(seen, disk)
    for site in sorted({*tops, *missing}):
        if not disk.entries(name := disk.checkout.name(site)) or seen.places.is_temporary(site):
            continue
        owned = owners(site, disk.hasher.cache) if tops[site] else {}
        packages = sorted({package for top in tops[site] for package in owned.get(top.partition(".")[0], ())})
        yield Packages(installed_versions(name, packages, disk), sorted(missing[site]), path=name)
        for top in tops[site]:
            if top.partition(".")[0] not in owned and not top.startswith(("_", "sitecustomize")):
                yield from _unowned(f"{name}/{top}", disk)


def _unowned(name: str, disk: Disk) -> Iterator[AnyNeed]:
    """Code that was copied into an environment has no version, so its bytes count."""
    if (found := disk.file(name)) and (digest := disk.digest(name)):
        yield File(digest, found.st_size, path=name)
    elif members := disk.members(folder := Folder(["**/*.py"], path=name)):
        yield Folder(folder.patterns, digest=members_digest(members), count=len(members), path=name)


def _failed_imports(seen: Observation, disk: Disk) -> dict[str, set[str]]:
    """The project's own optional imports. Libraries try so many that any install would stale every run."""
    failed: dict[str, set[str]] = defaultdict(set)
    for name, asker, *folders in seen.probe.facts["lookup"]:
        with suppress(OSError):
            if not asker and not any(_holds(disk, folder, name) for folder in folders):
                for folder in folders:
                    failed[folder].update([name] if folder.endswith(_SITE_FOLDERS) else [])
    loaded = {os.path.basename(os.path.dirname(path)) for path in seen.code.modules}
    return defaultdict(set, {site: names - loaded for site, names in failed.items() if names - loaded})


def _holds(disk: Disk, folder: str, name: str) -> bool:
    return name in disk.modules(disk.checkout.name(folder)) or os.path.isdir(f"{folder}/{name}")
