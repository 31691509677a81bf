"""One look at the world: every host at once, then a row for each project."""

import os
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import cast

from glass_cockpit.base.clock import ago
from glass_cockpit.base.findings import Finding
from glass_cockpit.fleet import far, probe, ssh
from glass_cockpit.fleet.checks import Check, judge, read_checks
from glass_cockpit.fleet.containers import Claimant, State, assign, state_of
from glass_cockpit.fleet.far import Reading
from glass_cockpit.fleet.folder import HOSTS_FILE, Entry, Fleet, Host
from glass_cockpit.fleet.handoffs import newest_note
from glass_cockpit.fleet.inspecting import start_inspecting, uses_cockpit
from glass_cockpit.fleet.probe import Container, Folder, Request, Use
from glass_cockpit.fleet.rows import Row, ranked
from glass_cockpit.fleet.standards import COMPOSE_FILES, SPECS, Facts, compose_file

FULL_DISK = 0.85

AskFar = Callable[[Fleet, Host, Request], Reading]


class Survey:
    def __init__(
        self,
        fleet: Fleet,
        only: Entry | None = None,
        detail: bool = False,
        machines_only: bool = False,
        ask: AskFar = far.ask,
    ) -> None:
        """`detail` adds containers' CPU and memory, and uncommitted files. With `machines_only` there are no rows."""
        self.fleet, self.checks = fleet, read_checks(fleet)
        self._entries = [only] if only else [] if machines_only else fleet.entries
        self._hosts = {entry.slug: fleet.host_of(entry) for entry in fleet.entries}
        self.services = {entry.slug: entry.services for entry in fleet.entries}
        self._checkouts = {entry.slug: fleet.checkout_of(entry) for entry in self._entries if self._is_read(entry)}
        self._owned: dict[str, dict[str, list[Container]]] = {}
        asked = [host for host in fleet.hosts.values() if host != fleet.here]
        asked = [host for host in asked if not only or host == self._hosts[only.slug]]
        wait = probe.start_all(
            lambda host: ask(fleet, host, self._far_request(host, detail)), asked, 64, ssh.SECONDS + 2
        )
        roots = list(dict.fromkeys(filter(None, self._checkouts.values())))
        inspections = start_inspecting(list(filter(uses_cockpit, roots)))
        report = probe.report(self._request(roots, detail), fleet.here.docker_socket)
        self.readings = {fleet.here.id: Reading(fleet.here, report, time.time(), is_local=True)}
        for host, reading in zip(asked, wait(), strict=True):
            self.readings[host.id] = reading or far.last_reading(fleet, host, "it gave no answer")
        self._inspections = inspections()

    def _is_read(self, entry: Entry) -> bool:
        """Nothing is asked of a folder that no standard would look at."""
        return len(self._entries) == 1 or any(entry.stage in check.stages for check in self.checks) or entry.is_live

    def _request(self, folders: list[str], detail: bool) -> Request:
        wanted = [name for check in self.checks if check.type == "file-exists" for name in check.params.any_of]
        return {"folders": folders, "files": [*wanted, *SPECS, *COMPOSE_FILES], "detail": detail}

    def _far_request(self, host: Host, detail: bool) -> Request:
        """Always for all its projects, since the answer is kept as its last."""
        return self._request(list(dict.fromkeys(entry.path for entry in self.entries_on(host) if entry.path)), detail)

    def entries_on(self, host: Host) -> list[Entry]:
        return [entry for entry in self.fleet.entries if self._hosts[entry.slug] == host and entry.is_readable]

    @cached_property
    def rows(self) -> list[Row]:
        """Worst first."""
        return sorted((ranked(self._row(entry), self.checks) for entry in self._entries), key=lambda row: row.order)

    @cached_property
    def warnings(self) -> list[Finding]:
        """Broken shared files, then hosts."""
        hosts = (found for reading in self.readings.values() for found in self._host_warnings(reading))
        is_list_broken = any(fault.path == HOSTS_FILE for fault in self.fleet.faults)
        return [*self.fleet.faults, *hosts, *(() if is_list_broken else self._unlisted_hosts())]

    def _unlisted_hosts(self) -> Iterator[Finding]:
        for name in dict.fromkeys(e.host for e in self._entries if not self._hosts[e.slug] and self._is_read(e)):
            fix = f"cockpit fleet host add {shlex.quote(name)}"
            yield Finding("host-unlisted", "unknown", f"{name}: it is not in {HOSTS_FILE}", fix)

    @property
    def all_warnings(self) -> list[Finding]:
        """For a view that has no place for a row's own broken files."""
        return [*(fault for row in self.rows for fault in row.faults), *self.warnings]

    def _host_warnings(self, reading: Reading) -> Iterator[Finding]:
        host = reading.host
        if reading.fault or not reading.report:
            if host.is_monitored:
                yield Finding("host-unreachable", "unknown", f"{host.name}: {reading.fault}", reading.fix or None)
            return
        for disk in filter(is_full, reading.report["disks"]["items"]):
            yield Finding("disk-full", "warn", f"{host.name}: the disk at {disk['name']} is {share(disk):.0%} full")
        containers = reading.report["containers"]
        if containers["status"] != "ok" and any(e.services and e.stage == "active" for e in self.entries_on(host)):
            yield Finding("containers-unknown", "unknown", f"{host.name}: {containers['message']}")

    def containers_on(self, reading: Reading) -> dict[str, list[Container]]:
        """By slug. Those that no project claims are under the empty one."""
        if reading.host.id not in self._owned:
            listed = reading.report["containers"]["items"] if reading.report else []
            claimants = [self._claimant(entry, reading) for entry in self.entries_on(reading.host)] if listed else []
            self._owned[reading.host.id] = assign(listed, claimants)
        return self._owned[reading.host.id]

    def _claimant(self, entry: Entry, reading: Reading) -> Claimant:
        path = self.fleet.local_path(entry.path) if reading.is_local else entry.path
        folder = _folder_in(reading, path)
        real = os.path.realpath(path) if reading.is_local else folder["path"]
        has_file = (
            any(os.path.exists(f"{path}/{f}") for f in COMPOSE_FILES) if reading.is_local else compose_file(folder)
        )
        folders = [os.path.normpath(found) for found in {path, real} if path]
        return Claimant(entry.slug, folders, entry.services, bool(path and has_file))

    def _row(self, entry: Entry) -> Row:
        unlisted = Reading(Host(entry.host, entry.host), None, fault=f"it is not in {HOSTS_FILE}")
        reading = self.readings[host.id] if (host := self._hosts[entry.slug]) else unlisted
        containers = self.containers_on(reading).get(entry.slug, []) if host else []
        facts, faults = self._facts(entry, reading, containers)
        findings = {check.id: judge(check, facts) for check in self.checks}
        if reading.fault and reading.report:
            before, _ = self._facts(entry, reading._replace(fault=""), containers)
            findings = {c.id: _with_last_answer(findings[c.id], c, before, reading) for c in self.checks}
        return Row(facts, reading, [] if reading.fault else containers, findings, [*entry.faults, *faults])

    def _facts(self, entry: Entry, reading: Reading, containers: Sequence[Container]) -> tuple[Facts, list[Finding]]:
        checkout = self._checkouts.get(entry.slug, "")
        if checkout:
            folder = _folder_in(self.readings[self.fleet.here.id], checkout)
        else:
            folder = _unread(_unreachable(reading)) if reading.fault else _folder_in(reading, entry.path)
        inspection = self._inspections.get(checkout)
        note, faults = newest_note(entry, folder, inspection)
        has_spec = any(os.path.isfile(path := f"{entry.folder}/{name}") and os.path.getsize(path) for name in SPECS)
        fault = faults[0].message if faults else ""
        return Facts(entry, folder, _state(entry, reading, containers), has_spec, note, fault, inspection), faults


def share(use: Use) -> float:
    return use["used"] / use["total"] if use["total"] else 0


def is_full(disk: Use) -> bool:
    return share(disk) >= FULL_DISK


def _unreachable(reading: Reading) -> str:
    return f"host {reading.host.name}: {reading.fault}"


def _unread(message: str) -> Folder:
    section = {"status": "error", "message": message}
    return cast(Folder, {**section, "path": "", "files": {}, "handoffs": {}, "repository": section})


def _folder_in(reading: Reading, path: str) -> Folder:
    found = reading.report and reading.report["folders"].get(path)
    return found or _unread(f"{path} has not been read" if path else "its record gives no path")


def _state(entry: Entry, reading: Reading, containers: Sequence[Container]) -> State:
    section = reading.report["containers"] if reading.report and not reading.fault else None
    if section and section["status"] == "ok":
        return state_of(containers, entry.services)
    # With no Docker there, a project that declares no containers has none.
    if not (entry.services or containers) and (not section or section["status"] == "missing" or not entry.is_live):
        return state_of([], [])
    return State("unknown", section["message"] if section else _unreachable(reading))


def _with_last_answer(now: Finding, check: Check, before: Facts, reading: Reading) -> Finding:
    if now.status != "unknown" or (then := judge(check, before)).status == "unknown":
        return now
    return now._replace(message=f"{now.message}; last answer, {ago(reading.age)}: {then.status}, {then.message}")
