"""One connection to a far host, with its own key, and what it means when that fails."""

import os
import time
from typing import NamedTuple
lazy import subprocess
lazy import tempfile

from glass_cockpit.base.text import shorten, storable
from glass_cockpit.fleet.folder import HOSTS_FILE, Fleet, Host
from glass_cockpit.fleet.probe import drain

SECONDS = 12
KEYS = "infra/keys"
REFUSED = "Permission denied ("
_OPTIONS = (
    *("BatchMode=yes", "ConnectTimeout=5", "StrictHostKeyChecking=yes", "UpdateHostKeys=no", "ForwardAgent=no"),
    *("ForwardX11=no", "PermitLocalCommand=no", "ControlPath=none", "RemoteCommand=none", "ClearAllForwardings=yes"),
)
# No option reaches the ssh that connects to a jump host, and it would ask its questions on the terminal.
_NO_PROMPTS = {"SSH_ASKPASS_REQUIRE": "force", "SSH_ASKPASS": "false"}
# Every failure of ssh exits 255, so its words tell them apart.
_FAILURES = (
    ("IDENTIFICATION HAS CHANGED", "its host key has changed", "Find out why. If it is expected, renew known_hosts."),
    ("Host key verification failed", "its host key is unknown", "Check and accept its fingerprint once: ssh {alias}"),
    (REFUSED, "it refused the key", "Install the line that this prints: cockpit fleet host add {id}"),
    ("Connection refused", "it refused the connection", "See that sshd runs there, on that port."),
    ("timed out", "the connection timed out", "See that it is up: ssh {alias}"),
    ("Could not resolve hostname", "its name cannot be resolved", f"Correct its ssh_alias in {HOSTS_FILE}."),
)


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


def call(fleet: Fleet, host: Host, command: list[str], sent: str = "", forward: str = "", log: str = "INFO") -> Answer:
    with tempfile.TemporaryFile() as stdin:
        stdin.write(sent.encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [*_arguments(fleet, host, forward, log), *command],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=fleet.root,
                env=os.environ | _NO_PROMPTS,
            )
        except FileNotFoundError:
            raise Unreachable("ssh is not installed here", "Install OpenSSH's client.") from None
    with process:
        said = {stream.fileno(): bytearray() for stream in (process.stdout, process.stderr) if stream}
        if not drain(said, time.monotonic() + SECONDS):
            process.kill()
            raise unreachable(host, f"it timed out: no whole answer in {SECONDS} s", "See that it is well: ssh {alias}")
    output, complaints = (storable(text.decode(errors="replace")) for text in said.values())
    return Answer(process.returncode, output, complaints)


def _arguments(fleet: Fleet, host: Host, forward: str, log: str) -> list[str]:
    """A host with no key in the fleet folder is reached with the one that its ssh configuration names."""
    options = [*_OPTIONS, f"LogLevel={log}"]
    if os.path.exists(key_path(fleet, host)):
        # From the fleet folder, since ssh would expand a % or a ${} in the whole path.
        options += [f"IdentityFile={KEYS}/{file_name(host)}", "IdentitiesOnly=yes", "IdentityAgent=none"]
    words = [*(["-F", fleet.ssh_config] if fleet.ssh_config else []), *(["-W", forward] if forward else [])]
    return ["ssh", "-T", *(f"-o{option}" for option in options), *words, "--", host.ssh_alias]


def failure(host: Host, complaints: str) -> Unreachable:
    if "UNPROTECTED PRIVATE KEY" in complaints:
        return Unreachable("others can read its key, so ssh will not use it", f"chmod 600 the key, in {KEYS}.")
    for sign, cause, fix in _FAILURES:
        if sign in complaints:
            return unreachable(host, cause, fix)
    last = "".join(complaints.strip().splitlines()[-1:])
    return unreachable(host, f"ssh failed: {shorten(last, 200)}", "Try it yourself: ssh {alias}")


def unreachable(host: Host, cause: str, fix: str) -> Unreachable:
    return Unreachable(cause, fix.format(alias=host.ssh_alias, id=host.id))
