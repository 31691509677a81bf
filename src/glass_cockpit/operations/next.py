"""`cockpit next`."""

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import storable
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.wording import finding_lines
from glass_cockpit.project.session_checking import check_sessions
from glass_cockpit.project.view import Project
lazy from glass_cockpit.sessions.record import require_record
lazy from glass_cockpit.sessions.rules import refuse_failures

_MOST_WARNINGS = 5


def next_prompt(project: Project) -> Reply:
    """Print the prompt that the next session starts from.

    It refuses while a session rule fails, since the prompt may then be the wrong one.
    """
    findings = check_sessions(project.checkout, project.config)
    refuse_failures(findings, "No prompt is given until the record is right.")
    record = require_record(project.checkout)
    if not (prompt := record.next_prompt):
        raise Refused("parked", "The project is parked: no prompt is next.", "cockpit new prompt SLUG")
    path, text = storable(prompt.path), record.tree.text(prompt.path)
    warnings = [finding for finding in findings if finding.status == "warn"][:_MOST_WARNINGS]
    data = {"phase": record.state.next_phase, "path": path, "status": prompt.status, "text": text}
    notes = [f"That was {path} ({prompt.status}).", *finding_lines(warnings)]
    return Reply(data, text.removesuffix("\n").split("\n"), notes)
