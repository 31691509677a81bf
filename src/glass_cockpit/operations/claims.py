"""`cockpit claims`."""

import os

from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.wording import claim_counts, counts_line, finding_lines, verdict_json, verdict_lines
from glass_cockpit.project.checking import log_findings
from glass_cockpit.project.doubts import claims_in_doubt
from glass_cockpit.project.research import with_flags
from glass_cockpit.project.view import Project


def claims(project: Project) -> Reply:
    """List every claim with its status, and the reason where it is not valid.

    Exits 0 whatever the statuses are; `cockpit check` is the gate.
    """
    project.require_project()
    verdicts = with_flags(project, project.verdicts())
    lines = [line for verdict in verdicts for line in verdict_lines(verdict)]
    ending = (
        counts_line(claim_counts(verdicts)) or "No claims yet. Record a run, then: cockpit claim TEXT --cite FILE#FIELD"
    )
    notes = list(finding_lines(log_findings(project)))
    if not project.has_log and os.path.isdir(f"{project.checkout.top}/.git/cockpit"):
        notes.append("This checkout has had a log. If git removed it: cockpit log --recover")
    doubts = claims_in_doubt(project)
    listed = [verdict_json(verdict) | {"in_doubt": verdict.id in doubts} for verdict in verdicts]
    return Reply({"claims": listed}, [*lines, ending], notes)
