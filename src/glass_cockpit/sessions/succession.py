"""Which prompt is next after a close."""

import shlex
from typing import NamedTuple

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import nearest, some
from glass_cockpit.sessions.names import stem
from glass_cockpit.sessions.prompt_rules import linked_names
from glass_cockpit.sessions.record import OPEN, Prompt, Record
from glass_cockpit.sessions.saving import unreadable
from glass_cockpit.sessions.state import Changes

UNCHANGED = "Nothing was changed."


class Intent(NamedTuple):
    next: str | None = None
    park: bool = False
    unfinished: bool = False


def open_prompt(record: Record, name: str) -> Prompt:
    if not (prompt := record.prompt_for(name)):
        near = nearest(name.lower(), [prompt.name.lower() for prompt in record.open_prompts], 3)
        message = f"No prompt matches {name}{f'; the nearest: {some(near)}' if near else ''}. {UNCHANGED}"
        raise Refused("next-prompt-missing", message, f"cockpit new prompt {shlex.quote(name)}")
    if prompt.broken:
        raise unreadable(prompt.path, prompt.broken)
    if prompt.status not in OPEN:
        message = f"{prompt.path} cannot be next: its status is {prompt.status or 'missing'}. {UNCHANGED}"
        raise Refused("next-prompt-closed", message, "Give --next a prompt whose status is queued.")
    return prompt


def following_prompt(record: Record, intent: Intent, shipped: dict[str, Prompt | None]) -> Prompt | None:
    """The first in the queue that waits for no open prompt. With no queue, the one open prompt that is ready."""
    names = [*shipped, *(prompt.name for prompt in shipped.values() if prompt)]
    queue = record.without(record.state.queued, [*names, *record.state.shipped])
    if intent.park and queue:
        message = f"The project cannot be parked while the queue holds {some(queue)}. {UNCHANGED}"
        raise Refused("parked-with-queue", message, f"cockpit close --next {shlex.quote(queue[0])}")
    if intent.park or (intent.unfinished and record.next_prompt):
        return None if intent.park else record.next_prompt
    left = {prompt.path: prompt for prompt in record.open_prompts if prompt not in shipped.values()}
    waiting = _waiting(record, left)
    for phase in queue:
        if not (prompt := record.prompt_for(phase)) or prompt.path not in waiting:
            return open_prompt(record, phase)
    if len(ready := [prompt for path, prompt in left.items() if path not in waiting]) > 1:
        message = f"Any of {some([prompt.name for prompt in ready])} could be next. {UNCHANGED}"
        raise Refused("next-unclear", message, f"cockpit close --next {shlex.quote(ready[0].name.lower())}")
    return next(iter(ready or left.values()), None)


def _waiting(record: Record, left: dict[str, Prompt]) -> set[str]:
    """A prompt waits for the one that it comes after, and a parent for its slices."""

    def open_links(prompt: Prompt, key: str) -> list[str]:
        targets = map(record.prompt_for, linked_names(record, prompt, key))
        return [target.path for target in targets if target and target.path in left]

    parents = {parent for prompt in left.values() for parent in open_links(prompt, "parent_prompt")}
    return parents | {path for path, prompt in left.items() if open_links(prompt, "next_after")}


def pointers_to(record: Record, following: Prompt | None, typed: str | None) -> Changes:
    """The phase is spelled as the state has it, else as it was typed."""
    if not following:
        return {"next_phase": None, "next_prompt": None}
    if following == record.next_prompt:
        return {}
    known = [*record.state.queued, *record.state.backlog]
    phase = record.among(following.name, known) or stem(typed or following.name).lower()
    return {"next_phase": phase, "next_prompt": following.path}
