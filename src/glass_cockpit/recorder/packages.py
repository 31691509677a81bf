"""Installed packages: which one a module belongs to, and which versions an environment holds."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from glass_cockpit.base.cache import Cache
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.hashing import short_digest

_METADATA_FOLDER = r"([^-]+?)(?:-([^-]+?))?(?:-py[\d.]+)?\.(?:dist|egg)-info"


def metadata_folders(entries: Iterable[str]) -> list[tuple[str, str, str]]:
    """Among the names in a `site-packages`, each that describes a package, with that package and its version."""
    matches = (re.fullmatch(_METADATA_FOLDER, entry) for entry in sorted(entries) if entry.endswith("-info"))
    return [(found[0], re.sub(r"[_.]+", "-", found[1]).lower(), found[2] or "") for found in matches if found]


def owners(site: str, cache: Cache) -> dict[str, list[str]]:
    """The packages that installed each top-level file or folder."""
    entries = sorted(os.listdir(site))
    stamp = short_digest("/".join(entries))
    if kept := cache.get(f"owners {site}", stamp):
        return msgspec.json.decode(kept, type=dict[str, list[str]])
    found: dict[str, list[str]] = {}
    for entry, name, _ in metadata_folders(entries):
        for top in _top_levels(f"{site}/{entry}") | {name.replace("-", "_")}:
            found.setdefault(top, []).append(name)
    cache.put(f"owners {site}", stamp, msgspec.json.encode(found))
    return found


def _top_levels(metadata: str) -> set[str]:
    tops: set[bytes] = set()
    for listing in ("RECORD", "top_level.txt"):
        with suppress(OSError):
            tops.update(re.findall(rb"(?m)^\w+", read_bytes(f"{metadata}/{listing}")))
    return {top.decode() for top in tops}
