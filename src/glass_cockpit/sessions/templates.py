"""The templates of prompts, logs and audits. A project's own copy wins over the packaged one."""

import os
import re
from collections.abc import Mapping

from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.limits import MARKDOWN_BYTES
from glass_cockpit.sessions.frontmatter import Broken, body
from glass_cockpit.sessions.pages import is_rule
from glass_cockpit.sessions.record import Record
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


def log_slots(number: str, slug: str, prompt: str) -> dict[str, str]:
    return {_DATE_SLOT: today(), "YY-MM-DD-NNN": number, "YY-MM-DD": number[:8], "<id>-<slug>": prompt, "<slug>": slug}


def is_bare(record: Record, path: str, name: str) -> bool:
    """Whether nobody has written in a page that came from this template: it has no line that the template lacks."""
    blanks = _lines(template(record, name)) + _lines(packaged(name))
    return all(any(_is_unchanged(blank, line) for blank in blanks) for line in _lines(record.tree.read(path)))


def _lines(content: bytes) -> list[list[str]]:
    """As words, since formatters change the spaces and the rules."""
    return [line.split() for line in body(content).splitlines() if not is_rule(line.strip())]


def _is_unchanged(blank: list[str], line: list[str]) -> bool:
    """Any word may fill a slot."""
    return len(blank) == len(line) and all(
        was == word or any(slot in was for slot in ("YY-MM-DD", *_NAME_SLOTS))
        for was, word in zip(blank, line, strict=True)
    )
