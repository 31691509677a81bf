"""Random ids such as `R-7k2fq0hd`, and finding one from what a user typed."""

import os
from collections.abc import Iterable

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import storable

# No i, l, o or u: people read these aloud and retype them.
ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"


def new_id(letter: str) -> str:
    return _spelled(letter, os.urandom(8))


def derived_id(letter: str, hexadecimal: str) -> str:
    """For what every clone must call by one name."""
    return _spelled(letter, bytes.fromhex(hexadecimal)[:8])


def _spelled(letter: str, chosen: bytes) -> str:
    return f"{letter}-" + "".join(ALPHABET[byte % len(ALPHABET)] for byte in chosen)


def id_pattern(letter: str) -> str:
    return rf"\A{letter}-[0-9a-z]{{8}}\Z"


def id_prefix(typed: str, letter: str) -> str:
    """What was typed, spelled as ids are. The letter may be left out."""
    return f"{letter}-" + storable(typed).strip().lower().removeprefix(f"{letter.lower()}-")


def only_match(typed: str, matches: Iterable[str], noun: str, listing: str = "") -> str:
    """`listing` is the command that lists them, where that is not the noun's plural."""
    found = sorted(set(matches)) if typed.strip() else []
    if not found:
        raise Refused(f"{noun}-not-found", f"No {noun} has the id {typed!r}.", f"cockpit {listing or noun + 's'}")
    if len(found) > 1:
        message = f"{typed!r} starts {len(found)} {noun} ids: {', '.join(found[:5])}."
        raise Refused("id-ambiguous", message, "Type more of the id.")
    return found[0]
