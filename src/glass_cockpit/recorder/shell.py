"""Shell scripts, read roughly: enough to list the commands in them and their words."""

import re
from collections.abc import Iterator, Mapping

from glass_cockpit.base.regex import regex

HERE_DOCUMENT = "<<"
"""As a word of a command, it comes before the text that the command gets on stdin."""

_TOKEN = regex(
    r"""(?x)
      (?<!\S)\#[^\n]*
    | \d?>&[\d-]
    | (?P<redirect>(?:(?<!\S)\d|&)?[<>]+)
    | (?P<end>\$\(|\|\||[\n;|&()`])
    | (?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\{[^}]*\}|\$(?!\()|[^\s;|&()`<>'"\\$])+)
    """
)
_VARIABLE = regex(r"\$\{(\w+)(?::?[-=]([^}]*)|([^}]*))\}|\$(\w+|[@*<^])")
_ASSIGNMENT = regex(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "while", "until", "!", "{", "export", "local", "readonly"})
_DOCUMENT = regex(r"""(?ms)(?<!<)<<-?[ \t]*["'\\]?(\w+)["']?([^\n]*)\n(.*?)^\s*\1$""")
# What is set aside leaves its number between two of these.
_MARK = "\x01"
_ASIDE = regex(f"{_MARK}(\\d+){_MARK}")


def shell_commands(script: str, variables: Mapping[str, str]) -> Iterator[list[str]]:
    """Each simple command's words, with `*` for what is computed.

    A redirection is a command of its own, named `<`, `>` or `>>`. Assignments follow a `:`.
    """
    script = script.replace("\r\n", "\n").replace("\\\n", " ").replace(_MARK, "")
    return _Script(script, variables).commands()


class _Script:
    def __init__(self, script: str, variables: Mapping[str, str]) -> None:
        self._script, self._known = script, dict(variables)
        self._assigned: set[str] = set()
        self._aside: list[str] = []

    def commands(self) -> Iterator[list[str]]:
        text = _DOCUMENT.sub(lambda found: f" << {self._set_aside(found[3])} {found[2]}", self._script)
        return self._commands(re.sub(r"`([^`\n]*)`", r"$(\1)", text), is_captured=False)

    def _set_aside(self, text: str) -> str:
        self._aside.append(text)
        return f"{_MARK}{len(self._aside) - 1}{_MARK}"

    def _without_substitutions(self, text: str) -> str:
        """Quotes start afresh inside `$(...)`, which no pattern can follow."""
        start = 0
        while (start := text.find("$(", start) + 2) > 1:
            if end := _closing(text, start):
                text = text[: start - 2] + self._set_aside(text[start : end - 1]) + text[end:]
        return text

    def _commands(self, text: str, is_captured: bool) -> Iterator[list[str]]:
        words: list[str] = []
        redirect, is_kept = "", is_captured
        for token in _TOKEN.finditer(self._without_substitutions(text) + "\n"):
            if token["end"]:
                yield from [words] if words and (is_kept or token["end"] == "|" or not _is_message(words)) else []
                words, is_kept = [], is_captured
            elif (raw := token["word"]) and redirect == HERE_DOCUMENT:
                words += [HERE_DOCUMENT, self._restored(raw, "{}")] if words else []
            elif raw:
                for number in _ASIDE.findall(raw) if raw[0] != "'" else ():
                    yield from self._commands(self._aside[int(number)], is_captured=True)
                yield from self._take(raw, words, redirect)
                is_kept |= ">" in redirect
            redirect = (token["redirect"] or "").lstrip("0123456789&")

    def _take(self, raw: str, words: list[str], redirect: str) -> Iterator[list[str]]:
        word = self._expanded(raw)
        if redirect:
            yield [redirect if redirect in (">", ">>") else "<", word]
        elif not words and (assigned := _ASSIGNMENT.fullmatch(word)):
            name, value = assigned.groups()
            # A variable set twice could hold either value.
            self._known[name] = "*" if name in self._assigned and name != "PYTHONPATH" else value
            self._assigned.add(name)
            yield from [] if self._is_followed(name) else [[":", word]]
        elif words or word not in _KEYWORDS:
            words += [word] if raw[0] in "'\"" or "$" not in raw else word.split()

    def _is_followed(self, name: str) -> bool:
        """Whether the words that a variable goes into say all that its value is for."""
        leaves = rf"\b(?:export|set -a|source)\b[^\n]*\b{name}\b|\$\{{{name}[^\w}}]|(?m:^\s*(?:\.|source|set -a) )"
        is_used = re.search(rf"\$\{{?{name}\b", self._script) and not re.search(leaves, self._script)
        return bool(is_used) and name != "PYTHONPATH" and len(re.findall(rf"\b{name}=", self._script)) == 1

    def _restored(self, text: str, form: str) -> str:
        return _ASIDE.sub(lambda found: form.format(self._restored(self._aside[int(found[1])], "{}")), text)

    def _expanded(self, word: str) -> str:
        def value(found: re.Match[str]) -> str:
            return "*" if found[3] else self._known.get(found[1] or found[4]) or found[2] or "*"

        def unquoted(found: re.Match[str]) -> str:
            if found[1] is not None:
                return self._restored(found[1], "$({})")
            text = re.sub(r'\\(")', r"\1", found[2] or found[3] or found[4] or "")
            return _VARIABLE.sub(value, _ASIDE.sub("*", text))

        return re.sub(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^'"\\]+)""", unquoted, word)


def _is_message(words: list[str]) -> bool:
    return words[0] in ("echo", "printf") and " " in " ".join(words[1:])


def _closing(text: str, start: int) -> int | None:
    """The place after the `)` that ends a substitution."""
    unclosed = ["("]
    for found in re.compile(r"""\\.|\$\(|['"()]""").finditer(text, start):
        mark, inside = found[0], unclosed[-1]
        if mark == inside.replace("(", ")"):
            unclosed.pop()
        elif (mark == "$(" and inside != "'") or (inside == "(" and mark in ("'", '"', "(")):
            unclosed.append(mark[-1])
        if not unclosed:
            return found.end()
    return None
