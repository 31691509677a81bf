"""Asking a far host's probe over ssh, and remembering its last answer."""

import json
import math
import os
import time
from contextlib import suppress
from typing import NamedTuple
lazy import subprocess
lazy import tempfile

lazy import msgspec

from glass_cockpit.base.files import read_bytes, write_atomically
from glass_cockpit.base.text import shorten, storable
from glass_cockpit.fleet import probe
from glass_cockpit.fleet.folder import HOSTS_FILE, Fleet, Host, private_folder
from glass_cockpit.fleet.probe import Report, Request

SECONDS = 12
KEYS = "infra/keys"
REFUSED = "Permission denied ("
_OPTIONS = (
    *("BatchMode=yes", "ConnectTimeout=5", "StrictHostKeyChecking=yes", "UpdateHostKeys=no", "ForwardAgent=no"),
    *("ForwardX11=no", "PermitLocalCommand=no", "ControlPath=none", "RemoteCommand=none"),
)
# Every failure of ssh exits 255, so its words tell them apart.
_FAILURES = (
    ("IDENTIFICATION HAS CHANGED", "its host key has changed", "Find out why. If it is expected, renew known_hosts."),
    ("Host key verification failed", "its host key is unknown", "Check and accept its fingerprint once: ssh {alias}"),
    (REFUSED, "it refused the key", "Install the line that this prints: cockpit fleet host add {id}"),
    ("Connection refused", "it refused the connection", "See that sshd runs there, on that port."),
    ("timed out", "the connection timed out", "See that it is up: ssh {alias}"),
    ("Could not resolve hostname", "its name cannot be resolved", f"Correct its ssh_alias in {HOSTS_FILE}."),
)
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


class Unreachable(Exception):
    """What happened, and what to do."""


class Answer(NamedTuple):
    status: int
    output: str
    complaints: str


def file_name(host: Host) -> str:
    return "".join(letter if letter.isalnum() or letter in "-_" else f"+{ord(letter):x}" for letter in host.id.lower())


def key_path(fleet: Fleet, host: Host) -> str:
    return f"{fleet.root}/{KEYS}/{file_name(host)}"


def ask(fleet: Fleet, host: Host, request: Request) -> Reading:
    if not host.ssh_alias:
        return Reading(host, None, fault="it has no ssh_alias, and is not this machine", fix=f"Edit {HOSTS_FILE}.")
    if not host.is_monitored:
        return Reading(host, None, fault="it is not monitored", fix=f"Set live_monitored: true in {HOSTS_FILE}.")
    try:
        report = call_probe(fleet, host, request)
    except Unreachable as error:
        return last_reading(fleet, host, *error.args)
    with suppress(OSError):
        kept = json.dumps([time.time(), report]).encode()
        write_atomically(f"{private_folder(fleet.root, '.local')}/{file_name(host)}.json", kept, durable=False)
    return Reading(host, report, time.time())


def last_reading(fleet: Fleet, host: Host, fault: str, fix: str = "") -> Reading:
    with suppress(OSError, ValueError):
        kept = read_bytes(f"{fleet.root}/.local/{file_name(host)}.json")
        at, report = msgspec.convert(json.loads(kept), tuple[float, Report])
        return Reading(host, report, at, fault, fix)
    return Reading(host, None, 0, fault, fix)


def call_probe(fleet: Fleet, host: Host, request: Request) -> Report:
    answer = ssh(fleet, host, [probe.COMMAND], json.dumps(request))
    if answer.status == 255:
        raise failure(host, answer.complaints)
    _, mark, said = answer.output.rpartition(f"\n{probe.MARK}")
    if not mark:
        last = "".join(f" ({shorten(line, 200)})" for line in answer.complaints.strip().splitlines()[-1:])
        raise _unreachable(host, f"ssh works, but the probe did not answer{last}", _INSTALL)
    try:
        found = json.loads(said.partition("\n")[0], parse_float=_finite, parse_constant=_finite)
        if found["version"] != probe.VERSION:
            raise _unreachable(host, "its probe is of another release", _INSTALL)
        return msgspec.convert(found, Report)
    except ValueError, KeyError, TypeError, RecursionError:
        raise _unreachable(host, "its probe's answer cannot be read", _INSTALL) from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def ssh(fleet: Fleet, host: Host, command: list[str], sent: str = "", forward: str = "", log: str = "INFO") -> Answer:
    """A host with no key in the fleet folder is reached with the one that its ssh configuration names."""
    options = [*_OPTIONS, f"LogLevel={log}", *([] if forward else ["ClearAllForwardings=yes"])]
    words = [*(["-F", fleet.ssh_config] if fleet.ssh_config else []), *(["-W", forward] if forward else [])]
    if os.path.exists(key := key_path(fleet, host)):
        options += ["IdentitiesOnly=yes", "IdentityAgent=none"]
        words += ["-i", key]
    words = ["ssh", "-T", *(word for option in options for word in ("-o", option)), *words, "--", host.ssh_alias]
    with tempfile.TemporaryFile() as stdin:
        stdin.write(sent.encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen([*words, *command], stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        except FileNotFoundError:
            raise Unreachable("ssh is not installed here", "Install OpenSSH's client.") from None
    with process:
        said = {stream.fileno(): bytearray() for stream in (process.stdout, process.stderr) if stream}
        if not probe.drain(said, time.monotonic() + SECONDS):
            process.kill()
            raise _unreachable(
                host, f"it timed out: no whole answer in {SECONDS} s", "See that it is well: ssh {alias}"
            )
    output, complaints = (storable(text.decode(errors="replace")) for text in said.values())
    return Answer(process.returncode, output, complaints)


def failure(host: Host, complaints: str) -> Unreachable:
    if "UNPROTECTED PRIVATE KEY" in complaints:
        return Unreachable("others can read its key, so ssh will not use it", f"chmod 600 the key, in {KEYS}.")
    for sign, cause, fix in _FAILURES:
        if sign in complaints:
            return _unreachable(host, cause, fix)
    last = "".join(complaints.strip().splitlines()[-1:])
    return _unreachable(host, f"ssh failed: {shorten(last, 200)}", "Try it yourself: ssh {alias}")


def _unreachable(host: Host, cause: str, fix: str) -> Unreachable:
    return Unreachable(cause, fix.format(alias=host.ssh_alias, id=host.id))
