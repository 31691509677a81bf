"""The rules about prompts, and about the map of the code."""

from collections.abc import Iterator
lazy from graphlib import CycleError, TopologicalSorter

from glass_cockpit.base.findings import Finding
from glass_cockpit.sessions.names import stem
from glass_cockpit.sessions.record import OPEN, STATUSES, Prompt, Record, split_commas
from glass_cockpit.sessions.templates import PROMPT, is_bare
lazy from glass_cockpit.sessions.segments import is_gone, mentions

_LINKS = ("next_after", "parent_prompt")


def _shipped(record: Record) -> list[Prompt]:
    return [prompt for prompt in record.prompts.values() if prompt.status == "shipped"]


def _linking(prompt: Prompt) -> str:
    return f"In {prompt.path}, set session_log to the path of the log that shipped it"


def shipped_log_pending(record: Record) -> Iterator[Finding]:
    for prompt in _shipped(record):
        if not record.linked_logs(prompt):
            fix = "cockpit close" if prompt == record.next_prompt and record.is_half_closed else _linking(prompt)
            yield Finding(
                "shipped-log-pending", "fail", f"{prompt.path} is shipped, but names no log", fix, prompt.path
            )


def shipped_log_missing(record: Record) -> Iterator[Finding]:
    for prompt in _shipped(record):
        for log in record.linked_logs(prompt):
            if not record.log_file(log):
                message = f"{prompt.path} is shipped, but its log {log} is not a file of the project"
                yield Finding("shipped-log-missing", "fail", message, _linking(prompt), prompt.path)


def prompt_unreadable(record: Record) -> Iterator[Finding]:
    rule = "prompt-unreadable"
    for path, status, fields, broken in record.prompts.values():
        if broken:
            yield Finding(rule, "fail", broken.describe(path), f"Correct {path} there", path, broken.line)
        elif status not in STATUSES:
            lack = "no frontmatter" if fields is None else f"the unknown status {status!r}" if status else "no status"
            fix = f"Start it with frontmatter whose status is one of: {', '.join(STATUSES)}"
            yield Finding(rule, "warn", f"{path} has {lack}", fix, path, 1)


def prompt_chain(record: Record) -> Iterator[Finding]:
    """A shipped prompt's links are history."""
    links = {prompt.path: list[str]() for prompt in record.open_prompts}
    others: set[str] = set()
    for prompt in record.open_prompts:
        for key, name in _links(record, prompt):
            if target := record.prompt_for(name):
                links[prompt.path] += [target.path] if target.status in OPEN else []
            elif not record.log_file(name) and record.key(name) not in (others := others or _other_names(record)):
                message = f"{prompt.path}: {key} is {name}, which is no prompt, phase or session"
                yield Finding("prompt-chain", "fail", message, f"Correct {key} there, or delete it", prompt.path)
    for ring in _rings(links) if any(links.values()) else ():
        message = f"These prompts wait for each other: {' → '.join(map(stem, ring))}"
        yield Finding("prompt-chain", "fail", message, f"In {ring[0]}, delete the link to {stem(ring[1])}", ring[0])


def _links(record: Record, prompt: Prompt) -> list[tuple[str, str]]:
    return [(key, name) for key in _LINKS for name in linked_names(record, prompt, key)]


def linked_names(record: Record, prompt: Prompt, key: str) -> list[str]:
    values = prompt.values(key)
    return values if len(values) == 1 and record.prompt_for(values[0]) else split_commas(values)


def _other_names(record: Record) -> set[str]:
    """Phases that have no prompt, and sessions by their id, their day and number, or their slug."""
    state = record.state
    phases = [*state.shipped, *state.queued, *state.backlog, state.current_phase or ""]
    phases += [phase for named in record.log_phases.values() if isinstance(named, list) for phase in named]
    sessions = [name for log in record.logs for name in (log, log[:12], log[13:])]
    return set(map(record.key, [*phases, *sessions, state.next_phase or ""]))


def _rings(links: dict[str, list[str]]) -> Iterator[list[str]]:
    while True:
        try:
            return TopologicalSorter(links).prepare()
        except CycleError as error:
            yield (ring := error.args[1][::-1])
            links = {path: targets for path, targets in links.items() if path not in ring}


def prompt_unedited(record: Record) -> Iterator[Finding]:
    if (prompt := record.next_prompt) and prompt.status in OPEN and is_bare(record, prompt.path, PROMPT):
        message = f"The next prompt, {prompt.path}, is still the bare template"
        yield Finding("prompt-unedited", "warn", message, "Write its goal, scope and verification", prompt.path)


def segment_missing(record: Record) -> Iterator[Finding]:
    if not (page := record.tree.find(f"{record.home}/architecture.md")):
        yield Finding("segment-missing", "na", "The project has no architecture.md")
        return

    for segment, line, paths in mentions(record):
        for path in paths:
            if is_gone(record, path):
                message = f"{page}, line {line}: {path}{f' of {segment}' if segment else ''} is gone"
                yield Finding("segment-missing", "warn", message, "Correct the path there, or delete it", page, line)
