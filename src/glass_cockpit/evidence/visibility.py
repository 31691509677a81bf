"""Marking the dependencies that git does not carry to other machines."""

import os

from msgspec.structs import replace

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.files import link_resolver
from glass_cockpit.evidence.needs import Absent, AnyNeed, Imports, Listing, Packages, Produced, Unsettled

_NEVER_MISSING = (Absent, Imports, Packages, Produced, Unsettled)


def mark_private(found: list[AnyNeed], checkout: Checkout) -> list[AnyNeed]:
    listed = [f"{need.path}/{entry}" for need in found if isinstance(need, Listing) for entry in need.entries or ()]
    named = [need.path for need in found if not isinstance(need, _NEVER_MISSING)]
    private = _private({*named, *listed} - {"."}, checkout)
    marked = []
    for need in found:
        if isinstance(need, Listing):
            need = replace(need, private_entries=[e for e in need.entries or () if f"{need.path}/{e}" in private])
        marked.append(replace(need, private=True) if need.path in private else need)
    return marked


def _private(names: set[str], checkout: Checkout) -> set[str]:
    resolve = link_resolver()
    real = {name: resolve(checkout.path(name)) for name in names}
    inside = {name: os.path.relpath(path, checkout.root) for name, path in real.items() if checkout.contains(path)}
    ignored = checkout.git.ignored(inside.values()) if checkout.git else set()
    return {name for name in names if name not in inside or inside[name] in ignored}
