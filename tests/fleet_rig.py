"""A fleet folder with real repositories, real Podman containers and a real sshd, each in folders of its own."""

import getpass
import io
import os
import shlex
import shutil
import socket
import subprocess
import tarfile
import tempfile
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from rig import Repo, require, wait_for


def handoff(minutes_ago=1, active=False, agent="Codex"):
    at = (datetime.now(UTC) - timedelta(minutes=minutes_ago)).isoformat()
    return f"""\
active: {active}
agent: {agent}
summary: Add search
started_at: '{at}'
checkpoint_at: '{at}'
latest:
  kind: checkpoint
  work: Titles can be searched
  verification: 28 tests pass
  next_step: Index the ingredients
"""


class Fleet(Repo):
    """Commands run outside any project. Files are written in the fleet folder."""

    def __init__(self, folder):
        super().__init__(folder, "fleet", init=False)
        # No test may read this machine's own ssh configuration.
        self.write("config.yml", "ssh_config: ssh_config\n")
        self.write("ssh_config", "")

    def repository(self, name, pushed=True):
        repo = Repo(self.folder, f"code/{name}")
        repo.env = self.env
        repo.write("AGENTS.md", "# Agents\n")
        repo.write("SPEC.md", "# Spec\n")
        repo.commit()
        if pushed:
            repo.git(f"init -q --bare {self.folder}/remotes/{name}.git")
            repo.git(f"remote add origin {self.folder}/remotes/{name}.git")
            repo.git("push -qu origin main")
        return repo

    def record(self, slug, more=""):
        self.write(f"projects/{slug}/project.yml", f"name: {slug}\n{textwrap.dedent(more)}\n")

    def project(self, slug, more="", pushed=True):
        """A healthy one, unless told otherwise."""
        repo = self.repository(slug, pushed)
        self.record(slug, f"path: {repo.root}\n{textwrap.dedent(more)}")
        self.write(f"projects/{slug}/HANDOFF.yml", handoff())
        return repo

    def study(self, slug):
        """A healthy one that uses Cockpit, with one claim. An edit to grade.py breaks it."""
        repo = self.project(slug)
        repo.write("grade.py", "import json\njson.dump({'v': 1}, open('out.json', 'w'))\n")
        repo.run("python grade.py")
        repo.claim()
        repo.commit()
        repo.git("push -q")
        return repo

    def rows(self):
        return {row["slug"]: row for row in self.json("fleet")["projects"]}

    def row(self, slug):
        return self.rows()[slug]

    def answers(self, slug):
        return {id: found["status"] for id, found in self.row(slug)["standards"].items()}


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


class Podman:
    def __init__(self):
        for program in ("podman", "runc", "busybox"):
            require(shutil.which(program), program)
        # A socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="pod"))
        self.socket, self.env = self.folder / "api.sock", {"PATH": os.defpath + ":/usr/sbin", "HOME": str(self.folder)}
        places = f"--root {self.folder}/root --runroot {self.folder}/run --tmpdir {self.folder}/tmp"
        kinds = "--storage-driver vfs --cgroup-manager cgroupfs --events-backend file --runtime runc"
        self.command = [shutil.which("podman"), *places.split(), *kinds.split()]
        with tarfile.open(fileobj=(image := io.BytesIO()), mode="w", dereference=True) as tar:
            tar.add(shutil.which("busybox"), "bin/busybox")
        self.call("import - localhost/box", input=image.getvalue())
        service = [*self.command, "system", "service", "-t", "0", f"unix://{self.socket}"]
        self.service = subprocess.Popen(service, env=self.env, stderr=subprocess.DEVNULL)
        wait_for(self.socket.exists)

    def call(self, arguments, **options):
        done = subprocess.run([*self.command, *shlex.split(arguments)], env=self.env, capture_output=True, **options)
        assert not done.returncode, done.stderr.decode()

    def run(self, name, service="", folder="", stack="", options="", command="sleep 600"):
        labels = {"service": service, "project.working_dir": folder, "project": stack}
        labelled = " ".join(f"--label com.docker.compose.{key}={value}" for key, value in labels.items() if value)
        limits = "--network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024"
        self.call(f"run -d --name {name} {limits} {labelled} {options} localhost/box /bin/busybox {command}")

    def clear(self):
        self.call("rm -af -t 0")

    def close(self):
        self.clear()
        self.service.terminate()
        self.service.wait()
        shutil.rmtree(self.folder, ignore_errors=True)


@pytest.fixture(scope="module")
def podman_service():
    yield (podman := Podman())
    podman.close()


@pytest.fixture
def podman(podman_service, fleet):
    fleet.env["DOCKER_HOST"] = f"unix://{podman_service.socket}"
    yield podman_service
    podman_service.clear()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Sshd:
    """Its account's HOME and DOCKER_HOST are the rig's own."""

    def __init__(self, fleet):
        program = require(shutil.which("sshd", path=f"{os.defpath}:/usr/sbin"), "sshd")
        self.fleet, self.folder, self.port = fleet, fleet.folder / "sshd", free_port()
        self.folder.mkdir()
        self.keys, self.known = self.folder / "authorized_keys", self.folder / "known_hosts"
        fleet.call(f"ssh-keygen -q -t ed25519 -N '' -f {self.folder}/host")
        self.known.write_text(f"[127.0.0.1]:{self.port} {(self.folder / 'host.pub').read_text()}")
        self.keys.touch()
        (self.folder / "config").write_text(
            f"HostKey {self.folder}/host\nAuthorizedKeysFile {self.keys}\nPort {self.port}\nListenAddress 127.0.0.1\n"
            "StrictModes no\nUsePAM no\nPidFile none\nPermitUserRC no\nMaxStartups 100\nPasswordAuthentication no\n"
            f"SetEnv HOME={fleet.home} PATH={fleet.env['PATH']} DOCKER_HOST=unix://{self.folder}/no-docker.sock\n"
        )
        if not os.getuid():
            os.makedirs("/run/sshd", exist_ok=True)
        self.process = subprocess.Popen([program, "-D", "-e", "-f", self.folder / "config"], stderr=subprocess.DEVNULL)
        wait_for(self._is_up)

    def _is_up(self):
        with socket.socket() as attempt:
            return not attempt.connect_ex(("127.0.0.1", self.port))

    def name(self, alias, port=None, known=None):
        with (self.fleet.root / "ssh_config").open("a") as config:
            config.write(
                f"Host {alias}\nHostName 127.0.0.1\nPort {port or self.port}\nUser {getpass.getuser()}\n"
                f"UserKnownHostsFile {known or self.known}\nGlobalKnownHostsFile none\n"
                "IdentityFile none\nIdentityAgent none\n"
            )

    def add_host(self, name, options="", change=lambda line: line, **naming):
        """As a user would, but the probe goes in the rig's folder and not in the account's real home."""
        self.name(name, **naming)
        added = self.fleet.json(f"fleet host add {name} {options}")
        shutil.copyfile(added["probe"], self.folder / "probe.py")
        line = added["authorized_keys"].replace(".local/share/cockpit", str(self.folder))
        with self.keys.open("a") as keys:
            keys.write(change(line) + "\n")
        return added

    def ssh(self, added, arguments, **options):
        line = f"ssh -F {self.fleet.root}/ssh_config -o BatchMode=yes -i {added['key']} {arguments}"
        return self.fleet.call(line, expect=None, **options)

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def sshd(fleet):
    yield (server := Sshd(fleet))
    server.stop()
