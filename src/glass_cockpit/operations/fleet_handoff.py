"""`--project` on the handoff commands: in the project's checkout where that uses Cockpit, else in its fleet folder."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager, nullcontext
from typing import Any

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.clock import ago
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import shorten
from glass_cockpit.fleet import shelf
from glass_cockpit.fleet.folder import find_fleet
from glass_cockpit.fleet.handoffs import Note
from glass_cockpit.fleet.inspecting import uses_cockpit
from glass_cockpit.fleet.yaml_files import refusal_for
from glass_cockpit.handoff.events import Check
from glass_cockpit.handoff.owner import silent_for
from glass_cockpit.handoff.state import TRAIL
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.resume import attempt_json, current_resume, resume_reply
from glass_cockpit.project.handing import refresh_handoff
from glass_cockpit.project.handing_over import Takeover, take_checkout
from glass_cockpit.project.view import Project


class FleetHandoff:
    def __init__(self, caller: Project, slug: str, fleet: str | None) -> None:
        found = find_fleet(fleet)
        self._entry = found.entry(slug)
        if not self._entry.is_readable:
            raise refusal_for(self._entry.faults[0])
        self._root, self._note = found.checkout_of(self._entry), shelf.foreign_note(self._entry.folder)
        is_own = self._root and uses_cockpit(self._root)
        checkout = Checkout(os.path.realpath(self._root)) if is_own else shelf.Shelf(self._entry.folder, self._root)
        self._project = Project(checkout, caller.actor, stdout=caller.stdout, patience=caller.patience)

    def start(self, summary: str, takeover: str | None) -> Reply:
        outsider = self._outsider(takeover)

        def take(project: Project) -> None:
            take_checkout(project, summary, takeover, outsider)
            refresh_handoff(project)

        self.write(take)
        return self.resume()

    def write[T](self, act: Callable[[Project], T], runs: bool = False) -> T:
        """What it `runs` belongs in the project's own files."""
        if runs and not os.path.isdir(self._root):
            message = f"{self._entry.slug} has no checkout on this machine to run that in. Nothing was saved."
            raise Refused("no-checkout", message, "Say what was tried with --attempted, or give it a checkout.")
        with closing(self._project) as project, self._naming_it(), chdir(self._root) if runs else nullcontext():
            reply = act(project)
        if isinstance(project.checkout, shelf.Shelf):
            shelf.publish(self._entry.folder)
        return reply

    def _outsider(self, takeover: str | None) -> Takeover | None:
        """Who holds the project through another tool, and why it may be taken from them."""
        note = self._note
        if not (note and note.is_active and _is_newer(note, current_resume(self._project))):
            return None
        if note.agent.lower() == self._project.actor.name:
            return None
        if takeover is None and not note.is_silent:
            message = f"{note.agent} owns {self._entry.slug}, and wrote {ago(note.age)}: {shorten(note.summary, 200)}."
            fix = (
                f"If they are gone: cockpit start --project {self._entry.slug} 'WHAT YOU ARE DOING' --takeover 'REASON'"
            )
            raise Refused("not-owner", f"{message} Nothing was saved.", fix)
        return Takeover(note.agent, silent_for(note.stale_after_minutes) if takeover is None else takeover)

    def resume(self, full: bool = False) -> Reply:
        with closing(self._project) as project:
            data = current_resume(project, full)
        data |= _inherited(self._note, data) if self._note else {}
        if not data["checkpoint"] and (text := shelf.foreign_text(self._entry.folder)):
            data["notes"] = text
        return resume_reply(data | {"project": self._entry.slug, "has_files": bool(project.checkout.git)}, full)

    @contextmanager
    def _naming_it(self) -> Iterator[None]:
        """A refusal's command must act on the same project."""
        try:
            yield
        except Refused as refusal:
            option = f" --project {shlex.quote(self._entry.slug)}"
            refusal.fix = re.sub(r"cockpit (start|checkpoint|finish)\b", lambda said: said[0] + option, refusal.fix)
            raise


def _is_newer(note: Note, resume: dict[str, Any]) -> bool:
    return note.at > max(resume["started_at"] or "", (resume["checkpoint"] or {}).get("at", ""))


def _inherited(note: Note, resume: dict[str, Any]) -> dict[str, Any]:
    """What another tool's file adds. No run stands behind its verification, so that counts as attempted."""
    last = {"at": note.at, "kind": note.kind, "agent": note.agent}
    earlier = [entry for entry in note.trail if entry["at"] != note.at]
    if resume["checkpoint"] and resume["checkpoint"]["at"] >= note.at:
        return {"trail": [*resume["trail"], last | {"work": note.work}, *earlier][:TRAIL]}
    tried = [attempt_json(Check(text)) for text in (note.verification, *note.attempted) if text]
    said = {"done": note.work, "state": note.state, "next": note.next, "blockers": note.blockers, "attempted": tried}
    about = {"checkpoint": last | {"branch": ""}, "other_branch": False, "age_seconds": int(note.age), "verified": []}
    owner = {"owner": note.agent if note.is_active else None, "stale": note.is_silent, "ended": None}
    about |= {"closed_since": False}
    task = {"summary": note.summary, "started_at": note.started_at}
    return said | about | {"trail": earlier[:TRAIL]} | (owner | task if _is_newer(note, resume) else {})
