"""Marking the dependencies that git does not carry to other machines."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import link_resolver
from glass_cockpit.evidence.needs import Absent, AnyNeed, Folder, Imports, Listing, Packages, Produced, Unsettled

MOST_LISTED = 300
_SAMPLED = 10
_NEVER_MISSING = (Absent, Imports, Packages, Produced, Unsettled)


def sample(entries: Sequence[str]) -> list[str]:
    """The entries to ask git about."""
    return list(entries if len(entries) <= MOST_LISTED else entries[:: len(entries) // _SAMPLED])


def mark_private(found: list[AnyNeed], checkout: Checkout) -> list[AnyNeed]:
    """Also narrows each `private_entries` from a `sample` to those that are."""
    holders = [need for need in found if isinstance(need, Listing | Folder)]
    inside = [f"{need.path}/{entry}" for need in holders for entry in need.private_entries]
    named = [need.path for need in found if not isinstance(need, _NEVER_MISSING)]
    private = _private({*named, *inside} - {"."}, checkout)
    marked = []
    for need in found:
        if isinstance(need, Listing | Folder):
            need = replace(need, private_entries=[e for e in need.private_entries if f"{need.path}/{e}" in private])
        marked.append(replace(need, private=True) if need.path in private else need)
    return marked


def _private(names: set[str], checkout: Checkout) -> set[str]:
    resolve = link_resolver()
    real = {name: resolve(checkout.path(name)) for name in names}
    inside = {name: os.path.relpath(path, checkout.root) for name, path in real.items() if checkout.contains(path)}
    ignored = checkout.git.ignored(inside.values()) if checkout.git else set()
    return {name for name in names if name not in inside or inside[name] in ignored}
