"""Holding a claim's text, `--expect` and `--tolerance` to the cited values."""

import operator
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple, TypeGuard

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.regex import regex
from glass_cockpit.evidence.events import Citation, ClaimMade, Text, Value
from glass_cockpit.evidence.values import is_number, same, shown

_NUMBER = regex(
    r"""(?x)
    (?:(?<![A-Za-z\d])|(?<=\bx))(?<!\d\.)
    (?P<sign>(?<![\w%)])[-\u2212\u2013])?
    (?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\.)\.\d+)(?:[eE](?P<exponent>[-+]?\d{1,3}))?
    (?!\d|\.\d)
    (?P<percent>\s*(?:\\?[%\uff05]|per\s?cent\b))?(?P<points>[\s-]*(?:pp|pts?|(?:percentage[\s-])?points?)\b)?
    """
)
# Backticks, ids, dates, ordinals, and whole numbers that end a name such as GPT-4 or pass@1.
_EXEMPT = regex(
    r"""(?x) `[^`]*` | \b[A-Z]-[0-9a-z]{8}\b | \b\d{4}-\d\d-\d\d\b | \b\d+(?:st|nd|rd|th)\b
    | (?<=[A-Za-z][-_@])(?<!\d[eE]-)\d+(?![\d%]|\.\d)"""
)
# In a command, letters may run into a number, as in `-k5`. An exponent's `e` stays.
_LETTERS_BEFORE_A_NUMBER = r"(?<![\d.])[A-Za-z_]+-?(?=\d)"
_COMPARISONS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    ">=": operator.ge, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
    ">": operator.gt, "<": operator.lt, "=": operator.eq,
}  # fmt: skip


class Written(NamedTuple):
    """A number as a text gives it."""

    text: str
    value: Fraction
    half_step: Fraction
    is_whole: bool
    in_hundredths: bool

    def equals(self, exact: Fraction, scales: Sequence[int] = (1, 100)) -> bool:
        """At the precision written. The slack covers a float's error at a rounding boundary."""
        scales = scales if self.in_hundredths else (1,)
        return any(abs(exact * scale - self.value) <= self.half_step * Fraction("1.000001") for scale in scales)


def numbers_in(text: str) -> Iterator[Written]:
    for found in _NUMBER.finditer(text):
        digits, scale = found["digits"].replace(",", "")[:400], Fraction(10) ** int(found["exponent"] or 0)
        yield Written(
            text=found[0].strip(),
            value=Fraction(digits) * scale * (-1 if found["sign"] else 1),
            half_step=Fraction(1, 2 * 10 ** len(digits.partition(".")[2])) * scale,
            is_whole="." not in digits and not (found["exponent"] or found["percent"] or found["points"]),
            in_hundredths=bool(found["percent"] or found["points"]),
        )


class Reading(NamedTuple):
    """One way to get a number from the citations, by their places: a value, a difference or a ratio."""

    operation: str
    places: tuple[int, ...]

    def results(self, values: Sequence[Value]) -> list[Fraction]:
        if self.operation == "in text":
            held = values[self.places[0]]
            return [number.value for number in numbers_in(held.shown)] if isinstance(held, Text) else []
        operands = [_exact(value) for place in self.places if is_number(value := values[place])]
        if len(operands) < len(self.places) or (self.operation == "/" and not operands[1]):
            return []
        first, last = operands[0], operands[-1]
        return [first - last if self.operation == "-" else first / last if self.operation == "/" else first]

    def gives(self, number: Written, values: Sequence[Value]) -> bool:
        # 0.9125 is 91%, or at a pinch 0.91%. It is not "1%".
        coarse = not self.operation and number.half_step > Fraction(1, 200)
        return any(
            number.equals(result, (100,) if coarse and abs(result) < 1 and result != number.value else (1, 100))
            for result in self.results(values)
        )


class Expectation(NamedTuple):
    left: int | Fraction
    """A citation's place, or a constant."""
    symbol: str
    right: int | Fraction

    @property
    def places(self) -> set[int]:
        return {operand for operand in (self.left, self.right) if isinstance(operand, int)}

    def holds(self, values: Sequence[Value]) -> bool:
        sides = [values[side] if isinstance(side, int) else side for side in (self.left, self.right)]
        exact = [side if isinstance(side, Fraction) else _exact(side) for side in sides if _is_numeric(side)]
        return len(exact) == 2 and _COMPARISONS[self.symbol](*exact)


class Agreement:
    """What a claim says of its values."""

    def __init__(self, claim: ClaimMade) -> None:
        self._claim = claim
        self._cited = [citation.value for citation in claim.citations]
        self._expectation = parse_expectation(claim.expect, claim.citations) if claim.expect else None
        any_whole = any(is_number(value) and value == int(value) for value in self._cited)
        numbers = [n for n in numbers_in(_EXEMPT.sub(" ", claim.text)) if any_whole or not n.is_whole]
        self._readings = [(number, self._readings_of(number)) for number in numbers]

    def _readings_of(self, number: Written) -> list[Reading]:
        places = [place for place, citation in enumerate(self._claim.citations) if citation.field]
        direct = [Reading(operation, (place,)) for operation in ("", "in text") for place in places]
        derived = (Reading(operation, pair) for operation in "-/" for pair in permutations(places, 2))
        found = [reading for reading in direct if reading.gives(number, self._cited)]
        return found or [reading for reading in derived if reading.gives(number, self._cited)]

    def require_true(self, commands: Sequence[str]) -> None:
        """The gate's check of a new claim."""
        words = (re.sub(_LETTERS_BEFORE_A_NUMBER, " ", word) for word in commands)
        given = [number for word in [*words, self._claim.expect] for number in numbers_in(word)]
        values = ", ".join(f"{citation.label} = {shown(citation.value)}" for citation in self._claim.citations)
        for number, readings in self._readings:
            if not readings and not any(number.equals(g.value, (1,) if g.is_whole else (1, 100)) for g in given):
                message = (
                    f"The text says {number.text}, which the run did not write: {values}. The claim was not saved."
                )
                fix = f"Use the cited value, cite the field that holds {number.text}, or put it in `backticks`."
                raise Refused("number-not-in-run", message, fix)
        if self._expectation and not self._expectation.holds(self._cited):
            message = f"{self._claim.expect} does not hold: {values}. The claim was not saved."
            raise Refused("expectation-false", message, "Claim what the values show.")

    def objection(self, values: Sequence[Value], fresh: Collection[int]) -> str | None:
        """Why these values contradict the claim, if they do. Only the places in `fresh` can."""
        claim, moved = self._claim, [place for place in fresh if not same(values[place], self._cited[place])]
        if not moved:
            return None
        expectation = self._expectation
        if expectation and expectation.places <= {*fresh} and not expectation.holds(values):
            return f"{claim.expect} no longer holds"
        stands = [
            (n, [r for r in readings if not {*r.places} <= {*fresh} or r.gives(n, values)])
            for n, readings in self._readings
            if readings
        ]
        if claim.tolerance is None and (fallen := [number for number, left in stands if not left]):
            return f"the text says {fallen[0].text}"
        # A value that the claim says nothing of has to stay as it was.
        allowed = {place for _, left in stands for reading in left for place in reading.places}
        allowed |= expectation.places if expectation else set()
        for place in moved:
            old, new = self._cited[place], values[place]
            if not (is_number(old) and is_number(new)) or (claim.tolerance is None and place not in allowed):
                return "it differs"
            if claim.tolerance is not None and abs(_exact(new) - _exact(old)) > _exact(claim.tolerance):
                return f"that is beyond the tolerance of {claim.tolerance:g}"
        return None


def parse_expectation(text: str, citations: Sequence[Citation]) -> Expectation:
    if len(parts := re.split(f"({'|'.join(_COMPARISONS)})", text)) != 3:
        message = f"--expect {text!r} is not one comparison. The claim was not saved."
        raise Refused("expectation-invalid", message, "Compare two cited fields or numbers: --expect 'acc > 0.9'")
    expectation = Expectation(_operand(parts[0].strip(), citations), parts[1], _operand(parts[2].strip(), citations))
    if not expectation.places:
        message = f"--expect {text!r} names no cited field. The claim was not saved."
        raise Refused("expectation-invalid", message, f"Use one of: {', '.join(c.label for c in citations)}")
    return expectation


def _operand(text: str, citations: Sequence[Citation]) -> int | Fraction:
    run, label = (found[1], found[2]) if (found := re.fullmatch(r"(?i)(R-\w+):(.*)", text)) else ("", text)
    places = [
        place
        for place, cited in enumerate(citations)
        if cited.run.lower().startswith(run.lower())
        and (label in (cited.field, f"#{cited.field}") or f"/{cited.label}".endswith("/" + label.removeprefix("./")))
    ]
    if len(places) == 1 and is_number(citations[places[0]].value):
        return places[0]
    if not places and re.fullmatch(r"[-+]?(\d{1,300}\.?\d{0,300}|\.\d{1,300})([eE][-+]?\d{1,3})?%?", text):
        return Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    cause = "could be several citations" if places[1:] else "is no number" if places else "is not cited"
    choices = ", ".join(f"{cited.run}:{cited.label}" if places[1:] else cited.label for cited in citations)
    raise Refused("expectation-invalid", f"In --expect, {text!r} {cause}. The claim was not saved.", f"Use: {choices}")


def _is_numeric(value: object) -> TypeGuard[Fraction | int | float]:
    return isinstance(value, Fraction) or is_number(value)


def _exact(number: float) -> Fraction:
    """By its shortest decimal form, so that 0.1 is one tenth."""
    return Fraction(repr(number))
