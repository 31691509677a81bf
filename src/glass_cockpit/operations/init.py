"""`cockpit init`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from glass_cockpit.base.config import PARTS
from glass_cockpit.base.errors import Refused
from glass_cockpit.base.text import Line, Styled
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import finding_lines, status_word
from glass_cockpit.project.gate import report_own
from glass_cockpit.project.view import Project
from glass_cockpit.setup.clients import Client, choose_clients
from glass_cockpit.setup.command import command_finding
from glass_cockpit.setup.draft import Draft
from glass_cockpit.setup.piece import Chore
from glass_cockpit.setup.settings import start_project
from glass_cockpit.setup.wiring import wire

_AGENTS = "The clients to wire, with commas: claude, codex, cursor, gemini, vscode. By default all; or none."


def init(
    project: Project,
    *,
    only: Annotated[Literal["sessions", "evidence"] | None, Doc("The one part to set up, or to add.")] = None,
    agents: Annotated[str | None, Doc(_AGENTS, "LIST")] = None,
    no_hooks: Annotated[bool, Doc("Install no hooks, for git or for agents.")] = False,
    dry_run: Annotated[bool, Doc("List what would be written, and write nothing.")] = False,
    force: Annotated[bool, Doc("Start the state and its pages again. The old ones are saved.", short="-f")] = False,
) -> Reply:
    """Set a project up, and wire agents and git to it.

    It writes only inside the repository, and keeps what your files hold. A second init changes nothing.
    In a monorepo, `cockpit init --repo FOLDER` makes that folder a project of its own.
    """
    clients = choose_clients(agents)
    _require_a_place(project, only)
    chosen = (only,) if only else project.config.parts or PARTS
    parts = [part for part in PARTS if part in (*chosen, *project.config.parts)]
    draft = Draft(project.checkout)
    start_project(draft, parts, with_sessions="sessions" in chosen, anew=force)
    chores = wire(draft, parts, clients, hooks=not no_hooks)
    written = draft.written
    saved = None
    if not dry_run:
        saved = project.checkout.keep_replaced(written) if force else None
        draft.save()
        report_own(Project(project.checkout, project.actor), "init", "cockpit init set the project up", written)
    findings = [command_finding()] if clients or not no_hooks else []
    lines: list[Line] = [f"{'Would write' if dry_run else 'Wrote'} {name}" for name in written]
    lines = lines or ["Nothing was changed."]
    lines += [f"What was there is saved in {saved}"] if saved else []
    lines += [*_chore_lines(chores), *finding_lines(found for found in findings if written or found.is_problem)]
    lines += [] if project.checkout.git or no_hooks else ["No git here, so no git hooks: git init, then cockpit init"]
    lines += _next_steps(draft, clients, parts) if written and not dry_run else []
    data = {"written": written, "saved": saved, "parts": parts, "by_hand": [chore._asdict() for chore in chores]}
    return Reply(data | {"findings": [finding.as_json() for finding in findings]}, lines)


def _require_a_place(project: Project, only: str | None) -> None:
    if project.checkout.root == project.checkout.home:
        message = "This is your home folder, where the wiring would reach every project. Nothing was changed."
        raise Refused("home-folder", message, "cockpit init --repo FOLDER")
    if only == "evidence":
        project.require_project()


def _chore_lines(chores: Sequence[Chore]) -> Iterator[Line]:
    for path, reason, add in chores:
        yield status_word("warn", 8), f"{path} {reason}.", " It was left alone. To wire it, add:" if add else ""
        # Not indented: a shell's here-document must end at the start of a line.
        yield from ("", *(Styled(line, "fix") for line in add.splitlines()), "") if add else ()


def _next_steps(draft: Draft, clients: Sequence[Client], parts: Sequence[str]) -> Iterator[Line]:
    yield ""
    for client in clients:
        if {draft.name(client.server.path), draft.name(client.hooks.path)} & {*draft.written}:
            yield f"In {client.title}: {client.approval}."
    yield f"Next: {'cockpit status' if 'sessions' in parts else 'cockpit run -- COMMAND'}"
