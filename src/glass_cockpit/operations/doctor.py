"""`cockpit doctor`."""

from collections import Counter

from glass_cockpit.base.findings import WORST_FIRST, is_failing
from glass_cockpit.fleet.folder import find_fleet
from glass_cockpit.fleet.keys import prove_keys
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.fleet_option import Folder
from glass_cockpit.operations.wording import finding_lines
from glass_cockpit.project.view import Project
from glass_cockpit.setup.checks import CHECKS


def doctor(project: Project, *, fleet: Folder = None) -> Reply:
    """Say what is wired, what is not, and which observers this machine has.

    It tries each far host's key on a shell, another command, an unlisted folder and a forwarded port. It changes
    nothing. It exits 1 if the wiring would not find Cockpit on PATH, or a key can do more than run the probe.
    """
    findings = [finding for check in CHECKS for finding in check(project)]
    findings += prove_keys(find_fleet(fleet))
    counts = Counter(finding.status for finding in findings)
    data = {"summary": {status: counts[status] for status in WORST_FIRST}}
    listed = {"findings": [finding.as_json() for finding in findings]}
    return Reply(data | listed, list(finding_lines(findings)), exit_status=int(is_failing(findings, strict=False)))
