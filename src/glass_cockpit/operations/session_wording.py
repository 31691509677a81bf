"""What `close` and `unship` say of the record that they leave."""

from collections.abc import Sequence

from glass_cockpit.base.findings import Finding
from glass_cockpit.base.text import Line
from glass_cockpit.operations.wording import finding_lines
from glass_cockpit.sessions.git_rules import NOT_COMMITTED


def afterwards_lines(findings: Sequence[Finding]) -> list[Line]:
    """Files that were only just written are not committed, and that is no cause for a warning."""
    problems = [found for found in findings if found.is_problem]
    real = [found for found in problems if not found.message.startswith(NOT_COMMITTED)]
    return [*finding_lines(real), *(["Commit the session files together with the work."] if real != problems else [])]
