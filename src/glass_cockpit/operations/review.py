"""`cockpit review` and `cockpit review add`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from msgspec.structs import replace

from glass_cockpit.base.errors import Refused
from glass_cockpit.base.files import read_bytes, which
from glass_cockpit.base.limits import PARSED_SOURCE_BYTES
from glass_cockpit.base.text import Styled, count, shorten
from glass_cockpit.evidence.secret_names import require_no_secret
from glass_cockpit.graph.outside import ToolFailed, tool_seconds
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.review_wording import remark_lines
from glass_cockpit.project.doubts import claims_by_finding, claims_in_doubt
from glass_cockpit.project.gate import write
from glass_cockpit.project.reviewing import finding_events, pinned, review_project
from glass_cockpit.project.view import Project
from glass_cockpit.review.events import Remark, Severity
from glass_cockpit.review.ocr import is_configured, ocr_remarks
lazy from glass_cockpit.project.structure import project_files

_OCR_SECONDS = 300


def review(project: Project, *, all_: Annotated[bool, Doc("Look at every line, changed or not.")] = False) -> Reply:
    """Review the changed lines for what puts a result in doubt, such as a loosened grader.

    Exits 0 whatever it finds. If open-code-review is on PATH and has a model, it sends the changes to that model.
    """
    project.require_project()
    notes = list(_ask_ocr(project))
    findings, problems = review_project(project, whole=project_files(project) if all_ else ())
    claims = claims_by_finding(claims_in_doubt(project, findings))
    lines = [line for found in findings for line in remark_lines(found, claims.get(found, []))]
    lines += [(Styled("warn", "warn"), f" {path} {problem}") for path, problem in problems.items()]
    clean = "No findings." if all_ else "No findings on changed lines. For every line: cockpit review --all"
    silence = "To silence one, end its line with the comment `cockpit: ignore[RULE]`."
    data = {
        "findings": [_as_json(found, claims.get(found, [])) for found in findings],
        "problems": [{"path": path, "problem": problem} for path, problem in problems.items()],
        "notes": notes,
    }
    return Reply(data, [*lines, f"{count(len(findings), 'finding')}. {silence}" if findings else clean, *notes])


def _as_json(found: Remark, claims: list[str]) -> dict[str, Any]:
    said = {"rule": found.rule, "path": found.path, "line": found.line, "severity": found.severity}
    return said | {"message": found.message, "by": found.by or None, "claims": claims}


def _ask_ocr(project: Project) -> Iterator[str]:
    """Its findings are logged, since they cannot be derived again. Yields what to say of it."""
    checkout = project.checkout
    if not is_configured(os.environ, checkout.home):
        yield from ["ocr has no model configured, so only the built-in rules ran."] if which("ocr") else []
    elif checkout.top and project.differing:
        try:
            remarks = ocr_remarks(checkout.top, tool_seconds(_OCR_SECONDS, project.patience))
        except ToolFailed as error:
            yield project.redact(f"These are the built-in findings only: open-code-review (ocr) {error}.")
            return
        found = []
        for remark in remarks:
            path = checkout.name(os.path.normpath(os.path.join(checkout.top, remark.path)))
            with suppress(OSError, ValueError):
                if checkout.contains(checkout.path(path)):
                    found.append(pinned(project, replace(remark, path=path, message=shorten(remark.message, 2000))))
        if finding_events(project, found):
            write(project, "review", lambda: finding_events(project, found))
        yield f"open-code-review (ocr) sent the changes to your model, which gave {count(len(found), 'finding')}."


def add(
    project: Project,
    path: Annotated[str, Doc("The file.", "FILE")],
    line: Annotated[int, Doc("The line that it is about.")],
    message: Annotated[str, Doc("What is wrong.")],
    *,
    severity: Annotated[Severity, Doc("By default medium, which like high puts claims in doubt.")] = "medium",
) -> Reply:
    """Record a finding of your own. It lasts as long as its line."""

    def finding() -> Remark:
        text, name = (
            project.text(message, "The message"),
            require_no_secret(_file_with(project, path, line), project.redact),
        )
        return pinned(project, Remark("recorded", name, line, severity, text, by=project.actor.name))

    write(project, "review add", lambda: finding_events(project, [finding()]))
    claims = list(claims_in_doubt(project, [found := finding()]))
    return Reply(_as_json(found, claims), list(remark_lines(found, claims)))


def _file_with(project: Project, typed: str, line: int) -> str:
    checkout = project.checkout
    for name in checkout.names_for(typed):
        if checkout.contains(checkout.path(name)) and project.ledger.disk.file(name):
            lines = read_bytes(checkout.path(name), PARSED_SOURCE_BYTES).splitlines()
            if 0 < line <= len(lines) and lines[line - 1].strip():
                return name
            message = f"{name} has {count(len(lines), 'line')}, and no text on line {line}. Nothing was saved."
            raise Refused("line-not-found", message, "Give the line that the finding is about.")
    raise Refused("file-not-found", f"{typed} is no file of this project. Nothing was saved.", "Check the path.")
