"""The rules that hold `state.json` to the files that it names."""

import json
from collections import Counter
from collections.abc import Iterator
lazy import difflib
lazy import shlex

from glass_cockpit.base.findings import Finding, Status
from glass_cockpit.base.text import count, nearest, some
from glass_cockpit.sessions.frontmatter import Broken
from glass_cockpit.sessions.migrations import compare_migrations
from glass_cockpit.sessions.names import clean_path, is_absent, is_outside, stem
from glass_cockpit.sessions.record import OPEN, Record, split_commas

MEND = "cockpit check --fix"


def at_key(record: Record, key: str, rule: str, message: str, fix: str, status: Status = "fail") -> Finding:
    return Finding(rule, status, message, fix, record.state_path, record.state.line(key))


def _setting(record: Record, **values: str | None) -> str:
    pairs = " and ".join(f'"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in values.items())
    return f"In {record.state_path}, set {pairs}"


def _pointing_on(record: Record) -> str:
    """The fix for a pointer that leads nowhere: the first open phase, else a prompt for it, else parking."""
    state = record.state
    named = [] if is_absent(state.next_phase or "") else [state.next_phase or ""]
    for phase in record.without([*named, *state.queued], state.shipped):
        if (prompt := record.prompt_for(phase)) and prompt.status in OPEN:
            return _setting(record, next_phase=phase, next_prompt=prompt.path)
        if not prompt and not record.next_prompt:
            return f"cockpit new prompt {shlex.quote(phase)}"
    for prompt in record.open_prompts:
        if not record.among(prompt.name, state.shipped):
            return _setting(record, next_phase=prompt.name.lower(), next_prompt=prompt.path)
    return _setting(record, next_phase=None, next_prompt=None) + (", and empty phases_queued" if state.queued else "")


def state_invalid(record: Record) -> Iterator[Finding]:
    for broken, fix in record.state.problems:
        yield Finding("state-invalid", "fail", broken.describe(record.state_path), fix, record.state_path, broken.line)


def next_prompt_missing(record: Record) -> Iterator[Finding]:
    written = record.state.next_prompt
    if record.state.is_parked or record.next_prompt:
        return
    if written is None:
        message, fix = f"next_phase is {record.state.next_phase}, but next_prompt is null", _pointing_on(record)
    elif is_absent(written.strip()):
        message, fix = f"next_prompt is the word {written!r}, where nothing is written as null", _pointing_on(record)
    else:
        is_out = is_outside(clean_path(written)) or record.file(written)
        message = f"next_prompt is {written}, which {'lies outside the project' if is_out else 'is not a file'}"
        fix = _pointing_on(record) if is_out else _nearest_prompt(record, written)
    yield at_key(record, "next_prompt", "next-prompt-missing", message, fix)


def _nearest_prompt(record: Record, written: str) -> str:
    paths = {prompt.name.lower(): prompt.path for prompt in record.open_prompts}
    near = [paths[name] for name in difflib.get_close_matches(stem(written).lower(), paths, 1, cutoff=0.75)]
    if same := record.prompt_for(written) or record.prompt_for(record.state.next_phase or ""):
        return _setting(record, next_prompt=same.path) if same.status in OPEN else _pointing_on(record)
    draft = f"cockpit new prompt {shlex.quote(stem(written))}"
    return f"{_setting(record, next_prompt=near[0])}, or: {draft}" if near else draft


def next_prompt_closed(record: Record) -> Iterator[Finding]:
    if not (prompt := record.next_prompt) or prompt.status in OPEN:
        return
    if prompt.status not in ("shipped", "archived"):
        message = f"The next prompt, {prompt.path}, has no readable status"
        fix = f"Give {prompt.path} frontmatter with `status: queued`"
    elif record.is_half_closed:
        message = f"{prompt.path} is shipped but still next: the close of {record.new_logs[-1]} was not completed"
        fix = "cockpit close"
    else:
        message, fix = f"The next prompt, {prompt.path}, is already {prompt.status}", _pointing_on(record)
    yield at_key(record, "next_prompt", "next-prompt-closed", message, fix)


def next_phase_mismatch(record: Record) -> Iterator[Finding]:
    phase, prompt = record.state.next_phase, record.next_prompt
    if phase and record.among(phase, record.state.shipped):
        message, fix = f"next_phase is {phase}, which is already shipped", _pointing_on(record)
    elif not prompt or (phase and record.key(phase) == record.key(prompt.name)):
        return
    elif not phase or is_absent(phase):
        message = f"next_prompt is {prompt.path}, but next_phase names no phase"
        fix = _setting(record, next_phase=record.among(prompt.name, record.state.queued) or prompt.name.lower())
    elif (other := record.prompt_for(phase)) and other != prompt:
        message = f"next_phase is {phase}, whose prompt is {other.path}, but next_prompt is {prompt.path}"
        fix = _pointing_on(record)
    else:
        return
    yield at_key(record, "next_phase", "next-phase-mismatch", message, fix)


def parked_with_queue(record: Record) -> Iterator[Finding]:
    if record.state.is_parked and (queued := record.without(record.state.queued, record.state.shipped)):
        message = f"Nothing is next, but the queue holds {some(queued)}"
        yield at_key(record, "next_phase", "parked-with-queue", message, _pointing_on(record))


def session_log_missing(record: Record) -> Iterator[Finding]:
    state, key, rule = record.state, "last_session_id", "session-log-missing"
    if state.has_session and not record.log_file(state.last_session_id):
        message = f"last_session_id is {state.last_session_id}, but {state.logs_dir} has no such log"
        fix = _setting(record, last_session_id="".join(nearest(state.last_session_id, record.logs, 1)) or "pending")
        yield at_key(record, key, rule, message, f"{fix}, or bring the log back")
    elif record.new_logs:
        message = f"{record.new_logs[-1]} is newer than the last session that was closed"
        yield at_key(record, key, rule, message, "cockpit close, with --unfinished if the phase is still open", "warn")
    elif not state.has_session:
        fix = "When the first session ends: cockpit new log SLUG, then cockpit close"
        yield at_key(record, key, rule, "No session has been closed yet", fix, "warn")


def phase_duplicated(record: Record) -> Iterator[Finding]:
    shipped, rule = record.state.shipped, "phase-duplicated"
    times = Counter(map(record.key, shipped))
    if twice := {record.key(phase): phase for phase in shipped if times[record.key(phase)] > 1}:
        yield at_key(record, "phases_shipped", rule, f"Shipped twice: {some(list(twice.values()), 10)}", MEND)
    if both := [phase for phase in record.state.queued if record.key(phase) in times]:
        yield at_key(record, "phases_queued", rule, f"Both queued and shipped: {some(both, 10)}", MEND)
    for phase in record.without(record.state.queued, shipped):
        if (ahead := record.prompt_for(phase)) and ahead.status == "shipped" and ahead != record.next_prompt:
            fix = f"Set the status of {ahead.path} to queued, or move {phase} to phases_shipped"
            yield at_key(record, "phases_queued", rule, f"{phase} is queued, but {ahead.path} is shipped", fix)
    if prompt := record.left_open:
        message = f"{record.state.current_phase} is shipped, but {prompt.path} is still {prompt.status}"
        fix = "Set its status to shipped, and its session_log" if record.new_logs else "cockpit close"
        yield Finding(rule, "fail", f"{message}: its close was not completed", fix, prompt.path)


def phase_without_log(record: Record) -> Iterator[Finding]:
    """Projects begin to name phases in their logs at some point, and owe nothing for the time before."""
    if not (shipped := record.state.shipped):
        return
    values = [value for found in record.log_phases.values() if isinstance(found, list) for value in found]
    named = set(map(record.key, values + split_commas([value for value in values if "," in value])))
    first = next((place for place, phase in enumerate(shipped) if record.key(phase) in named), len(shipped))
    if not (unnamed := [phase for phase in dict.fromkeys(shipped[first:]) if record.key(phase) not in named]):
        return
    broken = [found.describe(path) for path, found in record.log_phases.items() if isinstance(found, Broken)]
    hint, line = f" (unread: {broken[0]})" if broken else "", record.state.line("phases_shipped")
    for phase in unnamed:
        fix = f"Put `phase: {phase}` in the frontmatter of the log that shipped it"
        message = f"{phase} is shipped, but no log names it{hint}"
        yield Finding("phase-without-log", "fail", message, fix, record.state_path, line)


def migrations_mismatch(record: Record) -> Iterator[Finding]:
    found, key, rule = compare_migrations(record), "migrations_applied", "migrations-mismatch"
    if found.is_gone and found.lost:
        where = f"{found.folder} is gone" if found.folder else "no migrations_dir says where"
        fix = f'In {record.state_path}, set "migrations_dir" to their folder, or empty "{key}"'
        yield at_key(record, key, rule, f"The state lists {count(len(found.lost), 'migration')}, but {where}", fix)
    elif found.is_gone or not record.state.values.keys() & {key, "migrations_dir"}:
        yield Finding(rule, "na", "The state tracks no migrations")
    elif found.lost or found.unlisted:
        sides = [
            (f"in {found.folder} but not listed", found.unlisted),
            (f"listed but not in {found.folder}", found.lost),
        ]
        message = "Migrations " + "; ".join(f"{side}: {some(names, 10)}" for side, names in sides if names)
        # With no list at all, the state claims nothing that is false.
        yield at_key(record, key, rule, message, MEND, "fail" if key in record.state.values else "warn")
