"""What `task`, `hypothesis` and `premise` share: each adds one, updates one, shows one, or lists them."""

import re
from collections.abc import Iterable

from glass_cockpit.base.errors import Refused
from glass_cockpit.operations.card_wording import card_reply, cards_reply
from glass_cockpit.operations.definition import Reply
from glass_cockpit.project.cards import cards, find_card
from glass_cockpit.project.gate import Decide, write
from glass_cockpit.project.view import Project
from glass_cockpit.research.lookup import LETTERS, find_id


class Subject:
    def __init__(self, project: Project, noun: str, plural: str, typed_id: str | None, title: str | None) -> None:
        project.require_project()
        # `cockpit task T-7k2f --status done` means that task, not a new one with an id for a title.
        if typed_id is None and re.fullmatch(rf"(?i){LETTERS[noun]}-[0-9a-z]{{1,8}}", title or ""):
            typed_id, title = title, None
        self._project, self._noun, self._plural, self.typed_id, self._title = project, noun, plural, typed_id, title

    def existing(self) -> str | None:
        return None if self.typed_id is None else find_id(self._project.log.index, self._noun, self.typed_id)

    def checked_title(self) -> str | None:
        if self._title is None and self.typed_id is None:
            message = f"Say which {self._noun} this is about. Nothing was saved."
            raise Refused(f"{self._noun}-unnamed", message, "Give the text of a new one, or the id of one to update.")
        return None if self._title is None else self._project.text(self._title, f"The {self._noun}")

    def reply(self, decide: Decide, given: Iterable[object]) -> Reply:
        """Writes if any field was given."""
        project, noun = self._project, self._noun
        if any(value is not None for value in [self._title, *given]):
            return card_reply(find_card(project, getattr(write(project, noun, decide)[0], noun), [noun]))
        if name := self.existing():
            return card_reply(find_card(project, name, [noun]))
        return cards_reply(self._plural, cards(project, [noun]), f"No {self._plural} yet: cockpit {noun} TEXT")
