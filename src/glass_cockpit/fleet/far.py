"""Asking a far host's probe over ssh, and remembering its last answer."""

import json
import time
from contextlib import suppress
from typing import NamedTuple

lazy import msgspec

from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.base.text import shorten
from glass_cockpit.fleet import probe, ssh
from glass_cockpit.fleet.folder import HOSTS_FILE, Fleet, Host, private_folder
from glass_cockpit.fleet.probe import Report, Request

_INSTALL = "Follow the steps that this prints: cockpit fleet host add {id}"


class Reading(NamedTuple):
    """What is known of a host. With a `fault`, the report is its last answer, if it ever gave one."""

    host: Host
    report: Report | None
    at: float = 0
    fault: str = ""
    fix: str = ""
    is_local: bool = False

    @property
    def age(self) -> float:
        return max(0, time.time() - self.at)


def ask(fleet: Fleet, host: Host, request: Request) -> Reading:
    if not host.ssh_alias:
        return Reading(host, None, fault="it has no ssh_alias, and is not this machine", fix=f"Edit {HOSTS_FILE}.")
    if not host.is_monitored:
        return Reading(host, None, fault="it is not monitored", fix=f"Set live_monitored: true in {HOSTS_FILE}.")
    try:
        report = call_probe(fleet, host, request)
    except ssh.Unreachable as error:
        return last_reading(fleet, host, *error.args)
    with suppress(OSError):
        kept = json.dumps([time.time(), report]).encode()
        write_atomically(f"{private_folder(fleet.root, '.local')}/{ssh.file_name(host)}.json", kept, durable=False)
    return Reading(host, report, time.time())


def last_reading(fleet: Fleet, host: Host, fault: str, fix: str = "") -> Reading:
    with suppress(OSError, ValueError):
        kept = read_bytes(f"{fleet.root}/.local/{ssh.file_name(host)}.json")
        at, report = msgspec.convert(json.loads(kept), tuple[float, Report])
        return Reading(host, report, at, fault, fix)
    return Reading(host, None, 0, fault, fix)


def call_probe(fleet: Fleet, host: Host, request: Request) -> Report:
    answer = ssh.call(fleet, host, [probe.COMMAND], json.dumps(request))
    if answer.status == 255:
        raise ssh.failure(host, answer.complaints)
    return read_report(host, answer)


def read_report(host: Host, answer: ssh.Answer) -> Report:
    _, mark, said = answer.output.rpartition(f"\n{probe.MARK}")
    if not mark:
        last = "".join(f" ({shorten(line, 200)})" for line in answer.complaints.strip().splitlines()[-1:])
        raise ssh.unreachable(host, f"ssh works, but the probe did not answer{last}", _INSTALL)
    try:
        found = json.loads(said.partition("\n")[0], parse_float=_figure, parse_int=_figure, parse_constant=_figure)
        if found["version"] != probe.VERSION:
            raise ssh.unreachable(host, "its probe is of another release", _INSTALL)
        return msgspec.convert(found, Report)
    except ValueError, KeyError, TypeError, RecursionError:
        raise ssh.unreachable(host, "its probe's answer cannot be read", _INSTALL) from None


def _figure(text: str) -> float:
    """Python's JSON takes NaN and numbers of any size, and one of those would break every view of the fleet."""
    if not abs(number := float(text)) < 2**64:
        raise ValueError(text)
    return int(text) if text.lstrip("-").isdigit() else number
