"""The templates of prompts, logs and audits. A project's own copy wins over the packaged one."""

import os
import re
from collections.abc import Mapping

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.limits import MARKDOWN_BYTES
from glass_cockpit.sessions.frontmatter import Broken, body
from glass_cockpit.sessions.record import Prompt, Record
from glass_cockpit.sessions.state import today
lazy from glass_cockpit.sessions.saving import unreadable

PROMPT, LOG, AUDIT = "templates/session-prompt.md", "templates/session-log.md", "templates/audit-brief.md"
_NAME_SLOTS = ("<id>-<slug>", "<phase-id>", "<slug>")
_DATE_SLOT = "YYYY-MM-DD"


def packaged(name: str) -> bytes:
    return read_bytes(os.path.join(os.path.dirname(__file__), "starter", name))


def template(record: Record, name: str) -> bytes:
    own = record.tree.find(f"{record.home}/{name}")
    if len(content := record.tree.read(own) if own else packaged(name)) > MARKDOWN_BYTES:
        raise unreadable(f"{record.home}/{name}", Broken("it is larger than 4 MB"))
    return content


def filled(content: bytes, slots: Mapping[str, str]) -> bytes:
    """In one pass, so that a value is never taken for a slot."""
    values = {slot.encode(): os.fsencode(value) for slot, value in slots.items()}
    return re.sub(b"|".join(map(re.escape, values)), lambda slot: values[slot[0]], content)


def prompt_slots(phase: str) -> dict[str, str]:
    return {_DATE_SLOT: today(), **dict.fromkeys(_NAME_SLOTS, phase)}


def is_bare(record: Record, prompt: Prompt) -> bool:
    """Whether it has the template's words, but for those that fill a slot."""
    words = body(record.tree.read(prompt.path)).split()
    for content in (template(record, PROMPT), packaged(PROMPT)):
        blank = body(content).split()
        if len(blank) == len(words) and all(map(_is_unchanged, blank, words, strict=True)):
            return True
    return False


def _is_unchanged(blank: str, word: str) -> bool:
    return blank == word or any(slot in blank for slot in (_DATE_SLOT, *_NAME_SLOTS))
