"""How the findings of review read."""

from collections.abc import Iterator, Sequence

from glass_cockpit.base.text import Line, Styled, count, shorten, some
from glass_cockpit.review.events import Remark

_STYLES = {"high": "fail", "medium": "warn", "low": "quiet"}
_MOST_MENTIONED = 3


def remark_lines(found: Remark, claims: Sequence[str]) -> Iterator[Line]:
    source = f"  [{found.rule}{f', by {found.by}' if found.by not in ('', found.rule) else ''}]"
    yield (
        Styled(found.severity.ljust(8), _STYLES[found.severity]),
        " ".join(found.said.split()),
        Styled(source, "quiet"),
    )
    if claims:
        yield " " * 8, f"{count(len(claims), 'claim')} in doubt: {some(claims, 6)}"


def serious_lines(findings: Sequence[Remark]) -> list[str]:
    """For where review is not the subject."""
    serious = [found for found in findings if found.is_serious]
    lines = [f"{found.severity}: {shorten(found.said, 200)} [{found.rule}]" for found in serious[:_MOST_MENTIONED]]
    return lines + [f"and {len(serious) - _MOST_MENTIONED:,} more: cockpit review"] * (len(serious) > _MOST_MENTIONED)
