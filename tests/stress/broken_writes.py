"""Whatever stops a write, nothing that was acknowledged is lost, and the next command works."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle, islice

import pytest
from scenes import SCENES, Project, Scene

KILLS, SEED = int(os.environ.get("KILLS", 1000)), os.environ.get("SEED", "0")
CHANGES = "write,pwrite64,?rename,?renameat,renameat2,?unlink,unlinkat,?mkdir,mkdirat,?chmod,fchmodat,?rmdir"
# Root may write anywhere, unless it gives that up.
AS_A_USER = "" if os.geteuid() else "setpriv --bounding-set -dac_override"


@pytest.fixture
def disk(tmp_path):
    """A small file system of its own. `make stress` gives the namespace in which to mount it."""
    (folder := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "scratch", folder], check=True)
    yield folder
    subprocess.run(["umount", folder], check=True)


@contextmanager
def filled(disk, pages_left):
    with open(filler := disk / "filler", "wb", buffering=0) as file:
        file.write(bytes(shutil.disk_usage(disk).free - 4096 * pages_left))
    yield
    filler.unlink()


def points_of_change(scene, trace):
    """Each system call by which it changes the disk, as its name and number. Those to the caches come last."""
    scene.reset()
    scene.play(f"strace -o {trace} -e trace={CHANGES}")
    counts = Counter(re.findall(r"(?m)^(\w+)\(", trace.read_text()))
    points = [(call, number + 1) for call, count in counts.items() for number in range(count)]
    dice = random.Random(SEED)
    return sorted(points, key=lambda point: dice.random() + 0.7 * (point[0] == "pwrite64"))


def require_clear_end(scene, done):
    """It did all of its work, or it says what is in the way."""
    reply = json.loads(done.stdout or "{}")
    if error := reply.get("error"):
        assert error["message"] and error["fix"]
    # A hook never fails.
    if not (done.returncode or reply.get("by_hand") or " hook " in scene.command):
        scene.require_done()
    else:
        scene.require_recovery()


@pytest.mark.parametrize("arguments", SCENES)
def test_a_kill(arguments, tmp_path):
    scene, trace = Scene(Project(tmp_path / "work"), arguments, tmp_path / "copy"), tmp_path / "trace"
    kills, wanted = 0, -(-KILLS // len(SCENES))
    for call, number in islice(cycle(points_of_change(scene, trace)), 2 * wanted):
        print(f"killed at {call} {number}")
        scene.reset()
        done = scene.play(f"strace -o {trace} -e trace={call} -e inject={call}:signal=KILL:when={number}")
        scene.require_recovery()
        if (kills := kills + (done.returncode == -signal.SIGKILL)) == wanted:
            break
    assert kills == wanted


@pytest.mark.parametrize("arguments", SCENES)
def test_a_full_disk(arguments, disk, tmp_path):
    scene = Scene(Project(disk / "work"), arguments, tmp_path / "copy")
    for pages_left in (0, 1, 2, 4, 12):
        print(f"{pages_left} pages left")
        scene.reset()
        with filled(disk, pages_left):
            done = scene.play()
        require_clear_end(scene, done)


@pytest.mark.parametrize("arguments", SCENES)
def test_a_read_only_folder(arguments, tmp_path):
    scene = Scene(project := Project(tmp_path / "work"), arguments, tmp_path / "copy")
    for place in (".", "repo/.cockpit", "repo/.git"):
        print(f"{place} is read-only")
        scene.reset()
        project.call(["chmod", "-R", "a-w", project.folder / place])
        done = scene.play(AS_A_USER)
        project.call(["chmod", "-R", "u+w", project.folder / place])
        require_clear_end(scene, done)


@pytest.mark.parametrize("reading", ["status", "check", "claims", "runs", "log", "resume", "graph", "review", "next"])
def test_reading_needs_no_space_and_no_right_to_write(reading, disk):
    project = Project(disk / "work")
    shutil.rmtree(project.root / ".cockpit/local")
    with filled(disk, 0):
        full = project.cockpit(reading).stdout
    project.call(["chmod", "-R", "a-w", project.folder])
    read_only = project.call(f"{AS_A_USER} cockpit {reading}").stdout
    project.call(["chmod", "-R", "u+w", project.folder])
    assert full == read_only == project.cockpit(reading).stdout


@pytest.mark.parametrize("traced", [True, False])
def test_a_run_during_which_the_disk_was_full_backs_no_claim_that_misses_an_input(traced, disk):
    project = Project(disk / "work")
    project.use_strace(traced)
    project.write("in1.txt", "1")
    project.write(
        "main.py",
        """
        import contextlib, json, os
        out = open("out.json", "w")
        with open("big", "wb", 0) as big:
            big.write(bytes(20_000_000))
        for number in range(300):
            os.path.exists(f"absent{number}"), open(f"/dev/../{os.getcwd()}/eval.py")
        value = int(open(f"in{len('x')}.txt").read())
        os.unlink("big")
        json.dump({"v": value}, out)
        """,
    )
    project.cockpit("run -- python main.py", expect=None)
    project.cockpit("claim Holds --cite out.json#v", expect=None)
    project.write("in1.txt", "2")
    assert "valid" not in project.statuses()[1:]


def test_32_writers_at_once(tmp_path):
    project = Project(tmp_path)

    def work(name):
        project.run(f"sh -c 'echo 1 > {name}.txt'")
        project.claim(f"{name}.txt", name)
        for verb in ("task", "new prompt", "fleet idea new"):
            project.cockpit(f"{verb} {name}")
        # Meanwhile people commit, and delete the caches.
        project.call(["sh", "-c", "git add .cockpit/events; git commit -qm log"], expect=None)
        for cache in (project.root / ".cockpit/local").glob("*.sqlite"):
            with suppress(FileNotFoundError):
                cache.unlink()

    names = {f"arm-{one}{other}" for one in "abcd" for other in "abcdefgh"}
    with ThreadPoolExecutor(len(names)) as writers:
        list(writers.map(work, names))
    assert {claim["text"] for claim in project.claims()} > names and set(project.statuses()) == {"valid"}
    assert {task["title"] for task in project.json("task")["tasks"]} == names
    assert {idea["title"] for idea in project.json("fleet idea list")["ideas"]} == names
    assert set(project.state()["phases_queued"]) > names
    assert {event["id"] for event in project.events()} == project.stored_events().keys()


def test_of_32_agents_that_start_at_once_one_owns_the_checkout(tmp_path):
    project = Project(tmp_path)
    agents = [project.start(f"cockpit start Work --agent agent{number}") for number in range(32)]
    assert Counter((agent.communicate(), agent.returncode)[1] for agent in agents) == {0: 1, 1: 31}
