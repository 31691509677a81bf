"""How the names of phases, prompts, logs and paths compare, however people spell them."""

import os
lazy import unicodedata
lazy from unicodedata import category

from glass_cockpit.base.regex import regex

PENDING = "pending"
_NO_VALUE = frozenset({"", "~", "-", "—", "null", "nil", "none", "n/a", "tbd", PENDING})

_PUNCTUATION = r"[\s!-/:-@\[-`{-~]+"
_NOISE = regex(rf"^phase(?![a-z])|(?<=\d)({_PUNCTUATION})(?=\d)|{_PUNCTUATION}")
_DATED = regex(r"(?:\d\d)?(\d\d-\d\d-\d\d)(?:-(\d{1,9})\b)?")


def composed(name: str) -> str:
    """An accent may be stored as one character or as two."""
    if name.isascii():
        return name

    return unicodedata.normalize("NFC", name)


def phase_key(name: str) -> str:
    """Equal for a phase and its prompt. Punctuation counts only between digits: 4.6 is 4-6, and is not 46."""
    if not name.isascii():
        name = "".join("-" if category(letter)[0] == "P" else letter for letter in composed(name.removesuffix(".md")))
    name = name.casefold().strip().removesuffix(".md")
    return _NOISE.sub(lambda noise: "." if noise[1] else "", name) or name


def clean_path(written: str) -> str:
    return os.path.normpath(written.strip().replace("\\", "/"))


def is_outside(path: str) -> bool:
    """Of a clean path. An absolute one is outside every other clone."""
    return path.startswith(("/", "../", "~/")) or path == ".." or path[1:3] == ":/"


def stem(path: str) -> str:
    name = path.strip().replace("\\", "/").rpartition("/")[2]
    return name[:-3] if name[-3:].lower() == ".md" else name


def is_absent(value: str) -> bool:
    """A word for nothing, or a template's placeholder."""
    return value.lower() in _NO_VALUE or ("<" in value and ">" in value)


def session_order(session: str) -> tuple[str, int]:
    """The day and the number in a session id. One that has no date comes first."""
    found = _DATED.match(session)
    return (found[1], int(found[2] or 0)) if found else ("", 0)
