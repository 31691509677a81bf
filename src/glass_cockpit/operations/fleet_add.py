"""`cockpit fleet add`, `fleet scan` and `fleet host add`."""

import os
import shlex
from collections.abc import Sequence
from typing import Annotated

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.text import Line, count
from glass_cockpit.fleet import keys, probe, ssh
from glass_cockpit.fleet.editing import add_item, writing
from glass_cockpit.fleet.folder import HOSTS_FILE, Fleet, Host, find_fleet, is_destination
from glass_cockpit.fleet.registering import IDLE_DAYS, Added, find_projects, register, require_slug
from glass_cockpit.fleet.yaml_files import refusal_for
from glass_cockpit.operations.definition import Doc, Reply
from glass_cockpit.operations.fleet_option import Folder
from glass_cockpit.project.view import Project


def add(
    project: Project,
    path: Annotated[str | None, Doc("Its folder. By default, this project's.")] = None,
    *,
    slug: Annotated[str | None, Doc("Its name in the fleet. By default, the folder's.")] = None,
    fleet: Folder = None,
) -> Reply:
    """Register one project of this machine in the fleet."""
    found, folder = find_fleet(fleet), _folder(project.checkout.root if path is None else path)
    with writing(found.root):
        (added,) = register(found, [folder], slug)
    record = f"{found.root}/projects/{added.slug}/project.yml"
    said = (
        f"Added {added.slug}. Its record is {record}" if added.is_new else f"{folder} is already in, as {added.slug}."
    )
    return Reply(_added_json(added), [said, *_proposals([added]), f"Next: cockpit fleet show {added.slug}"])


def scan(project: Project, directory: Annotated[str, Doc("Where to look.", "DIR")], *, fleet: Folder = None) -> Reply:
    """Register every repository under a folder.

    It points out folders that have code and no git, and proposes those idle for 90 days as paused.
    """
    found, (repositories, without_git) = find_fleet(fleet), find_projects(_folder(directory))
    with writing(found.root):
        seen = list(register(found, [path for path in repositories if path != os.path.realpath(found.root)]))
    new = [added for added in seen if added.is_new]
    known = f"; {len(seen) - len(new):,} already in" if len(seen) > len(new) else ""
    lines: list[Line] = [f"Added {count(len(new), 'project')} to {found.root}{known}."]
    width = max((len(added.slug) for added in new), default=0)
    lines += [*(f"  {added.slug:<{width}}  {added.path}" for added in new), *_proposals(new)]
    lines += [f"Has code and no git, so it was not added: {path}" for path in without_git]
    data = {"projects": list(map(_added_json, seen)), "without_git": list(map(as_name, without_git))}
    return Reply(data, [*lines, "Next: cockpit fleet"])


def _folder(typed: str) -> str:
    if not os.path.isdir(folder := os.path.realpath(os.path.expanduser(typed))):
        raise CockpitError("folder-not-found", f"{typed} is not a folder. Nothing was changed.", "Check the path.")
    return folder


def _added_json(added: Added) -> dict[str, object]:
    proposed = "paused" if added.idle_days >= IDLE_DAYS else None
    return {"slug": added.slug, "path": as_name(added.path), "added": added.is_new, "proposed_stage": proposed}


def _proposals(seen: Sequence[Added]) -> list[Line]:
    idle = ", ".join(added.slug for added in seen if added.idle_days >= IDLE_DAYS)
    return [f"Idle for {IDLE_DAYS} days or more, so consider `stage: paused` in project.yml: {idle}"] if idle else []


def add_host(
    project: Project,
    name: Annotated[str, Doc("The host's id in the fleet.")],
    *,
    ssh_alias: Annotated[str | None, Doc("How ssh names it, or USER@HOST. By default, NAME.", "ALIAS")] = None,
    folders: Annotated[Sequence[str], Doc("A folder there that the probe may read.", "PATH", flag="folder")] = (),
    docker_socket: Annotated[str, Doc("Its Docker or Podman socket, if not in a usual place.", "PATH")] = "",
    fleet: Folder = None,
) -> Reply:
    """Register a far host, make its key, and print how to install the probe there.

    The probe may read the paths of the projects on that host, and each --folder. Run it again to print the steps anew.
    It does not connect.
    """
    found = find_fleet(fleet)
    with writing(found.root):
        host = _register_host(found, name, ssh_alias, docker_socket)
        public_key = keys.make_key(found, host)
    found = Fleet(found.root)
    paths = [entry.path for entry in found.entries if found.host_of(entry) == host and entry.path]
    listed = list(dict.fromkeys([*paths, *folders]))
    line, install = keys.authorized_line(host, public_key, listed), keys.install_command(found, host)
    lines = [f"{host.id} is in {found.root}/{HOSTS_FILE}, and has a key of its own.", ""]
    lines += ["1. Copy the probe there. It needs Python 3.8 or newer.", install, ""]
    lines += [f"2. Add this line to ~/.ssh/authorized_keys on {host.ssh_alias}, in place of any earlier one.", line, ""]
    doctor = shlex.join(["cockpit", "doctor", *(["--fleet", found.root] if fleet else [])])
    lines += ["3. Prove that the key can do nothing else.", doctor]
    lines += [] if listed else ["", "That line lists no folder, so no repository will be read. --folder PATH adds one."]
    data = {"id": host.id, "key": ssh.key_path(found, host), "probe": probe.__file__, "folders": listed}
    return Reply(data | {"install": install, "authorized_keys": line}, lines)


def _register_host(fleet: Fleet, name: str, alias: str | None, socket: str) -> Host:
    known = fleet.hosts.get(require_slug(name).lower())
    if faults := [fault for fault in fleet.faults if fault.path == HOSTS_FILE]:
        raise refusal_for(faults[0])
    if known:
        if not known.ssh_alias or alias not in (None, known.ssh_alias) or socket not in ("", known.docker_socket):
            message = f"{name} is already a host, with other settings. Nothing was changed."
            raise Refused("host-exists", message, f"Edit it in {fleet.root}/{HOSTS_FILE}, or choose another name.")
        return known
    host = Host(name, name, name if alias is None else alias, True, socket)
    if not is_destination(host.ssh_alias):
        raise CockpitError("usage", f"ssh cannot connect to {alias!r}.", "Give --ssh-alias a name, or USER@HOST.")
    record = {"id": name, "name": name, "ssh_alias": host.ssh_alias, "live_monitored": True}
    add_item(fleet.root, f"{fleet.root}/{HOSTS_FILE}", "hosts", record | ({"docker_socket": socket} if socket else {}))
    return host
