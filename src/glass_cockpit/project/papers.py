"""The documents of a project that cite claims. Only those, and those that changed, are ever read again."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from glass_cockpit.base.cache import code_stamp
from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.findings import Finding
from glass_cockpit.base.hashing import digest, is_settled, signature
from glass_cockpit.base.limits import MARKDOWN_BYTES
from glass_cockpit.evidence.papers.marks import SIGN, is_document, marks_in
from glass_cockpit.project.own_files import without_own_files
from glass_cockpit.project.view import Project
lazy from glass_cockpit.evidence.papers.rules import document_findings
lazy from glass_cockpit.evidence.walking import walk, walk_visible


def paper_findings(project: Project, hurried: bool) -> list[Finding]:
    try:
        documents = _documents(project)
    except CockpitError as error:
        return [Finding("number-unsupported", "unknown", f"documents cannot be listed: {error.message}", error.fix)]
    if not documents:
        return []
    verdicts, cache = project.verdicts(hurried), project.hasher.cache
    seen = [code_stamp("evidence", "evidence/papers"), [*documents], [*map(signature, documents.values())], verdicts]
    stamp = digest(msgspec.json.encode(seen))
    if kept := cache.get("papers", stamp):
        return [Finding(*row) for row in msgspec.json.decode(kept)]
    by_id = {verdict.id: verdict for verdict in verdicts}
    findings = [found for name, stat in documents.items() for found in _of_document(project, name, stat, by_id)]
    if all(map(is_settled, documents.values())):
        cache.put("papers", stamp, msgspec.json.encode(findings))
    return findings


def citing_lines(project: Project, claim_id: str) -> list[dict[str, Any]]:
    """Each has `path`, `line` and `text`."""
    found = []
    for name in _documents(project):
        with suppress(OSError):
            lines = (content := read_bytes(project.checkout.path(name), MARKDOWN_BYTES)).splitlines()
            numbers = {mark.line for mark in marks_in(name, content) if _names(mark.claims, claim_id)}
            texts = {number: lines[number - 1].decode("utf-8-sig", "replace").strip() for number in sorted(numbers)}
            found += [{"path": name, "line": number, "text": text} for number, text in texts.items()]
    return found


def _names(typed: list[str], claim_id: str) -> bool:
    return any(claim_id[2:].startswith(word.lower().removeprefix("c-")) for word in typed)


def _of_document(project: Project, name: str, stat: os.stat_result, verdicts: dict[str, Any]) -> Iterable[Finding]:
    try:
        content = read_bytes(project.checkout.path(name), MARKDOWN_BYTES)
    except OSError as error:
        return [Finding("number-unsupported", "unknown", f"{name}: {error.strerror}", "Make it readable.", name)]
    if stat.st_size > MARKDOWN_BYTES:
        return [Finding("number-unsupported", "unknown", f"{name} is larger than 4 MB", "Split it.", name)]
    # A line that cites one claim for two numbers has one problem if that claim has.
    return dict.fromkeys(document_findings(name, marks_in(name, content), verdicts))


def _documents(project: Project) -> dict[str, os.stat_result]:
    found = {}
    for name in without_own_files(project, sorted(set(_within(project, _candidates(project))))):
        with suppress(FileNotFoundError, NotADirectoryError):
            found[name] = os.stat(project.checkout.path(name))
    return found


def _within(project: Project, names: Iterable[str]) -> Iterator[str]:
    """A folder among them is a submodule, a repository of its own, or a project without git."""
    for name in names:
        if not os.path.isdir(path := project.checkout.path(name)):
            yield name
            continue

        files = walk_visible(path, ()) if os.path.exists(f"{path}/.git") else walk(path, ["*"])
        inside = (os.path.normpath(f"{name}/{as_name(file)}") for file in files if is_document(file))
        yield from (file for file in inside if _may_cite(project, file))


def _candidates(project: Project) -> list[str]:
    """What is kept holds for a commit: the files that cited, and those that then differed from it."""
    if not ((git := project.checkout.git) and project.work_tree):
        return ["."]
    cache, stamp, commit = project.hasher.cache, f"{SIGN!r} {project.config.ignore}", project.work_tree.commit
    stored = cache.get("citing files", stamp)
    then, names = msgspec.json.decode(stored) if stored else ("", [])
    try:
        moved = (
            [] if then == commit else git.paths("diff", "--name-only", "-z", "--relative", "--no-renames", then, commit)
        )
    except CockpitError:
        then = ""
    if not then:
        moved = git.visible()
    differing = [name for name in project.differing if _could_be_one(project, name)]
    looked_at = {*names, *(name for name in map(as_name, moved) if _could_be_one(project, name)), *differing}
    citing = sorted(name for name in looked_at if _may_cite(project, name))
    if (fresh := msgspec.json.encode([commit, sorted({*citing, *differing})])) != stored:
        cache.put("citing files", stamp, fresh)
    return citing


def _could_be_one(project: Project, name: str) -> bool:
    return is_document(name) or os.path.isdir(f"{project.checkout.root}/{name}")


def _may_cite(project: Project, name: str) -> bool:
    """A link is left to the file that it leads to. What cannot be read now may cite."""
    if os.path.islink(path := project.checkout.path(name)):
        return False
    try:
        content = read_bytes(path, MARKDOWN_BYTES + 1)
    except OSError:
        return True
    return len(content) > MARKDOWN_BYTES or bool(re.search(SIGN, content))
