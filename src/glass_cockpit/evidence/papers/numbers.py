"""Numbers as documents typeset them, and whether one gives a claim's value."""

import html
import re
from fractions import Fraction
from itertools import permutations

from glass_cockpit.evidence.agreement import Written, numbers_in
from glass_cockpit.evidence.values import is_number
from glass_cockpit.evidence.verdict import Verdict

_PLAIN_CHARACTERS = str.maketrans("\u2212\u207b⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
# In order. Each turns typesetting into the way that a claim's text would have it.
_RESPELLINGS = (
    (r"(?<=10)(?=[\u207b⁰¹²³⁴-⁹])", "^"),
    (r"\\percent\b", "%"),
    (r"\\textminus\b\s*", "-"),
    (r"(?<=\d)(?:\{,\}|\\,|[\u2009\u202f\xa0'])(?=\d{3}(?!\d))", ","),
    (r"\\(?:times|cdot)(?![A-Za-z])", "\u00d7"),
    (r"\\[,;:! ]|~", " "),
    (r"\\(?:text(?:bf|it|rm)?|math\w\w|bm|emph|underline)(?=\{)|\\[()]", ""),
    (r"\\[A-Za-z]+", " "),
    (r"\}\{", " "),
    (r"[{}$*`]|(?<!\w)_+|_+(?!\w)", ""),
    (r"(?<=[\d%])-{2,3}(?=\d)", " to "),
    (r"(?<![\d,.])0,(?=\d)", "0."),
    (r"(?<=\d),(?=\d{1,2}\s*\\?%)", "."),
)
_POWER = r"(?:(?<=\d)\s*[\u00d7x·]\s*|(?<![\d.]))10\s*\^\s*([-+]?\d+)"


def numbers_of(text: str) -> list[Written]:
    text = re.sub(r"(?<=\d)\{,\}(?!\d{3}(?!\d))", ".", re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), text))
    for pattern, plain in _RESPELLINGS:
        text = re.sub(pattern, plain, text)
    text = re.sub(_POWER, lambda f: f"{'1' * f[0].startswith('10')}e{f[1]}", text.translate(_PLAIN_CHARACTERS))
    return list(numbers_in(text))


def citable_numbers(verdict: Verdict) -> list[Fraction]:
    """The values that now support a claim, with their differences and ratios. A tolerance keeps the cited ones good."""
    found = []
    latest = [cited.latest_value for cited in verdict.citations if cited.field]
    first = [cited.value for cited in verdict.citations if cited.field]
    for values in [latest] if verdict.tolerance is None else [latest, first]:
        exact = [Fraction(repr(value)) for value in values if is_number(value)]
        found += [*exact, *(n.value for value in values if isinstance(value, str) for n in numbers_in(value))]
        found += [one - other for one, other in permutations(exact, 2)]
        found += [one / other for one, other in permutations(exact, 2) if other]
    return found


def gives(number: Written, value: Fraction, is_bound: bool) -> bool:
    """A table may leave the percent sign to its heading. A number that `is_bound` is surely the one meant."""
    is_share = abs(value) <= 1
    scaled = [value * 100] if number.in_hundredths or is_share else []
    # 0.9125 is not "1" or "1%"; and on a line of many numbers, 3.2 is not the 3 of "3 seeds".
    too_coarse = number.half_step >= Fraction(1, 2) and abs(value) < (1 if is_bound or number.in_hundredths else 10)
    too_coarse |= number.in_hundredths and is_share and number.half_step > Fraction(1, 200)
    return value == number.value or any(number.equals(v, (1,)) for v in [*scaled, *([] if too_coarse else [value])])
