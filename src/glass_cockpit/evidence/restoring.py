"""Putting back the content that a run used, after saving what is there."""

import os
from typing import NamedTuple

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.files import is_under, write_atomically
from glass_cockpit.evidence.chain import Version, claim_version, recent_runs, used_version
from glass_cockpit.evidence.events import RunFinished
from glass_cockpit.evidence.invocation import rerun_line
from glass_cockpit.evidence.ledger import Ledger
from glass_cockpit.evidence.snapshots import Snapshots

_UNCHANGED = "Nothing was changed."


class Restoration(NamedTuple):
    version: Version
    content: bytes | None
    """None if the file already holds it."""


def plan_restore(ledger: Ledger, typed: str, run_id: str | None) -> Restoration:
    names = ledger.checkout.names_for(typed)
    if not (version := next(filter(None, (_wanted(ledger, name, run_id) for name in names)), None)):
        raise Refused(
            "file-not-used",
            f"{run_id or 'No recorded run'} {'did not use' if run_id else 'used'} {names[0]}. {_UNCHANGED}",
            "cockpit claims",
        )
    _require_inside(ledger, version.path)
    if (ledger.disk.digest(version.path) or "").startswith(version.digest):
        return Restoration(version, None)
    if (content := Snapshots(ledger.checkout).version(version.path, version.digest, version.run.commit)) is None:
        message = f"Neither git nor a local snapshot has {version.path} as {version.run.run} used it. {_UNCHANGED}"
        raise Refused("version-gone", message, f"Put it back by hand, or: {rerun_line(ledger.checkout, version.run)}")
    return Restoration(version, content)


def _wanted(ledger: Ledger, name: str, run_id: str | None) -> Version | None:
    """The version behind the newest claim that the file broke; else behind any claim; else the latest run's."""
    if run_id:
        run = ledger.history.find_run(run_id)
        return used_version(ledger, run, name) if isinstance(run, RunFinished) else None
    live = [verdict for verdict in reversed(ledger.verdicts) if verdict.status != "retired"]
    live.sort(key=lambda verdict: (not any(c.path == name for c in verdict.changes), not verdict.changes))
    of_claims = (claim_version(ledger, verdict, name) for verdict in live)
    of_runs = (used_version(ledger, run, name) for run in recent_runs(ledger))
    return next(filter(None, of_claims), None) or next(filter(None, of_runs), None)


def _require_inside(ledger: Ledger, name: str) -> None:
    """The log may be someone else's, and so may a link in the work tree."""
    checkout = ledger.checkout
    real = os.path.realpath(checkout.path(name))
    if not checkout.contains(real) or ".git" in real.lower().split("/") or is_under(real, checkout.folder):
        message = f"{name} is outside the project's own files, and Cockpit writes only inside. {_UNCHANGED}"
        raise Refused("outside-project", message, "Put it back by hand.")
    if os.path.exists(real) and not os.path.isfile(real):
        raise Refused("not-a-file", f"{name} is no longer a file. {_UNCHANGED}", "Move it away, and try again.")


def carry_out(ledger: Ledger, name: str, content: bytes) -> str | None:
    """Returns where the replaced content was saved."""
    checkout = ledger.checkout
    path = os.path.realpath(checkout.path(name))
    folder = checkout.keep_replaced([checkout.name(path)])
    is_program = not folder and checkout.git and checkout.git.is_executable(os.path.relpath(path, checkout.root))
    write_atomically(path, content, scratch=checkout.local, mode=0o777 if is_program else None)
    return folder and f"{folder}/{os.path.relpath(path, checkout.top or checkout.root)}"
