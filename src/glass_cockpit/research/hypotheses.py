"""Hypotheses, whose verdicts stand only as long as a claim behind them does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from glass_cockpit.base.errors import Refused
from glass_cockpit.research.events import HypothesisStatus, HypothesisUpdated
from glass_cockpit.research.lookup import merged


class Hypothesis(NamedTuple):
    id: str
    label: str
    verdict: HypothesisStatus
    supported_by: dict[str, str]
    """Each claim, and its status."""
    opposed_by: dict[str, str]

    @property
    def status(self) -> str:
        side = self.supported_by if self.verdict == "verified" else self.opposed_by
        return self.verdict if self.verdict == "open" or "valid" in side.values() else "pending"


def hypothesis_from(updates: Sequence[HypothesisUpdated], claims: Mapping[str, str]) -> Hypothesis:
    """`claims` gives each claim's status."""
    is_for: dict[str, bool] = {}
    for update in updates:
        is_for |= dict.fromkeys(update.supported_by, True) | dict.fromkeys(update.opposed_by, False)
    sides = ({c: claims.get(c, "unknown") for c in is_for if is_for[c] == side} for side in (True, False))
    last = merged(updates)
    return Hypothesis(last.hypothesis, last.label or "", last.status or "open", *sides)


def require_backed(hypothesis: Hypothesis) -> None:
    if hypothesis.status == "pending":
        side = "for" if hypothesis.verdict == "verified" else "against"
        message = f"It cannot be {hypothesis.verdict}: no valid claim is {side} it. Nothing was changed."
        raise Refused("verdict-unbacked", message, f"Make a claim, and name it with --{side} CLAIM.")
