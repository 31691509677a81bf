"""Small pieces of wording, and lines whose text stays text."""

from collections.abc import Iterable, Sequence
lazy import difflib

from glass_cockpit.base.regex import regex

# C0 and C1 controls, the marks that reorder text, and bytes that were not UTF-8.
_UNPRINTABLE = regex("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Styled(str):
    """Text that a surface may colour by the meaning of `style`, such as a status word."""

    style: str

    def __new__(cls, text: str, style: str) -> Styled:
        styled = super().__new__(cls, text)
        styled.style = style
        return styled


Line = str | tuple[str, ...]


def printable(text: str) -> str:
    """One line with control characters spelled out, so that stored text cannot drive a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def storable(text: str) -> str:
    """Arguments need not be UTF-8, and JSON must be."""
    return text.encode(errors="replace").decode()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def some(items: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def nearest(word: str, choices: Iterable[str], most: int = 5) -> list[str]:
    return difflib.get_close_matches(word, list(choices), most, cutoff=0.3)
