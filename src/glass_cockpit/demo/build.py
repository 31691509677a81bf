"""`cockpit demo`: builds the example study by really running it, and breaks or mends its grader."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.files import write_atomically
from glass_cockpit.base.git import Git
from glass_cockpit.demo.committing import commit_all
from glass_cockpit.demo.fleet import demo_fleet
from glass_cockpit.demo.script import Script, carry_out_study
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.wording import plain_text
from glass_cockpit.project.view import Project
from glass_cockpit.web.commands import PORT, serve

STUDY = Path(__file__).with_name("study")
_SESSIONS = STUDY.with_name("sessions")
_DEFAULT_FOLDER = "cockpit-demo"
STRICT, LOOSE = "return answer == meant", "return answer[:2] == meant[:2]"


def demo(
    project: Project,
    directory: Annotated[str | None, Doc(f"Where it goes. By default {_DEFAULT_FOLDER}.", "DIR")] = None,
    *,
    break_: Annotated[bool, Doc("Quietly loosen the grader, so that four claims need a recheck.")] = False,
    restore: Annotated[bool, Doc("Mend the grader.")] = False,
    no_serve: Annotated[bool, Doc("Do not end by serving the board.")] = False,
    port: Annotated[int | None, Doc(f"The board's. By default {PORT}, or any if that is in use.", "N")] = None,
) -> Reply:
    """Build a small example study, with six runs and six claims, a plan, a handoff, a closed session and a fleet.

    It is a git repository of its own. Inside it, DIR may be left out. On a terminal it ends by serving the
    board, unless it was asked to break or mend the grader.
    """
    if break_ and restore:
        raise CockpitError("usage", "--break and --restore undo each other.", "Give one of them.")
    root = Path(project.checkout.root)
    folder = Path(directory or (root if _is_demo(root) else _DEFAULT_FOLDER)).absolute()
    said = [] if _is_demo(folder) else [_build(folder)]
    if break_ or restore:
        said.append(_edit_grader(folder, *((STRICT, LOOSE) if break_ else (LOOSE, STRICT))))
    move = "" if (here := os.path.relpath(folder)) == "." else f"cd {shlex.quote(here)} && "
    then = "cockpit why judge.py" if break_ else "cockpit demo --break"
    fleet = shlex.quote(os.path.relpath(demo_fleet(folder), folder))
    lines = [*(said or [f"The demo is already in {here}."]), f"Next: {move}cockpit claims", f"Then: {then}"]
    lines += [] if break_ or restore else [f"Its board and fleet: cockpit serve --fleet {fleet}"]
    if sys.stdin.isatty() and sys.stdout.isatty() and project.stdout == 1 and not (no_serve or break_ or restore):
        breaking = f"To break it, in another terminal: cockpit demo {shlex.quote(str(folder))} --break"
        print(plain_text([lines[0], breaking]))
        return _serve(Project(Checkout(os.path.realpath(folder)), project.actor), port)
    return Reply({"directory": str(folder), "broken": LOOSE in (folder / "judge.py").read_text()}, lines)


def _serve(project: Project, port: int | None) -> Reply:
    fleet = str(demo_fleet(Path(project.checkout.root)))
    try:
        return serve(project, port=PORT if port is None else port, fleet=fleet)
    except Refused:
        if port is not None:
            raise
        return serve(project, port=0, fleet=fleet)


def _is_demo(folder: Path) -> bool:
    return all((folder / name).exists() for name in (".cockpit/events", "judge.py", "make_typos.py", "correctors.py"))


def _build(folder: Path) -> str:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused("folder-not-empty", f"{folder} is in use. Nothing was changed.", "cockpit demo ANOTHER-FOLDER")
    folder.mkdir(parents=True, exist_ok=True)
    for file in filter(Path.is_file, STUDY.iterdir()):
        shutil.copyfile(file, folder / file.name)
    for file in filter(Path.is_file, _SESSIONS.rglob("*")):
        write_atomically(str(folder / file.relative_to(_SESSIONS)), file.read_bytes())
    (folder / ".gitignore").write_text("__pycache__/\n")
    git = Git(str(folder))
    git.call("init", "-q", "-b", "main")
    Script(folder).person("init")
    commit_all(git, "Set up the study")
    carry_out_study(Script(folder))
    commit_all(git, "Record the results")
    return f"Built a study of spelling correctors in {os.path.relpath(folder)}: six runs, six claims."


def _edit_grader(folder: Path, old: str, new: str) -> str:
    if old not in (source := (folder / "judge.py").read_text()) and new not in source:
        message = "judge.py has edits of your own. Nothing was changed."
        raise Refused("demo-edited", message, f"cockpit restore --repo {shlex.quote(str(folder))} judge.py")
    write_atomically(str(folder / "judge.py"), source.replace(old, new).encode())
    return f"judge.py now says: {new}"
