"""`cockpit serve` and `brief`."""

import json
import os
import sys
from typing import Annotated
lazy import threading
lazy import webbrowser

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.fleet_option import Folder
from glass_cockpit.project.view import Project
lazy from glass_cockpit.base.errors import Refused
lazy from glass_cockpit.base.files import write_atomically
lazy from glass_cockpit.fleet.folder import find_fleet, private_folder
lazy from glass_cockpit.project.briefs import find_brief
lazy from glass_cockpit.web.access import Access
lazy from glass_cockpit.web.app import make_app
lazy from glass_cockpit.web.briefs import brief_file
lazy from glass_cockpit.web.server import listen, run_server

PORT = 4180


def serve(
    project: Project,
    *,
    port: Annotated[int, Doc(f"By default {PORT}. 0 takes any free one.", "N")] = PORT,
    no_open: Annotated[bool, Doc("Do not open the browser.")] = False,
    fleet: Folder = None,
) -> Reply:
    """Serve the board and the fleet, to this machine alone, until Ctrl-C.

    It prints its address, token included. Started by an agent or inside a run, that address only views; the browser
    that it opens can still answer.
    """
    listener, checkout = listen(port), project.checkout
    access = Access(_token_file(checkout, fleet))
    app = make_app(access, checkout.root if checkout.is_project else None, fleet)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token="
    _announce(project, address + (access.person if project.actor.is_person else access.viewer))
    if not no_open:
        _open_browser(address + access.ticket())
    run_server(app, listener)
    return Reply({})


def _token_file(checkout: Checkout, fleet: str | None) -> str | None:
    """Where git does not see it. Nothing is made for it outside a project or a fleet."""
    if checkout.is_project:
        return f"{checkout.sheltered}/board-token"
    root = find_fleet(fleet).root
    return f"{private_folder(root, '.server')}/token" if os.path.isdir(root) else None


def _announce(project: Project, address: str) -> None:
    as_json, is_person = project.stdout != 1, project.actor.is_person
    print(json.dumps({"url": address, "view_only": not is_person}) if as_json else address, flush=True)
    limit = "" if is_person else "That address only views, since an agent or a run started this server. "
    print(f"{limit}Ctrl-C stops the server.", file=sys.stderr, flush=True)


def _open_browser(address: str) -> None:

    # With no display, Python would start a text browser in this terminal.
    if sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"))):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def brief(
    project: Project,
    id: Annotated[str, Doc("The decision.")],
    *,
    output: Annotated[str | None, Doc("By default, the decision's id and .html, in .cockpit/local.", "FILE")] = None,
) -> Reply:
    """Write a decision's brief as one HTML file that needs nothing else.

    It says what changed and who changed it, with the diff, the claims at stake and what each option would mean.
    """
    found = find_brief(project, id)
    decision = found.decision["id"]
    path = os.path.realpath(os.path.expanduser(output or f"{project.checkout.local}/briefs/{decision}.html"))
    if os.path.exists(path) and not os.path.isfile(path):
        raise Refused(
            "output-not-a-file", f"{output} is not a file. Nothing was written.", "Give --output a file's name."
        )
    write_atomically(path, brief_file(found).encode())
    return Reply({"id": decision, "path": path}, [f"Wrote the brief for {decision} to {output or path}"])
