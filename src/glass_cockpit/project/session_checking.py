"""The session rules, on the work tree or on a commit. A project that has no sessions imports none of them."""

import os

from glass_cockpit.base.checkout import STATE_FILES, Checkout
from glass_cockpit.base.config import CONFIG_FILE, Config, parse_config
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.findings import Finding, at_levels, worst_first
lazy from glass_cockpit.sessions.record import Record, find_record
lazy from glass_cockpit.sessions.rules import session_findings
lazy from glass_cockpit.sessions.tree import CommitTree, DiskTree, Tree

_HOMES = [os.path.dirname(path) for path in STATE_FILES]


def work_tree_record(checkout: Checkout) -> Record | None:
    if not _has_home(checkout):
        return None

    return find_record(DiskTree(checkout))


def check_sessions(checkout: Checkout, config: Config, no_git: bool = False) -> list[Finding]:
    """Worst first, at the project's levels. Empty for a project that does not use sessions."""
    if not (_has_home(checkout) or "sessions" in config.parts):
        return []

    return _findings(DiskTree(checkout), checkout, config, None, no_git)


def check_commit(checkout: Checkout, revision: str, no_git: bool = False) -> list[Finding]:
    """As `check_sessions`, by that commit's own files and settings."""
    if not checkout.git:
        raise Refused("no-git", f"There is no git here, so there is no commit {revision}.", "cockpit check")
    if not (commit := checkout.git.commit_id(revision)):
        raise CockpitError("commit-not-found", f"{revision} is not a commit of this repository.", "git log --oneline")
    tree = CommitTree(checkout.git, commit, checkout.prefix)
    config = parse_config(tree.read(CONFIG_FILE)) if tree.find(CONFIG_FILE) else Config()
    return _findings(tree, checkout, config, commit, no_git)


def _has_home(checkout: Checkout) -> bool:
    return any(os.path.isdir(f"{checkout.root}/{home}") for home in _HOMES)


def _findings(tree: Tree, checkout: Checkout, config: Config, commit: str | None, no_git: bool) -> list[Finding]:
    record = find_record(tree)
    findings = session_findings(record, checkout, commit, no_git) if record else _lost_state(tree, config)
    return worst_first(at_levels(findings, config.rules))


def _lost_state(tree: Tree, config: Config) -> list[Finding]:
    """Deleting the state must not turn the gate off."""
    homes = [home for home in _HOMES if tree.exists(f"{home}/state.json") or tree.find(f"{home}/now.md")]
    if not (homes or "sessions" in config.parts):
        return []
    path = f"{(homes or _HOMES)[0]}/state.json"
    fix = "Bring it back from git, or start again: cockpit init --only sessions"
    return [Finding("state-invalid", "fail", f"The project uses sessions, but has no file {path}", fix, path)]
