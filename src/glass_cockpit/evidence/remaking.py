"""Telling a file that someone changed from an output that a run made anew."""

from itertools import islice

from glass_cockpit.base.hashing import NotHashedYet
from glass_cockpit.evidence.ledger import Ledger


def was_remade(ledger: Ledger, path: str) -> bool:
    """A run's output that a later run wrote anew, or is writing now, only follows from another change."""
    written = [output.digest for run in islice(ledger.history.writers(path), 20) if (output := run.output(path))]
    is_rewritten = len({*written}) > 1 and present_version(ledger, path) in (written[0], "")
    return is_rewritten or bool(written and ledger.disk.run_writing(path))


def present_version(ledger: Ledger, path: str) -> str:
    """Empty for a folder, and for a file that is gone or too large to hash now."""
    try:
        return ledger.disk.digest(path) or ""
    except NotHashedYet, OSError:
        return ""
