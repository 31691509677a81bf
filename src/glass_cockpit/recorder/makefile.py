"""Makefiles, read roughly: the rules that some goals could set off, as a shell script."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glass_cockpit.base.regex import regex

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")

_ASSIGNMENT = regex(r"(export +)?([\w.]+) *[:?+]*= *([^#]*)")
_RULE = regex(r"([^:#=]+)::?([^;#]*)(?:;(.*))?")
# With any of these, the text does not say which rules run.
_INDIRECT = regex(r"(?m)^\s*(?:[-s]?include|define|if|\.DEFAULT)|\$\{MAKE\}|\bmake |\$\(eval")


class _Rule(NamedTuple):
    targets: list[str]
    needed: list[str]
    recipe: list[str]


class Makefile:
    def __init__(self, text: str, goals: Sequence[str], settings: Sequence[str]) -> None:
        """`settings` are the `NAME=value` words of the command line."""
        text = re.sub(r"\$\((\w+)\)", r"${\1}", text.replace("\r\n", "\n").replace("\\\n", " "))
        self._values: dict[str, str] = {}
        self._given = dict(setting.split("=", 1) for setting in settings)
        self._rules: list[_Rule] = []
        self._other_lines: list[str] = []
        for line in text.split("\n"):
            self._take(line)
        if not _INDIRECT.search(text):
            self._rules = self._reached(goals)

    def _take(self, line: str) -> None:
        if line.startswith("\t") and self._rules:
            self._rules[-1].recipe.append(line.lstrip("\t @+-"))
        elif assigned := _ASSIGNMENT.match(line.strip()):
            exported, name, value = assigned[1], assigned[2], assigned[3].strip()
            # What is set twice could hold either value, and what a function gives is not worked out.
            is_plain = name not in self._values and "$(" not in value
            self._other_lines += [] if is_plain else [": " + _as_words(f"{self._values.get(name, '')} {value}")]
            self._other_lines += [f'{name}="{value.replace(chr(34), "")}"'] if exported else []
            self._values[name] = value if is_plain else "*"
        elif included := re.match(r"[-s]?include +(.*)", line):
            self._other_lines += [f"make -f {name}" for name in included[1].split()]
        elif rule := _RULE.match(line):
            targets, needed = (self._expanded(words).replace("%", "*").split() for words in (rule[1], rule[2]))
            self._rules.append(_Rule(targets, needed, [rule[3]] if rule[3] else []))
        else:
            self._other_lines.append(": " + _as_words(line))

    def _expanded(self, text: str, depth: int = 5) -> str:
        def value(found: re.Match[str]) -> str:
            known = (self._values | self._given).get(found[1])
            return found[0] if known is None else self._expanded(known, depth - 1)

        return re.sub(r"\$\{(\w+)\}", value, text) if depth else text

    def _reached(self, goals: Sequence[str]) -> list[_Rule]:
        firsts = (rule.targets[:1] for rule in self._rules if not "".join(rule.targets).startswith("."))
        wanted = set(goals or next(firsts, ()))
        while True:
            rules = [rule for rule in self._rules if wanted.intersection(rule.targets) or _is_computed(rule.targets)]
            needed = {word for rule in rules for word in rule.needed}
            if any(_is_computed(rule.needed) and not _is_computed(rule.targets) for rule in rules):
                return self._rules
            if needed <= wanted:
                return self._rules if any(_is_computed(rule.needed) for rule in rules) else rules
            wanted |= needed

    def prerequisites(self) -> Iterator[tuple[str, list[str]]]:
        return ((target, rule.needed) for rule in self._rules for target in rule.targets)

    def as_shell(self) -> str:
        text = self._expanded("\n".join([*self._other_lines, *map(_rule_as_shell, self._rules)]))
        return text.replace("$(shell ", "$(").replace("${MAKE}", "make").replace("$$", "$")


def _rule_as_shell(rule: _Rule) -> str:
    # Source that ran counts as code, and a phony target is no path.
    needed = [word for word in rule.needed if not word.endswith(".py") and re.search(r"[./$)]", word)]
    # An object file may come from a rule that is built into make.
    lines = [": " + _as_words(" ".join(needed)), *(["cc"] if any(word.endswith(".o") for word in needed) else [])]
    automatic = {"@": " ".join(rule.targets), "<": " ".join(rule.needed[:1]), "^": " ".join(rule.needed)}
    return "\n".join(
        [*lines, *(re.sub(r"(?<!\$)\$([@<^])", lambda at: automatic[at[1]], line) for line in rule.recipe)]
    )


def _is_computed(words: Sequence[str]) -> bool:
    return any("*" in word or "$" in word for word in words)


def _as_words(text: str) -> str:
    return text if "$(shell " in text else re.sub(r"[:=,|]", " ", text).replace("%", "*")
