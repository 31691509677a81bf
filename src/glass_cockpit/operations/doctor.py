"""`cockpit doctor`."""

from collections import Counter

from glass_cockpit.base.findings import WORST_FIRST, is_failing
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.wording import finding_lines
from glass_cockpit.project.view import Project
from glass_cockpit.setup.checks import CHECKS


def doctor(project: Project) -> Reply:
    """Say what is wired, what is not, and which observers this machine has.

    It changes nothing. It exits 1 if the wiring would not find Cockpit on PATH.
    """
    findings = [finding for check in CHECKS for finding in check(project)]
    counts = Counter(finding.status for finding in findings)
    data = {"summary": {status: counts[status] for status in WORST_FIRST}}
    listed = {"findings": [finding.as_json() for finding in findings]}
    return Reply(data | listed, list(finding_lines(findings)), exit_status=int(is_failing(findings, strict=False)))
