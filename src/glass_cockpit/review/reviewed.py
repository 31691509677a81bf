"""What review made of one file, and what several such results come to."""

from collections.abc import Sequence

from msgspec import Struct

from glass_cockpit.review.events import Remark


class Reviewed(Struct, array_like=True):
    remarks: list[Remark] = []
    problem: str = ""
    """Why the file was not reviewed in full."""
    arrived: list[str] = []
    """For a test file, hashes of the lines that were added."""
    is_final: bool = True
    """False where another try could do better."""


def remarks_of(results: Sequence[Reviewed]) -> list[Remark]:
    """A test or an assertion that moved to another file was not removed."""
    return [
        remark
        for result in results
        for remark in result.remarks
        if not (remark.gone and any(remark.gone in other.arrived for other in results if other is not result))
    ]
