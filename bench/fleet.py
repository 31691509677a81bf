"""The fleet: against gita, against `cockpit check` in each checkout, and at ten times the size."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

from scene import NewScene, Scene, cockpit_study, edit_grader
from timing import Report, Timed, race


class Loaded(Timed):
    """A page of a running server. `command` is its address, token included."""

    def once(self, turn: int) -> float:
        address, _, token = self.command.partition("?token=")
        began = time.perf_counter()
        with urlopen(Request(address, headers={"Authorization": f"Bearer {token}"})) as response:
            assert self.proof in response.read().decode()
        return time.perf_counter() - began


def copies(scene: Scene, count: int) -> list[Path]:
    """Of the scene's repository, pushed, and registered by `fleet scan`."""
    scene.call("git init -q --bare ../remote.git")
    scene.call(f"git remote add origin {scene.root.parent}/remote.git")
    scene.call("git push -qu origin main")
    roots = [scene.root.parent / f"code/p{number:04}" for number in range(count)]
    for root in roots:
        shutil.copytree(scene.root, root, ignore=shutil.ignore_patterns("*.sample", "local"))
    scene.call("cockpit fleet scan ../code")
    return roots


def settle(scene: Scene, roots: list[Path]) -> None:
    """git rereads copied files until it has written its index again, which would slow the other side."""
    time.sleep(1.1)
    for root in roots:
        scene.call(f"git -C {root} status")


def plain(scene: Scene, count: int) -> tuple[Timed, list[Path]]:
    """One in ten has no remote, and one in ten a commit that is not pushed."""
    for name in ("AGENTS.md", "SPEC.md", *(f"src/part{number}.py" for number in range(8))):
        scene.write(name, f"# {name}\n")
    scene.commit()
    roots = copies(scene, count)
    for lone, ahead in zip(roots[::10], roots[1::10], strict=True):
        scene.call(f"git -C {lone} remote remove origin")
        scene.call(f"git -C {ahead} commit -qm more --allow-empty")
    return Timed(scene, "cockpit fleet", f"{count // 10:,} failing, {count - count // 10:,} lacking"), roots


@contextmanager
def running(scene: Scene, command: list[str]) -> Iterator[subprocess.Popen[str]]:
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=scene.root, env=scene.env, text=True, **streams) as process:
        try:
            yield process
        finally:
            process.terminate()


def fleet_of_repositories(new: NewScene, report: Report) -> None:
    ours, roots = plain(scene := new(), 200)
    settle(scene, roots)
    scene.call(f"gita add {' '.join(map(str, roots))}")
    gita = Timed(scene, "gita ll", "p0199")
    with running(scene, ["cockpit", "serve", "--no-open", "--port", "0"]) as server:
        page = Loaded(scene, server.stdout.readline().strip().replace("/?", "/fleet?"), "20 failing")
        race([ours, page, gita], 9)
    report.ratio("`fleet`, 200 plain repositories", ours, gita, "`gita ll`", 0.5)
    report.ratio("The Overview page, 200 plain repositories", page, gita, "`gita ll`", 0.5)


def large_fleet(new: NewScene, report: Report) -> None:
    (small, _), (large, _) = plain(new(), 200), plain(new(), 2000)
    race([large, small], 3)
    report.ratio("`fleet`, 2,000 repositories", large, small, "200", 12)
    report.amount("Memory of `fleet`, 2,000 repositories", large.megabytes, "MB", 300)


def fleet_of_studies(new: NewScene, report: Report) -> None:
    """Each has sessions and four claims. In one in ten, a claim is broken."""
    scene = cockpit_study(new(), 4)
    scene.call("cockpit init --only sessions --no-hooks --agents none")
    scene.commit()
    roots = copies(scene, 200)
    edit_grader(scene)
    for root in roots[::10]:
        shutil.copyfile(scene.root / "edited.py", root / "edited.py")
    settle(scene, roots)
    scene.write(
        "each.sh", 'for root in ../code/*; do cockpit check --repo "$root"; done | grep -c "1 claim .* recheck"'
    )
    ours, each = Timed(scene, "cockpit fleet", "20 waiting, 180 lacking"), Timed(scene, "sh each.sh", "20")
    race([ours, each], 2)
    report.ratio("`fleet`, 200 that use Cockpit", ours, each, "`cockpit check` in each", 0.2)


def far_hosts(new: NewScene, report: Report) -> None:
    """A real sshd on loopback. Its ten hosts take 1.1 to 2 s to answer, as a distant Docker's statistics do."""
    scene, slowest = new(), "cockpit fleet show p9"
    folder, fleet = scene.root.parent, Path(scene.env["COCKPIT_FLEET"])
    scene.commit()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    scene.call(f"ssh-keygen -q -t ed25519 -N '' -f {folder}/host")
    files = {
        folder / "known": f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}",
        fleet / "config.yml": "ssh_config: ssh_config\n",
        fleet / "ssh_config": f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nIdentityFile none\n"
        f"UserKnownHostsFile {folder}/known\nGlobalKnownHostsFile none\nKexAlgorithms curve25519-sha256\n",
        folder / "sshd": f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/keys\nPort {port}\nUsePAM no\n"
        "ListenAddress 127.0.0.1\nStrictModes no\nPidFile none\nMaxStartups 100\nSetEnv "
        + " ".join(f"{name}={scene.env[name]}" for name in ("HOME", "PATH", "DOCKER_HOST")),
    }
    files |= {fleet / f"projects/p{n}/project.yml": f"name: p{n}\nhost: h{n}\npath: {scene.root}\n" for n in range(10)}
    for path, text in files.items():
        scene.write(str(path), text)
    scene.write(str(folder / "keys"), "\n".join(slowed_key(scene, f"h{n}", 1.1 + n / 10) for n in range(10)))
    if not os.getuid():
        os.makedirs("/run/sshd", exist_ok=True)
    with running(scene, [shutil.which("sshd", path=f"{os.defpath}:/usr/sbin") or "sshd", "-D", "-f", f"{folder}/sshd"]):
        time.sleep(0.5)
        ten, one = Timed(scene, "cockpit fleet", "10 failing"), Timed(scene, slowest, "no git remote")
        race([ten, one], 3)
    report.ratio("`fleet`, ten far hosts", ten, one, "the slowest alone", 1.3)


def slowed_key(scene: Scene, host: str, seconds: float) -> str:
    added = json.loads(scene.call(f"cockpit fleet host add {host} --json"))
    line = added["authorized_keys"].replace(".local/share/cockpit/probe.py", added["probe"])
    return line.replace('command="', f'command="sleep {seconds:.1f}; ')


GROUPS = (fleet_of_repositories, large_fleet, fleet_of_studies, far_hosts)
