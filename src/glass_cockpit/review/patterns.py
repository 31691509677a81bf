"""Whether one regular expression accepts more than another, judged by texts made from each."""

import random
import re
import warnings
from importlib import import_module
from typing import Any

from glass_cockpit.base.regex import regex

_SAMPLES = 40
_LETTERS = "aZbC19 .-_:$"
_CATEGORIES = {"DIGIT": "0179", "WORD": "aZb1_", "SPACE": " \t", "NOT_DIGIT": "aZ .", "NOT_WORD": " .-"}
# Repeats inside repeats can take for ever to fail.
_SLOW = regex(r"[+*}]\)*[^()]*\)[+*{]")


def accepts_more(old: str, new: str) -> bool:
    """Most texts that tell them apart must be ones that only the new accepts."""
    if max(len(old), len(new)) > 300 or _SLOW.search(old) or _SLOW.search(new):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            before, after, texts = re.compile(old), re.compile(new), _samples(old) | _samples(new)
    except re.error, OverflowError:
        return False
    padded = {form for text in texts for form in (text, f"x {text}", f"{text} x", text.swapcase())}
    for tried, match in ((padded, re.Pattern.search), (texts, re.Pattern.fullmatch)):
        verdicts = [(bool(match(before, text)), bool(match(after, text))) for text in tried]
        if (gained := verdicts.count((False, True))) + (lost := verdicts.count((True, False))):
            return gained > 4 * lost
    return False


def _samples(pattern: str) -> set[str]:
    parsed, chance = import_module("re._parser").parse(pattern), random.Random(0)
    return {_sample(parsed, chance)[:40] for _ in range(_SAMPLES)}


def _sample(parts: Any, chance: random.Random) -> str:
    return "".join(_piece(kind.name, value, chance) for kind, value in parts)


def _piece(kind: str, value: Any, chance: random.Random) -> str:
    match kind:
        case "LITERAL":
            return chr(value)
        case "RANGE":
            return chr(chance.randint(*value))
        case "CATEGORY":
            return chance.choice(_CATEGORIES.get(value.name.removeprefix("CATEGORY_"), _LETTERS))
        case "IN" if value[0][0].name != "NEGATE":
            return _sample([chance.choice(value)], chance)
        case "IN" | "ANY" | "NOT_LITERAL":
            return chance.choice(_LETTERS)
        case "BRANCH":
            return _sample(chance.choice(value[1]), chance)
        case "SUBPATTERN":
            return _sample(value[3], chance)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            fewest = min(value[0], 10)
            return "".join(_sample(value[2], chance) for _ in range(chance.randint(fewest, min(value[1], fewest + 2))))
    return ""
