"""Real containers, and far hosts behind a real sshd."""

# ruff: noqa: F811

import json
import os
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest
from fleet_rig import fleet, free_port, podman, podman_service, sshd  # noqa: F401
from rig import find_python, require

from glass_cockpit.fleet import far, probe, ssh
from glass_cockpit.fleet.containers import Claimant, alarm, assign, state_of
from glass_cockpit.fleet.folder import Host

LIVE = "status: Live\ncontainers: [{compose_service: web}, {compose_service: db}]"
REQUEST = {"folders": [], "files": [], "detail": False}


def test_a_project_is_up_degraded_or_down_as_its_containers_are(fleet, podman):
    shop = fleet.project("shop", LIVE)
    fleet.project("alone", pushed=False)
    for service in ("web", "db"):
        podman.run(
            f"shop-{service}", service, shop.root, options="-e KEY=hunter2 -l note=hunter2", command="sleep 7654"
        )
    podman.run("stray")
    assert fleet.row("shop")["state"] == "up" and list(fleet.rows()) == ["alone", "shop"]
    listed = fleet.json("fleet hosts")["hosts"][0]["containers"]["items"]
    assert [(c["name"], c["project"]) for c in listed] == [("shop-db", "shop"), ("shop-web", "shop"), ("stray", None)]
    assert all(c["memory_bytes"] is not None and c["cpu_percent"] is not None for c in listed)
    assert not any(secret in json.dumps(listed) for secret in ("hunter2", "sleep"))

    podman.call("stop -t 0 shop-db")
    assert fleet.row("shop")["state"] == "degraded" and fleet.answers("shop")["containers-running"] == "fail"
    podman.call("rm -f -t 0 shop-web")
    assert fleet.row("shop")["reasons"][0] == "shop-db has exited, web has no container"
    assert [(row["slug"], row["level"]) for row in fleet.rows().values()] == [("shop", "down"), ("alone", "failing")]


def test_an_unhealthy_container_is_not_up_and_add_declares_what_runs(fleet, podman):
    shop = fleet.repository("shop")
    check = """--health-cmd '["CMD", "/bin/busybox", "false"]' --health-retries 1 --health-interval disable"""
    podman.run("shop-web", "web", shop.root, options=check)
    shop.cockpit("fleet add")
    subprocess.run([*podman.command, "healthcheck", "run", "shop-web"], env=podman.env, capture_output=True)
    assert fleet.row("shop")["standards"]["containers-running"]["message"] == "shop-web is unhealthy"


def container(name, service="", folder="", stack="", state="running", one_off=False):
    fields = {"name": name, "service": service, "folder": folder, "stack": stack}
    return fields | {"state": state, "health": "", "one_off": one_off}


@pytest.mark.parametrize(
    ("found", "owner"),
    [
        (container("x", "web", "/srv/blog/deploy"), "blog"),
        (container("x", "worker", "/srv/shop/admin"), "admin"),
        (container("x", "web", "/srv/shop-old"), ""),
        (container("x", "web", stack="blog"), "blog"),
        (container("x", "web"), ""),
        (container("db"), "shop"),
        (container("x", "db"), "shop"),
        (container("x", "db", "/srv/other", "other"), ""),
        (container("x", "db", stack="blog"), ""),
        (container("x", "panel", "/srv/shared", "shared"), "admin"),
    ],
)
def test_a_container_belongs_by_folder_else_by_a_name_that_nothing_contradicts(found, owner):
    projects = [
        Claimant("shop", ["/srv/shop"], ["web", "db"], has_compose_file=True),
        Claimant("blog", ["/srv/blog"], ["web"], has_compose_file=True),
        Claimant("admin", ["/srv/shop/admin"], ["panel"], has_compose_file=False),
    ]
    assert assign([found], projects) == {owner: [found]}


def test_a_one_off_container_neither_is_its_service_nor_spoils_it():
    assert state_of([container("run", "web", one_off=True)], ["web"]).word == "down"
    assert state_of([container("a", "web"), container("b", "web", state="exited", one_off=True)], ["web"]).word == "up"


def test_stopped_containers_are_told_together_and_a_finished_job_is_no_alarm():
    stopped = [container(name, name, state="exited") | {"summary": "Exited (0) now"} for name in ("web", "db", "seed")]
    assert state_of(stopped, ["web", "db"]) == ("down", "web, db have exited")
    assert [alarm(found, ["web", "db"]) for found in stopped] == ["fail", "fail", "quiet"]


def test_a_missing_dead_or_silent_docker_is_unknown_in_its_own_words(fleet):
    fleet.project("shop", LIVE)
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX) as dead,
        socket.socket(socket.AF_UNIX) as mute,
    ):
        dead.bind(f"{short}/dead")
        mute.bind(f"{short}/mute")
        mute.listen()
        for name, said in (("none", "no Docker socket"), ("dead", "is not answering"), ("mute", "no answer in 4 s")):
            fleet.write("infra/hosts.yml", f"hosts: [{{id: here, docker_socket: {short}/{name}}}]")
            row = fleet.row("shop")
            assert row["state"] == row["level"] == "unknown" and said in row["reasons"][0]


def test_a_forbidden_socket_or_folder_is_unknown_in_its_own_words():
    """On Python 3.8, and not as root, whom nothing is forbidden."""
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as docker:
        os.chmod(short, 0o755)
        docker.bind(f"{short}/docker")
        os.chmod(f"{short}/docker", 0)
        os.mkdir(f"{short}/closed", 0)
        script = (
            "import os, runpy, socket, sys; main = runpy.run_path(sys.argv[1])['main']; os.getuid() or os.setuid(65534)"
        )
        python = require(find_python("3.8"), "Python 3.8")
        command = [
            python,
            "-I",
            "-c",
            f"{script}; main(sys.argv[2:])",
            probe.__file__,
            "--socket",
            f"{short}/docker",
            short,
        ]
        sent, environment = (
            json.dumps(REQUEST | {"folders": [f"{short}/closed"]}),
            {"SSH_ORIGINAL_COMMAND": probe.COMMAND},
        )
        done = subprocess.run(command, input=sent, env=environment, capture_output=True, text=True)
    report = json.loads(done.stdout.partition(probe.MARK)[2])
    assert report["containers"]["message"] == f"permission to use the Docker socket {short}/docker was denied"
    assert report["folders"][f"{short}/closed"]["status"] == "forbidden"
    assert [report[part]["status"] for part in ("disks", "memory", "load")] == ["ok"] * 3


def test_the_machines_figures_agree_with_the_system(fleet):
    (host,) = fleet.json("fleet hosts")["hosts"]
    disk, real = host["disks"]["items"][0], shutil.disk_usage("/")
    assert disk["used"] / disk["total"] == pytest.approx(real.used / (real.used + real.free), abs=0.01)
    assert 0 < host["memory"]["items"][0]["used"] < host["memory"]["items"][0]["total"]


def test_a_far_project_is_read_over_its_key_and_its_last_answer_is_never_a_pass(fleet, sshd, podman):
    shop = fleet.project("shop", "host: box\nstatus: Live\ncontainers: web")
    shop.write("compose.yaml", "")
    podman.run("shop-web", "web", shop.root)
    sshd.add_host("box", f"--docker-socket {podman.socket}")
    fleet.project("later", "host: box")
    rows = fleet.rows()
    assert (rows["shop"]["state"], rows["shop"]["level"]) == ("up", "healthy")
    assert rows["shop"]["snapshot_age_seconds"] is not None
    assert "was not listed" in rows["later"]["reasons"][0]
    fleet.root = fleet.env["COCKPIT_FLEET"] = fleet.root.rename(fleet.folder / "100% ${ours}")
    assert "snapshot, just now" in fleet.cockpit("fleet hosts").stdout

    sshd.stop()

    row = fleet.row("shop")
    assert row["state"] == "unknown" and row["reasons"] == ["host box: it refused the connection"]
    for check in ("git-remote-present", "containers-running", "file-exists"):
        found = row["standards"][check]
        assert found["status"] == "unknown" and "last answer, just now: pass" in found["message"]


def test_a_local_checkout_answers_for_the_repository_of_a_far_project(fleet, sshd):
    fleet.record("shop", f"host: box\npath: /srv/shop\ncheckout: {fleet.study('study').root}\ncontainers: web")
    sshd.add_host("box", port=free_port())
    answers = fleet.answers("shop")
    assert [answers[id] for id in ("work-pushed", "cockpit-check", "containers-running")] == ["pass", "pass", "unknown"]


def test_the_key_runs_the_probe_and_nothing_else(fleet, sshd):
    shop, other, ran = fleet.project("shop", "host: box"), fleet.repository("shop-other"), fleet.folder / "ran"
    (shop.root / "link").symlink_to(other.root)
    (shop.root / "HANDOFF.yml").symlink_to(other.root / "SPEC.md")
    (quoted := fleet.folder / """it's a "folder" $HOME""").mkdir()
    added = sshd.add_host("box", "--folder " + json.dumps(str(quoted)))
    for arguments in ("box", f"box touch {ran}", f"box '{probe.COMMAND}; touch {ran}'", "-s box sftp"):
        done = sshd.ssh(added, arguments, input=f"touch {ran}\n")
        assert done.returncode and not done.stdout and not ran.exists()
    assert "administratively prohibited" in sshd.ssh(added, f"-W 127.0.0.1:{sshd.port} box").stderr
    folders = [str(path) for path in (shop.root, quoted, other.root, shop.root / "../shop-other", shop.root / "link")]
    request = {"folders": folders, "files": ["SPEC.md", "link/SPEC.md", "../shop-other/SPEC.md", str(other.root)]}
    said = sshd.ssh(added, f"box {probe.COMMAND}", input=json.dumps(request)).stdout
    answers = list(json.loads(said.partition(probe.MARK)[2])["folders"].values())
    assert [answer["status"] for answer in answers] == ["ok", "ok", *["not-listed"] * 3]
    assert (list(answers[0]["files"]), answers[0]["handoffs"]) == (["SPEC.md"], {})
    fleet.git("init -q")
    assert "keys" not in fleet.git("status --porcelain -uall") and Path(added["key"]).stat().st_mode & 0o77 == 0


def test_doctor_proves_each_key_or_says_what_it_allows(fleet, sshd):
    fleet.call(f"ssh-keygen -q -t ed25519 -N '' -f {sshd.folder}/mine")
    fleet.write("ssh_config", f"LogLevel QUIET\nHost forgot\nIdentityFile {sshd.folder}/mine\n")
    sshd.add_host("good")
    sshd.add_host("open", change=lambda line: line[line.index("ssh-ed25519") :])
    sshd.add_host("forwards", change=lambda line: line.removeprefix("restrict,"))
    sshd.add_host("off", port=free_port())
    sshd.add_host("forgot", change=lambda _: (sshd.folder / "mine.pub").read_text())
    found = [found for found in fleet.json("doctor", expect=1)["findings"] if found["rule"] == "far-host"]
    assert [finding["status"] for finding in found] == ["pass", "fail", "fail", "unknown", "unknown"]
    assert "refused the connection" in found[3]["message"] and "refused the key" in found[4]["message"]
    assert "a shell, other commands" in found[1]["message"] and "forwarding ports" in found[2]["message"]


def test_hundreds_of_slow_containers_are_all_listed_though_not_all_measured(monkeypatch):
    def get(_, address):
        if "stats" not in address:
            return [{"Id": str(number), "State": "running"} for number in range(1000 * ("all" in address))]
        time.sleep(0.1)
        return {"memory_stats": {"usage": 1}}

    monkeypatch.setattr(probe, "_get", get)
    monkeypatch.setattr(probe, "DOCKER_SECONDS", 1)
    listed = probe.report(REQUEST | {"detail": True}, "/no-docker.sock")["containers"]["items"]
    assert (len(listed), listed[-1]["memory_bytes"]) == (1000, None)


def test_dockers_own_name_for_a_container_and_its_cause_of_an_error_are_shown():
    def containers(status, body):
        class Docker(socketserver.BaseRequestHandler):
            def handle(self):
                self.request.recv(4096)
                self.request.sendall(f"HTTP/1.0 {status}\r\n\r\n{json.dumps(body)}".encode())

        with tempfile.TemporaryDirectory() as short, socketserver.UnixStreamServer(f"{short}/s", Docker) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                return probe.report(REQUEST, f"{short}/s")["containers"]
            finally:
                server.shutdown()

    assert containers("200 OK", []) == {"status": "ok", "message": "", "items": []}
    (linked,) = containers("200 OK", [{"Id": "1", "State": "running", "Names": ["/app/store", "/db"]}])["items"]
    assert linked["name"] == "db"
    assert "layer is gone" in containers("500 Internal Server Error", {"message": "a layer is gone"})["message"]


@pytest.mark.parametrize("figure", ["NaN", "-Infinity", "1e999", "9" * 400], ids=lambda figure: figure[:9])
def test_a_far_answer_with_an_impossible_figure_is_not_taken(figure, tmp_path):
    report = probe.report(REQUEST, f"{tmp_path}/no-docker.sock")
    report["load"]["items"][0]["used"], report["ssh_port"] = "LOAD", "PORT"

    def read(load="0.5", port="22"):
        said = json.dumps(report).replace('"LOAD"', load).replace('"PORT"', port)
        return far.read_report(Host("box", "box"), ssh.Answer(0, f"\n{probe.MARK}{said}\n", ""))

    assert read()["ssh_port"] == 22
    for place in ("load", "port"):
        with pytest.raises(ssh.Unreachable, match="cannot be read"):
            read(**{place: figure})


def test_a_jump_host_asks_no_question(fleet, sshd):
    fleet.project("shop", "host: box")
    fleet.write("ssh_config", "Host box\nProxyJump gate\n")
    sshd.name("gate", known=sshd.folder / "empty")
    sshd.add_host("box")
    fleet.write(asker := fleet.bin / "ask", f"#!/bin/sh\ntouch {fleet.folder}/asked\n")
    asker.chmod(0o755)
    fleet.env |= {"SSH_ASKPASS": str(asker), "SSH_ASKPASS_REQUIRE": "force"}
    assert fleet.row("shop")["reasons"] == ["host box: its host key is unknown"]
    assert not (fleet.folder / "asked").exists()


def forcing(command):
    return lambda line: f'restrict,command="{command}" {line[line.index("ssh-ed25519") :]}'


def test_each_broken_host_has_its_own_message_and_spoils_no_other(fleet, sshd):
    (changed := sshd.folder / "changed").write_text("")
    hosts = {
        "well": ("no Docker socket", {}),
        "off": ("refused the connection", {"port": free_port()}),
        "stranger": ("host key is unknown", {"known": sshd.folder / "empty"}),
        "rebuilt": ("host key has changed", {"known": changed}),
        "locked": ("refused the key", {"change": lambda line: ""}),
        "hung": ("timed out", {"change": forcing("while echo; do sleep 0.5; done")}),
        "bare": ("probe did not answer", {"change": forcing("true")}),
        "odd": ("cannot be read", {"change": forcing(f"echo; echo '{probe.MARK}[1]'")}),
    }
    for name, (_, options) in hosts.items():
        fleet.project(name, f"host: {name}\ncontainers: web")
        key = sshd.add_host(name, **options)["key"]
    changed.write_text(f"[127.0.0.1]:{sshd.port} {Path(key + '.pub').read_text()}")
    rows = fleet.rows()
    for name, (said, _) in hosts.items():
        assert rows[name]["level"] == "unknown" and said in rows[name]["reasons"][0]
        assert rows[name]["standards"]["git-repo-present"]["status"] == ("pass" if name == "well" else "unknown")


@pytest.mark.parametrize(("used", "warnings"), [(84, []), (85, ["box: the disk at /data is 85% full"])])
def test_a_disk_warns_at_85_percent(fleet, sshd, used, warnings):
    """The far host's answer is a real one, with its disk's figures changed."""
    report = probe.report(REQUEST, f"{fleet.folder}/no-docker.sock")
    report["disks"]["items"] = [{"name": "/data", "used": used, "total": 100}]
    (said := fleet.folder / "answer").write_text(f"Welcome!\n{probe.MARK}{json.dumps(report)}\n")
    sshd.add_host("box", change=forcing(f"cat {said}"))
    assert [w["message"] for w in fleet.json("fleet")["warnings"] if w["message"].startswith("box")] == warnings
