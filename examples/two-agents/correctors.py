"""Four ways to tell how far a typed word is from a real one."""

from layout import neighbours


def letters(typed: str, word: str) -> float:
    """Every wrong letter costs the same."""
    return sum(one != other for one, other in zip(typed, word, strict=True))


def keys(typed: str, word: str) -> float:
    """A neighbouring key is half a mistake."""
    wrong = [(one, other) for one, other in zip(typed, word, strict=True) if one != other]
    return sum(0.5 if one in neighbours(other) else 1 for one, other in wrong)


def swaps(typed: str, word: str) -> float:
    """Two swapped letters are less than one mistake."""
    distance = letters(typed, word)
    return 0.75 if distance == 2 and sorted(typed) == sorted(word) else distance


def combo(typed: str, word: str) -> float:
    return min(keys(typed, word), swaps(typed, word))


ARMS = {"letters": letters, "keys": keys, "swaps": swaps, "combo": combo}
