"""Tying a finding to its line, so that it follows the line and ends with it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from glass_cockpit.base.hashing import short_digest
from glass_cockpit.review.events import Remark
from glass_cockpit.source.outline import Outline

_SILENCER = r"(?i)(?:#|//|/\*|--)\s*cockpit:\s*ignore\b(?:\s*\[([^\]]*)\])?"


def lines_of(content: bytes) -> list[str]:
    """Numbered as Python and editors do: a form feed ends no line."""
    return [line.decode("utf-8-sig", errors="replace") for line in content.splitlines()]


def line_mark(line: str) -> str:
    """Blanks, the kind of quotes and a comment at the end make no difference."""
    code = re.split(r"\s(?:#|//) ", line.strip())[0]
    return short_digest("".join(code.split()).replace("'", '"'))


class Page:
    """One version of a file."""

    def __init__(self, lines: Sequence[str], outline: Outline | None) -> None:
        self._lines, self._functions = lines, outline.functions if outline else {}
        self._marks = list(map(line_mark, lines))

    def function_at(self, line: int) -> str:
        return next((key for key, f in self._functions.items() if f.first_line <= line <= f.last_line), "")

    def pinned(self, remark: Remark) -> Remark:
        line = max(1, min(remark.line, len(self._lines)))
        return replace(remark, line=line, function=self.function_at(line), text="".join(self._marks[line - 1 : line]))

    def found(self, remark: Remark) -> Remark | None:
        """At the line's present place, unless the line is gone or a comment silences the finding."""
        lines = self._holding(remark.text, remark.function)
        if not lines or self._holding(remark.gone, remark.function):
            return None
        line = min(lines, key=lambda line: abs(line - remark.line))
        return None if self.silences(remark.rule, line) else replace(remark, line=line, function=self.function_at(line))

    def _holding(self, mark: str, function: str) -> list[int]:
        """A line may be in any function once its own has been renamed."""
        lines = [line for line, found in enumerate(self._marks, 1) if found == mark]
        return [line for line in lines if self.function_at(line) == function or function not in {"", *self._functions}]

    def silences(self, rule: str, line: int) -> bool:
        """By a comment on the line, or one that has the line above to itself."""
        above = [text for text in self._lines[max(line - 2, 0) : line - 1] if re.match(_SILENCER, text.lstrip())]
        comments = filter(None, (re.search(_SILENCER, text) for text in [*above, *self._lines[line - 1 : line]]))
        return any(not comment[1] or rule in re.split(r"[\s,]+", comment[1]) for comment in comments)
