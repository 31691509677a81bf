"""The fleet folder: its projects, hosts and checks, as its files have them."""

import os
import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from glass_cockpit.base.checkout import as_name
from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.base.files import write_atomically
from glass_cockpit.base.findings import Finding
from glass_cockpit.base.text import nearest
from glass_cockpit.fleet.probe import without_credentials
from glass_cockpit.fleet.yaml_files import Fields, Unreadable, read_fields

STAGES = ("active", "paused", "archived")
HOSTS_FILE = "infra/hosts.yml"


class Waiver(NamedTuple):
    check: str
    reason: str
    until: date | None


class Entry(NamedTuple):
    """A project's record. Its slug is its folder's name, whatever the file says."""

    slug: str
    folder: str
    name: str
    faults: Sequence[Finding] = ()
    is_readable: bool = True
    stage: str = "active"
    status: str = ""
    host: str = ""
    path: str = ""
    checkout: str = ""
    url: str = ""
    services: Sequence[str] = ()
    vendored: bool = False
    tags: Sequence[str] = ()
    links: Sequence[tuple[str, str]] = ()
    planning_task: str = ""
    deploy: str = ""
    waivers: Sequence[Waiver] = ()

    @property
    def is_live(self) -> bool:
        return bool(re.match(r"(?i)(live|production)\b", self.status)) and self.stage == "active"


class Host(NamedTuple):
    id: str
    name: str
    ssh_alias: str = ""
    is_monitored: bool = True
    docker_socket: str = ""


def find_fleet(chosen: str | None = None) -> Fleet:
    settings = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    root = os.path.abspath(os.path.expanduser(chosen or os.environ.get("COCKPIT_FLEET") or f"{settings}/cockpit/fleet"))
    if os.path.exists(root) and not os.path.isdir(root):
        raise CockpitError("fleet-not-found", f"{root} is not a folder.", "Give --fleet, or COCKPIT_FLEET, a folder.")
    return Fleet(root)


def private_folder(root: str, name: str) -> str:
    """It ignores itself, since people keep the fleet folder in git."""
    if not os.path.exists(ignore := f"{root}/{name}/.gitignore"):
        write_atomically(ignore, b"*\n", durable=False)
    return f"{root}/{name}"


def subfolders(folder: str) -> list[str]:
    if not os.path.isdir(folder):
        return []
    return sorted(name for name in os.listdir(folder) if name[0] != "." and os.path.isdir(f"{folder}/{name}"))


class Fleet:
    """One look at the folder. Each file is read when something asks for it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.faults: list[Finding] = []
        """Of the shared files that have been read."""

    def shared(self, name: str) -> Fields:
        try:
            return read_fields(f"{self.root}/{name}")
        except Unreadable as fault:
            self.faults.append(fault.finding(name))
            return Fields()

    @cached_property
    def entries(self) -> list[Entry]:
        return list(filter(None, map(self._entry, subfolders(f"{self.root}/projects"))))

    def entry(self, typed: str) -> Entry:
        """What is typed is only ever compared with the folder's listing, so it cannot lead out of it."""
        names = {as_name(name): name for name in subfolders(f"{self.root}/projects")}
        wanted = as_name(typed)
        matches = [wanted] if wanted in names else [slug for slug in names if slug.lower() == wanted.lower()]
        if not (matches and (entry := self._entry(names[matches[0]]))):
            fix = (
                "".join(f"Did you mean {near}? " for near in nearest(wanted, names, 1)) + "`cockpit fleet` lists them."
            )
            raise Refused("project-not-found", f"{self.root} has no project {typed!r}.", fix)
        return entry

    def _entry(self, name: str) -> Entry | None:
        slug, folder, faults = as_name(name), f"{self.root}/projects/{name}", list[Unreadable]()
        try:
            if not (fields := read_fields(f"{folder}/project.yml")) and not os.path.exists(f"{folder}/project.yml"):
                if not os.listdir(folder):
                    return None
                raise Unreadable("the file is missing")
            entry = _read_entry(slug, folder, fields, faults)
        except Unreadable as fault:
            entry, faults = Entry(slug, folder, slug, is_readable=False), [fault]
        return entry._replace(faults=[fault.finding(f"projects/{slug}/project.yml") for fault in faults])

    @cached_property
    def _settings(self) -> dict[str, str]:
        return {key: value for key, value in self.shared("config.yml").items() if isinstance(value, str)}

    @property
    def ssh_config(self) -> str:
        return self.local_path(self._settings.get("ssh_config", ""))

    @cached_property
    def hosts(self) -> dict[str, Host]:
        """By id in lower case, this machine first."""
        listed, faults = dict[str, Host](), list[Unreadable]()

        def add(fields: Fields) -> None:
            if (host := _read_host(fields)).id.lower() in listed:
                raise fields.wrong("id", f"{host.id} is given twice")
            listed[host.id.lower()] = host

        self.shared(HOSTS_FILE).each("hosts", "id", add, faults)
        self.faults += [fault.finding(HOSTS_FILE) for fault in faults]
        here = self._this_machine(listed)
        return {here.id.lower(): here} | listed

    def _this_machine(self, listed: dict[str, Host]) -> Host:
        """Control Room lists machines that it cannot reach with no ssh_alias either."""
        machine = os.uname().nodename.partition(".")[0]
        near = [host for host in listed.values() if not host.ssh_alias]
        near.sort(key=lambda host: (machine.lower() not in (host.id.lower(), host.name.lower()), not host.is_monitored))
        unlisted = Host("this-machine" if "local" in listed else "local", machine)
        return listed.get(self._settings.get("local_host", "").lower()) or next(iter(near), unlisted)

    @cached_property
    def here(self) -> Host:
        return next(iter(self.hosts.values()))

    def host_of(self, entry: Entry) -> Host | None:
        if found := self.hosts.get(wanted := entry.host.lower()):
            return found
        if wanted in ("", "local", "localhost", os.uname().nodename.lower()):
            return self.here
        return next((host for host in self.hosts.values() if wanted in (host.name.lower(), host.ssh_alias)), None)

    def local_path(self, typed: str) -> str:
        """A relative one counts from the fleet folder."""
        return typed and os.path.normpath(os.path.join(self.root, os.path.expanduser(typed)))

    def checkout_of(self, entry: Entry) -> str:
        """Where the project's files are on this machine, if they are."""
        return self.local_path(entry.checkout or (entry.path if self.host_of(entry) == self.here else ""))


def _read_entry(slug: str, folder: str, fields: Fields, faults: list[Unreadable]) -> Entry:
    containers = [fields.each(key, "compose_service", _read_service, faults) for key in ("containers", "container")]
    return Entry(
        slug,
        folder,
        name=fields.text("display_name") or fields.text("name", required=True),
        stage=fields.choice("stage", STAGES, "active"),
        status=fields.text("status"),
        host=fields.text("host"),
        path=_read_path(fields, "path"),
        checkout=_read_path(fields, "checkout"),
        url=without_credentials(fields.part("repo", "url").text("url")),
        services=list(dict.fromkeys(service for listed in containers for service in listed if service)),
        vendored=fields.flag("vendored", False),
        tags=fields.texts("tags"),
        links=fields.each("links", "url", lambda link: (link.text("label"), link.text("url", True)), faults),
        planning_task=fields.text("planning_task"),
        deploy=fields.text("deploy"),
        waivers=fields.each("waivers", "check", _read_waiver, faults),
    )


def _read_path(fields: Fields, key: str) -> str:
    if "\0" in (path := fields.text(key)):
        raise fields.wrong(key, "holds a control character")
    return path


def _read_service(fields: Fields) -> str:
    """Control Room allows an entry that names only a compose_file."""
    named = fields.text("name") or fields.text("service")
    return fields.text("compose_service", required=not named and "compose_file" not in fields) or named


def _read_waiver(fields: Fields) -> Waiver:
    try:
        until = date.fromisoformat(typed[:10].replace("/", "-")) if (typed := fields.text("until")) else None
    except ValueError:
        raise fields.wrong("until", "must be a date such as 2027-03-31") from None
    return Waiver(fields.text("check", required=True).lower(), fields.text("reason", required=True), until)


def _read_host(fields: Fields) -> Host:
    id, alias = fields.text("id", required=not fields.text("name")) or fields.text("name"), fields.text("ssh_alias")
    if alias and not is_destination(alias):
        raise fields.wrong("ssh_alias", "must be a name from your ssh configuration, or USER@HOST")
    socket = _read_path(fields, "docker_socket")
    return Host(id, fields.text("name") or id, alias, fields.flag("live_monitored", True), socket)


def is_destination(alias: str) -> bool:
    """ssh would take a leading dash for an option, and may hand the name to a ProxyCommand's shell."""
    return alias[:1] not in ("", "-") and all(letter.isalnum() or letter in "._-@:/[]+" for letter in alias)
