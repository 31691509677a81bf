"""Files whose names hold a secret. The log masks it, so what depends on such a file cannot be checked."""

import re
from collections.abc import Callable, Iterable
from itertools import chain

from glass_cockpit.base.errors import Refused
from glass_cockpit.evidence.needs import AnyNeed, Folder, Found, Listing
from glass_cockpit.log.redaction import MASK, Redactor

# A development password such as `postgres` is in many harmless names.
_LONGEST_COMMON_WORD = 8
# Unlike `hf_dataset_loader_utils.py` and `key=2024/`, a real token has a long stretch that is no word.
_RANDOM = r"(?<![A-Za-z0-9])(?![A-Z]?[a-z]*\d*(?![A-Za-z0-9]))[A-Za-z0-9]{10}"


def masked_name(name: str, redact: Callable[[str], str]) -> str:
    if (masked := redact(name)).count(MASK) == name.count(MASK):
        return name
    is_known = masked != Redactor({}).text(name) and len(name) - len(masked.replace(MASK, "")) > _LONGEST_COMMON_WORD
    is_random = len(re.findall(_RANDOM, name)) > len(re.findall(_RANDOM, masked))
    return masked if is_known or is_random else name


def holds_secret(name: str, redact: Callable[[str], str]) -> bool:
    return masked_name(name, redact) != name


def require_no_secret(name: str, redact: Callable[[str], str]) -> str:
    """For a name that is of no use in the log unless it is exact."""
    if (masked := masked_name(name, redact)) != name:
        message = f"{masked} has a secret in its name, and the log is committed. Nothing was saved."
        raise Refused("secret-in-name", message, "Rename it.")
    return name


def without_secrets(found: list[AnyNeed], redact: Callable[[str], str]) -> list[AnyNeed]:
    """A need that would log a secret gives way to one that no disk can meet."""
    everything = "\n".join(chain.from_iterable(map(_names, found)))
    if redact(everything) == everything:
        return found
    return [_stand_in(need, redact) or need for need in found]


def _stand_in(need: AnyNeed, redact: Callable[[str], str]) -> Found | None:
    masked = (hidden for name in _names(need) if (hidden := masked_name(name, redact)) != name)
    return next((Found(path=name, private=True) for name in masked), None)


def _names(need: AnyNeed) -> Iterable[str]:
    if not isinstance(need, Listing | Folder):
        return [need.path, getattr(need, "target", "")]
    listed = need.entries if isinstance(need, Listing) else need.members
    inside = dict.fromkeys([*(listed or ()), *need.patterns, *need.own, *need.private_entries])
    return [need.path, *(f"{need.path}/{name}".removeprefix("./") for name in inside)]
