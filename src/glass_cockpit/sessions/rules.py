"""The table of session rules, and running it on a work tree or a commit."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.findings import Finding, Level, Rule, at_levels
from glass_cockpit.base.text import some, storable
from glass_cockpit.sessions import git_rules, prompt_rules, state_rules
from glass_cockpit.sessions.history import History
from glass_cockpit.sessions.record import Record


class _Row[Finder](NamedTuple):
    find: Finder
    keys: str
    """Of the state. If one is unusable, `state-invalid` has said so and this rule is left out."""
    passed: str
    rule: Rule


_NEXT, _POINT = "next_phase next_prompt sessions_dir", "Point `next_phase` and `next_prompt` at the same open prompt."
_MEND = "`cockpit check --fix`"

# fmt: off
_FILE_RULES: tuple[_Row[Callable[[Record], Iterator[Finding]]], ...] = (
    _Row(state_rules.state_invalid, "", "The state is well formed", Rule(
        "state-invalid", "fail", "`state.json` is gone or does not parse, repeats or lacks a key, or has a wrong type.",
        "Correct it at the line given. Cockpit never writes over it.")),
    _Row(state_rules.next_prompt_missing, _NEXT, "The next prompt exists, or the project is parked", Rule(
        "next-prompt-missing", "fail",
        "`next_prompt` is no file, lies outside the project, or is a word such as `none` in place of null.",
        "Correct the path, or write the prompt: `cockpit new prompt SLUG`.")),
    _Row(state_rules.next_prompt_closed, "next_prompt", "No closed prompt is next", Rule(
        "next-prompt-closed", "fail", "The next prompt is shipped or archived, or has no readable status.",
        f"`cockpit close` completes a close that was cut off. Otherwise: {_POINT}")),
    _Row(state_rules.next_phase_mismatch, _NEXT, "next_phase and next_prompt agree", Rule(
        "next-phase-mismatch", "fail", "`next_phase` matches another prompt than `next_prompt`, or is already shipped.",
        _POINT)),
    _Row(state_rules.parked_with_queue, f"{_NEXT} phases_queued", "No queued phase is forgotten", Rule(
        "parked-with-queue", "fail", "Nothing is next while phases are queued.",
        "Make the first of them next, or move them to `phases_backlog`.")),
    _Row(state_rules.session_log_missing, "last_session_id logs_dir", "The last session has the newest log", Rule(
        "session-log-missing", "fail",
        "`last_session_id` has no log. A warning while it is `pending`, and when a newer log exists.",
        "Correct the id. For a newer log, `cockpit close`.")),
    _Row(state_rules.phase_duplicated, "phases_shipped", "No phase is listed twice", Rule(
        "phase-duplicated", "fail", "A phase is shipped twice, or is both queued and shipped.",
        f"{_MEND}. If it is the prompt that is still queued, `cockpit close`.")),
    _Row(state_rules.phase_without_log, "phases_shipped logs_dir", "No shipped phase lacks its log", Rule(
        "phase-without-log", "fail", "No log names a shipped phase, counted from the first phase that any log names.",
        "Put `phase: NAME` in the frontmatter of the log that shipped it.")),
    _Row(state_rules.migrations_mismatch, "migrations_applied migrations_dir", "The migrations are as listed", Rule(
        "migrations-mismatch", "fail", "`migrations_applied` and the folder differ, or the folder is gone.",
        f"{_MEND}, or correct `migrations_dir`.")),
    _Row(prompt_rules.shipped_log_pending, "", "Every shipped prompt names a log", Rule(
        "shipped-log-pending", "fail", "A shipped prompt names no log.", "Set its `session_log`.")),
    _Row(prompt_rules.shipped_log_missing, "", "The shipped prompts' logs exist", Rule(
        "shipped-log-missing", "fail", "A shipped prompt names a log that is not a file.",
        "Correct its `session_log`, or bring the log back.")),
    _Row(prompt_rules.prompt_unreadable, "", "Every prompt can be read", Rule(
        "prompt-unreadable", "fail",
        "A prompt has broken frontmatter or conflict markers. A warning for no frontmatter or an unknown status.",
        "Correct it at the line given.")),
    _Row(prompt_rules.prompt_chain, "phases_shipped phases_queued logs_dir", "The open prompts' links hold", Rule(
        "prompt-chain", "fail", "An open prompt's `next_after` or `parent_prompt` names nothing, or they form a ring.",
        "Correct the link, or delete it.")),
    _Row(prompt_rules.prompt_unedited, "next_prompt", "No bare template is next", Rule(
        "prompt-unedited", "warn", "The next prompt is still the bare template.", "Write it.")),
    _Row(prompt_rules.segment_missing, "", "The paths in architecture.md exist", Rule(
        "segment-missing", "warn", "A path in `architecture.md` is gone.", "Correct the path, or delete it.")),
)
_GIT_RULES: tuple[_Row[Callable[[Record, History], Iterator[Finding]]], ...] = (
    _Row(git_rules.last_commit_unknown, "last_commit", "last_commit is sealed, or in this branch's history", Rule(
        "last-commit-unknown", "fail",
        "`last_commit` was not sealed by `close`, and is not the id of an ancestor of HEAD. A warning while `pending`.",
        _MEND)),
    _Row(git_rules.unrecorded_work, "", "No work was committed after the state", Rule(
        "unrecorded-work", "warn",
        "Commits that touch more than the session files came after the last change to `state.json`.",
        "`cockpit new log SLUG`, then `cockpit close`.")),
    _Row(git_rules.uncommitted_state, "", "The session files are committed", Rule(
        "uncommitted-state", "warn", "Session files or events are uncommitted or git-ignored.", "Commit them.")),
)
# fmt: on

RULES = (*(row.rule for row in _FILE_RULES), *(row.rule for row in _GIT_RULES))


def session_findings(
    record: Record, checkout: Checkout, commit: str | None = None, no_git: bool = False
) -> list[Finding]:
    """`commit` is the one that the record was read from, if it is not the work tree's."""
    history = None if no_git else History(checkout, record, commit)
    findings = []
    for row in _FILE_RULES:
        findings += _answers(record, row, row.find(record))
    for git_row in _GIT_RULES:
        skipped = [Finding(git_row.rule.name, "na", "git was not asked")]
        findings += _answers(record, git_row, git_row.find(record, history) if history else skipped)
    return findings


def refuse_failures(findings: Iterable[Finding], outcome: str, levels: Mapping[str, Level] = {}) -> None:
    if failures := [finding for finding in at_levels(findings, levels) if finding.status == "fail"]:
        first, others = failures[0], [*dict.fromkeys(failure.rule for failure in failures[1:])]
        more = f" Also failing: {some(others, 5)}." if others else ""
        raise Refused(first.rule, f"{first.message} [{first.rule}]. {outcome}{more}", first.fix or "cockpit check")


def _answers[Finder](record: Record, row: _Row[Finder], findings: Iterable[Finding]) -> list[Finding]:
    name = row.rule.name
    if record.state.unusable.intersection(row.keys.split()):
        return []
    try:
        found = list(findings)
    except CockpitError as error:
        found = [Finding(name, "unknown", f"Not checked: {error.message}", error.fix)]
    except OSError as error:
        found = [Finding(name, "fail", f"{error.filename} cannot be read: {error.strerror}", "Check its permissions")]
    return list(map(_storable, found)) or [Finding(name, "pass", row.passed)]


def _storable(finding: Finding) -> Finding:
    """A file's name need not be UTF-8."""
    message, fix, path = (text and storable(text) for text in (finding.message, finding.fix, finding.path))
    return finding._replace(message=message or "", fix=fix, path=path)
