"""Carrying out one call, and wording its reply."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from glass_cockpit.base.actor import Actor
from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError, Refused, explained
from glass_cockpit.operations.definition import Reply
from glass_cockpit.operations.table import OPERATIONS
from glass_cockpit.operations.wording import error_lines, plain_text
from glass_cockpit.project.view import Project

# Some clients give up at 60 s, and we promise 45.
PATIENCE_SECONDS = 40
_PAGE_CHARACTERS = 16_000


class Call(NamedTuple):
    root: str
    actor: Actor
    operation: str
    arguments: dict[str, Any]

    @property
    def runs_a_command(self) -> bool:
        return self.operation in ("run", "rerun") or bool(self.arguments.get("verify"))

    def project(self) -> Project:
        return Project(Checkout(self.root), self.actor, patience=PATIENCE_SECONDS)


class Answer(NamedTuple):
    text: str
    is_error: bool = False


def carry_out(call: Call) -> Answer:
    is_of_the_fleet = call.operation.startswith("fleet") or "project_" in call.arguments
    work = partial(OPERATIONS[call.operation].call, arguments=call.arguments)
    return answered(call.project(), work, needs_project=not is_of_the_fleet)


def answered(project: Project, work: Callable[[Project], Reply], needs_project: bool = True) -> Answer:
    """The one place where this surface words an error."""
    try:
        if needs_project and not project.checkout.is_project:
            message = f"{project.checkout.root} is not a project. Nothing was changed."
            fix = "Call cockpit_overview with repo, a project's path. To set one up there: git init && cockpit init"
            raise Refused("no-project", message, fix)
        reply = work(project)
        return Answer(f"{_heading(project)}\n{plain_text([*reply.lines, *reply.notes])}")
    except Exception as error:
        return Answer(f"{_heading(project)}\n{plain_text(error_lines(explained(error)))}", is_error=True)


def _heading(project: Project) -> str:
    checkout = project.checkout
    try:
        branch = (checkout.git.head.branch or "no branch") if checkout.git else "no git"
    except CockpitError:
        branch = "git cannot read it"
    return plain_text([f"[{checkout.root}, {branch}]"])


def page_of(text: str, page: int | None) -> str:
    """`page` is None for a tool that cannot be asked for the next."""
    heading, _, rest = text.partition("\n")
    pages = []
    while len(rest) > _PAGE_CHARACTERS:
        end = rest.rfind("\n", _PAGE_CHARACTERS // 2, _PAGE_CHARACTERS) + 1 or _PAGE_CHARACTERS
        pages.append(rest[:end].rstrip("\n"))
        rest = rest[end:]
    if not pages and page in (None, 1):
        return text
    pages.append(rest)
    if page is None:
        return f"{heading}\n{pages[0]}\n[The rest is cut. The command line shows it all.]"
    if not 1 <= page <= len(pages):
        return f"{heading}\n[There is no page {page}; the last is {len(pages)}.]"
    onward = f" For more, call again with page {page + 1}." if page < len(pages) else ""
    return f"{heading}\n{pages[page - 1]}\n[Page {page} of {len(pages)}.{onward}]"
