"""A person's yes to commands that came from someone else's log."""

from collections.abc import Mapping

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.ids import new_id
from glass_cockpit.base.text import count, printable
from glass_cockpit.log.event import Event
from glass_cockpit.log.journal import read_journal
from glass_cockpit.log.store import checkout_id
from glass_cockpit.project.audience import audience_of
from glass_cockpit.project.gate import write
from glass_cockpit.project.view import Project
from glass_cockpit.research.decisions import Decision, logged_decisions
from glass_cockpit.research.events import DecisionAsked, DecisionClosed

_ALLOW = 1


def require_consent(project: Project, commands: Mapping[str, str], runs: list[str], yes: bool) -> None:
    """`commands` has each one's key and line. Returns only if they may run."""
    earlier = _asked_here(project)
    covering = [decision for decision in earlier if commands.keys() <= {*decision.asked.digest.split()}]
    last = covering[-1] if covering else None
    if not (last and last.answer and last.answer.choice == _ALLOW and _is_ours(project, last.answer)):
        if not project.actor.is_person:
            raise _wait_for_person(last if last and not last.closed else _ask(project, commands, runs))
        _ask_person(project, len(commands), yes)
    settled = [d for d in earlier if not d.closed and (d is last or {*d.asked.digest.split()} <= commands.keys())]
    if settled:
        write(project, "rerun", lambda: [DecisionClosed(d.id, "A person let the commands run.") for d in settled])


def _ask_person(project: Project, number: int, yes: bool) -> None:
    these = f"{count(number, 'command')} from someone else's log"
    if not (answer := yes or audience_of(project).confirm(f"Run {these}?")):
        message = f"{these} {'needs' if number == 1 else 'need'} your yes. Nothing was run."
        raise Refused(
            "foreign-command", message if answer is None else "Nothing was run.", "Read the plan, then add --yes."
        )


def _ask(project: Project, commands: Mapping[str, str], runs: list[str]) -> Decision:
    asked = DecisionAsked(
        new_id("D"),
        f"A rerun needs {count(len(commands), 'command')} that this checkout never ran. May that go ahead?",
        options=["Allow it: cockpit rerun", "Do not run it"],
        kind="foreign",
        reason="\n".join(map(printable, commands.values())),
        grounds=runs,
        digest=" ".join(commands),
    )
    write(project, "rerun", lambda: [asked])
    return Decision(asked, asked)


def _wait_for_person(decision: Decision) -> Refused:
    if decision.answer and decision.answer.choice != _ALLOW:
        message = f"The person said no to these commands in {decision.id}. Nothing was run."
        return Refused("foreign-command", message, f"cockpit decisions {decision.id} --done")
    message = f"Only a person may allow commands from someone else's log, and {decision.id} asks. Nothing was run."
    return Refused("foreign-command", message, f"cockpit decisions {decision.id} --wait 40, then rerun again")


def _asked_here(project: Project) -> list[Decision]:
    index = project.log.index
    ids = {asked.decision for asked in index.keyed(DecisionAsked, "decisions foreign ")}
    return [decision for decision in logged_decisions(index, ids) if _is_ours(project, decision.asked)]


def _is_ours(project: Project, event: Event) -> bool:
    """A yes that was given in another clone, or that a commit only says was given here, counts for nothing."""
    checkout = project.checkout
    if event.checkout != checkout_id(checkout):
        return False
    # A sandbox keeps its journal apart from the person's.
    if checkout.sheltered == checkout.local:
        return True
    return any(project.log.codec.read(line) == event for line in read_journal(checkout) if event.id.encode() in line)
