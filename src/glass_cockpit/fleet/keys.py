"""A far host's dedicated key: making it, installing it, and proving that it can do nothing else."""

import os
import shlex
from collections.abc import Iterator, Sequence

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.files import read_bytes
from glass_cockpit.base.findings import Finding
from glass_cockpit.fleet import far, probe, ssh
from glass_cockpit.fleet.folder import Fleet, Host, private_folder

FAR_PROBE = ".local/share/cockpit/probe.py"
_RULE = "far-host"


def make_key(fleet: Fleet, host: Host) -> str:
    """Its public half. One that exists is kept."""
    private_folder(fleet.root, ssh.KEYS)
    if not os.path.exists(key := ssh.key_path(fleet, host)):
        command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", f"cockpit-{ssh.file_name(host)}", "-f", key]
        try:
            complaints = probe.run(command, dict(os.environ), 30)[2]
        except probe.Unread as unread:
            complaints = unread.args[1]
        if not os.path.exists(key):
            message = f"The key was not made: {complaints.strip()}"
            raise CockpitError("key-not-made", message, "Install OpenSSH's client, then run this again.")
    return read_bytes(f"{key}.pub").decode().strip()


def authorized_line(host: Host, public_key: str, folders: Sequence[str]) -> str:
    """sshd runs the command in the account's home folder. `-I` keeps the environment out of Python."""
    socket = ["--socket", host.docker_socket] if host.docker_socket else []
    command = shlex.join(["python3", "-I", FAR_PROBE, *socket, *folders])
    if not command.isprintable() or '\\"' in command:
        raise CockpitError("usage", f"authorized_keys cannot hold these paths: {command}", "Use a link to the folder.")
    escaped = command.replace('"', '\\"')
    return f'restrict,command="{escaped}" {public_key}'


def install_command(fleet: Fleet, host: Host) -> str:
    """The person runs it, with their own key."""
    there = f"mkdir -p {os.path.dirname(FAR_PROBE)} && cat > {FAR_PROBE}"
    config = ["-F", fleet.ssh_config] if fleet.ssh_config else []
    return f"{shlex.join(['ssh', *config, host.ssh_alias, there])} < {shlex.quote(probe.__file__)}"


def prove_keys(fleet: Fleet) -> Iterator[Finding]:
    hosts = [host for host in fleet.hosts.values() if host.ssh_alias and host.is_monitored and host != fleet.here]
    proofs = probe.start_all(lambda host: _prove(fleet, host), hosts, 16, 5 * ssh.SECONDS)()
    yield from (fault._replace(status="warn") for fault in fleet.faults)
    for host, proof in zip(hosts, proofs, strict=True):
        yield proof or Finding(_RULE, "unknown", f"Far host {host.name}: its key could not be tried")


def _prove(fleet: Fleet, host: Host) -> Finding:
    name, fix = f"Far host {host.name}", f"Install the line that this prints: cockpit fleet host add {host.id}"
    try:
        if allowed := list(_ways_in(fleet, host)):
            return Finding(_RULE, "fail", f"{name}: its key allows {', '.join(allowed)}", fix)
    except ssh.Unreachable as error:
        return Finding(_RULE, "unknown", f"{name}: {error.args[0]}, so its key was not proved", error.args[1])
    refused = "a shell, another command, a folder that is not listed and a forwarded port are refused"
    return Finding(_RULE, "pass", f"{name}: the probe answers; {refused}")


def _ways_in(fleet: Fleet, host: Host) -> Iterator[str]:
    """Each try is harmless if it works. A refusal counts only in the words of the probe or of sshd."""
    echo = "echo cockpit-got-$((40+2))"
    shell = ssh.call(fleet, host, [], f"{echo}\n", log="DEBUG1")
    if _came_in_by_another_key(shell.complaints, ssh.key_path(fleet, host)):
        raise ssh.failure(host, ssh.REFUSED)
    tries = {"a shell": shell, "other commands": ssh.call(fleet, host, [echo])}
    if opened := [way for way, answer in tries.items() if "cockpit-got-42" in answer.output]:
        yield from opened
        return
    report = far.call_probe(fleet, host, {"folders": ["/"], "files": [], "detail": False})
    if not all(probe.REFUSAL in answer.complaints for answer in tries.values()):
        raise ssh.Unreachable("it neither ran a command nor refused it", "Run this again.")
    if report["folders"]["/"]["status"] != "not-listed":
        yield "reading every folder"
    # The one port that is tried is sshd's own, on the host's loopback.
    forward = ssh.call(fleet, host, [], forward=f"127.0.0.1:{report['ssh_port']}")
    if "administratively prohibited" not in forward.complaints:
        if not (forward.output or "open failed" in forward.complaints):
            raise ssh.Unreachable("it neither forwarded a port nor refused to", "Run this again.")
        yield "forwarding ports"


def _came_in_by_another_key(log: str, key: str) -> bool:
    """Where the host lacks our key, ssh goes on to the one that the person's configuration names."""
    accepted = "\n".join(line for line in log.splitlines() if "Server accepts key: " in line and " SHA256:" in line)
    return bool(accepted) and os.path.exists(key) and f"{ssh.KEYS}/{os.path.basename(key)} " not in accepted
