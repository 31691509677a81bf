"""Deciding what rolling a phase back changes, and finding its commits."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.git import Commit, Git
from glass_cockpit.base.text import nearest
from glass_cockpit.sessions.drafting import blank_prompt
from glass_cockpit.sessions.frontmatter import BLOCK
from glass_cockpit.sessions.history import head_commit
from glass_cockpit.sessions.names import PENDING
from glass_cockpit.sessions.record import OPEN, Prompt, Record
from glass_cockpit.sessions.saving import Edits, unreadable, with_frontmatter
from glass_cockpit.sessions.state import Changes, State, today


class Unshipping(NamedTuple):
    phase: str
    prompt: str
    edits: Edits


def plan_unship(record: Record, typed: str, why: str) -> Unshipping:
    """The state is written first, so that `check` sees an unship that stops there. Running it again completes it."""
    state, phase = record.state, _shipped_phase(record, typed)
    if (prompt := _prompt_of(record, phase)) and prompt.broken:
        raise unreadable(prompt.path, prompt.broken)
    path, content = (prompt.path, record.tree.read(prompt.path)) if prompt else blank_prompt(record, phase)
    content = with_frontmatter(path, content, {"status": ["queued"], "session_id": [PENDING], "session_log": [PENDING]})
    logs = record.linked_logs(prompt) if prompt else []
    shipped = record.without(state.shipped, [phase])
    displaced = [state.next_phase] if state.next_phase and not record.among(state.next_phase, state.queued) else []
    queued = [phase, *record.without([*displaced, *state.queued], [phase, *shipped])]
    changes: Changes = {"updated_at": today(), "next_phase": phase, "next_prompt": path}
    changes |= {"phases_shipped": shipped, "phases_queued": queued}
    if record.among(phase, [state.current_phase or ""]):
        changes["current_phase"] = shipped[-1] if shipped else None
    edits = {
        record.state_path: state.edited(changes),
        path: _with_reason(content, why, logs or _logs_of(record, phase)),
    }
    return Unshipping(phase, path, edits)


def _shipped_phase(record: Record, typed: str) -> str:
    state, prompt = record.state, record.prompt_for(typed)
    is_cut_off = state.next_phase and not (record.next_prompt and record.next_prompt.status in OPEN)
    phases = [*state.shipped, state.next_phase or ""] if is_cut_off else state.shipped
    if phase := record.among(typed, phases) or (prompt and record.among(prompt.name, phases)):
        return phase
    near = nearest(typed, state.shipped, 1)
    fix = f"cockpit unship {shlex.quote(near[0])} --why 'REASON'" if near else "cockpit status"
    raise Refused("phase-not-shipped", f"{typed} is not a shipped phase. Nothing was changed.", fix)


def _logs_of(record: Record, phase: str) -> list[str]:
    return [log for log, named in record.log_phases.items() if isinstance(named, list) and record.among(phase, named)]


def _prompt_of(record: Record, phase: str) -> Prompt | None:
    """By name, else the one prompt that the phase's log shipped, if no other phase has its name."""
    if prompt := record.prompt_for(phase):
        return prompt
    logs, shipped = set(_logs_of(record, phase)), [each for each in record.prompts.values() if each.status == "shipped"]
    linked = [each for each in shipped if logs.intersection(map(record.log_file, record.linked_logs(each)))]
    unclaimed = [each for each in linked if not record.among(each.name, record.state.shipped)]
    return unclaimed[0] if len(unclaimed) == 1 else None


def _with_reason(content: bytes, why: str, logs: list[str]) -> bytes:
    """First in the body, where the next session and `status` will see it."""
    lines = f"**Unshipped on {today()}:** {why}".splitlines()
    lines += [f"It had been shipped by {', '.join(logs)}."] if logs else []
    block = BLOCK.match(content)
    assert block
    newline = b"\r\n" if b"\r\n" in block[1] else b"\n"
    note = b"".join(f"> {line}".rstrip().encode(errors="replace") + newline for line in lines)
    rest = content[block.end() :].removeprefix(newline)
    return block[0].removesuffix(newline) + newline * 2 + note + newline + rest


def commits_of(checkout: Checkout, record: Record, phase: str) -> list[Commit]:
    """From just after the shipped phases last changed before it, to the commit that shipped it. Newest first."""
    if not (checkout.git and head_commit(checkout)):
        return []
    last, first, before = "HEAD", None, None
    for commit, shipped in _shipped_over_time(checkout.git, record.state_path):
        if before is None and record.among(phase, shipped):
            last = commit
        elif before in (None, shipped):
            first, before = commit, shipped
        else:
            break
    # The first state that git has may already hold the phase. Then nothing tells which commits were its own.
    return checkout.git.start_commits(f"{first}..{last}", "--", ".")() if first else []


def _shipped_over_time(git: Git, path: str) -> Iterator[tuple[str, list[str]]]:
    commits = git.lines("rev-list", "HEAD", "--", f":(literal){path}")
    for commit, content in zip(commits, git.blobs([f"{commit}:./{path}" for commit in commits]), strict=True):
        if "phases_shipped" not in (state := State(content)).unusable:
            yield commit, state.shipped
