"""The projects that the benchmark times, built by really running Cockpit and DVC."""

import json
import os
import random
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

GRADER = "def score(text):\n    return len(text) / 1000\n\n\ndef unused():\n    return 0\n"
STAGE = """\
import json, sys
import {grader}
name = sys.argv[1]
json.dump({{"v": {grader}.score(open(f"data/{{name}}.txt").read())}}, open(f"out/{{name}}.json", "w"))
"""


class Scene:
    """A git repository with a clean environment: extra variables can triple an interpreter's start."""

    def __init__(self, folder: Path, tools: dict[str, Path]) -> None:
        self.root, home, programs = folder / "repo", folder / "home", folder / "bin"
        for path in (self.root, home, programs):
            path.mkdir(parents=True)
        for name, target in tools.items():
            (programs / name).symlink_to(target)
        found = [os.path.dirname(shutil.which(name) or "") for name in ("git", "strace")]
        path = os.pathsep.join([str(programs), *filter(None, found), "/usr/bin", "/bin"])
        self.env = {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "DVC_NO_ANALYTICS": "1"}
        self.env |= {"DVC_SITE_CACHE_DIR": str(home / "dvc"), "COCKPIT_FLEET": str(home / "fleet")}
        self.env |= {"DOCKER_HOST": f"unix://{folder}/no-docker.sock"}
        (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")
        self.call("git init -q -b main")
        self.write(".gitignore", "__pycache__/\n")

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def call(self, command: str, status: int = 0) -> str:
        done = subprocess.run(
            shlex.split(command), cwd=self.root, env=self.env, input="", capture_output=True, text=True
        )
        assert done.returncode == status, f"{command} exited {done.returncode}: {done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    def commit(self) -> None:
        self.call("git add -A")
        self.call("git commit -qm work")

    def log_bytes(self) -> int:
        return sum(file.stat().st_size for file in (self.root / ".cockpit/events").iterdir())


NewScene = Callable[[], Scene]


def write_stages(scene: Scene, count: int) -> list[tuple[str, str]]:
    """Each stage's name and grader. One in five uses the grader that will be edited."""
    (scene.root / "out").mkdir()
    for grader in ("steady", "edited"):
        scene.write(f"{grader}.py", GRADER)
        scene.write(f"use_{grader}.py", STAGE.format(grader=grader))
    stages = [(f"s{number}", "steady" if number % 5 else "edited") for number in range(count)]
    for number, (name, _) in enumerate(stages):
        scene.write(f"data/{name}.txt", "x" * (100 + number))
    return stages


def edit_grader(scene: Scene, divisor: int = 999) -> None:
    scene.write("edited.py", GRADER.replace("1000", str(divisor)))


def cockpit_study(scene: Scene, count: int) -> Scene:
    scene.call("cockpit init --only evidence --no-hooks")
    for name, grader in write_stages(scene, count):
        scene.call(f"cockpit run -- python use_{grader}.py {name}")
        scene.call(f"cockpit claim 'Stage {name} holds' --cite out/{name}.json#v")
    scene.commit()
    return scene


def dvc_study(scene: Scene, count: int) -> Scene:
    scene.call("dvc init -q")
    scene.call("dvc config core.check_update false")
    stages = {
        name: {
            "cmd": f"python use_{grader}.py {name}",
            "deps": [f"use_{grader}.py", f"{grader}.py", f"data/{name}.txt"],
            "outs": [f"out/{name}.json"],
        }
        for name, grader in write_stages(scene, count)
    }
    scene.write("dvc.yaml", json.dumps({"stages": stages}))
    scene.call("dvc repro -q")
    scene.commit()
    return scene


def long_history(scene: Scene, study: Scene) -> Scene:
    """100,000 events in 2,000 files: the 50-stage study twenty times over, each stage run ten times and claimed once.

    Every run has a manifest of its own, as if its data had changed each time, and only a stage's last run is fresh.
    """
    shutil.copytree(
        study.root, scene.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git", "local", "events")
    )
    recorded = [json.loads(line) for file in (study.root / ".cockpit/events").iterdir() for line in file.open()]
    recorded.sort(key=lambda event: event["clock"])
    kinds = ("run_started", "manifest_logged", "run_finished", "claim_made", "verdict_changed")
    stages = list(zip(*([event for event in recorded if event["type"] == kind][:50] for kind in kinds), strict=True))
    dice, events = random.Random(0), []
    for number in range(1000):
        name, copy = f"s{number % 50}", f"t{number}"
        for folder, suffix in (("data", "txt"), ("out", "json")):
            shutil.copyfile(scene.root / f"{folder}/{name}.{suffix}", scene.root / f"{folder}/{copy}.{suffix}")
        events += _stage_history(json.dumps(stages[number % 50]).replace(f"/{name}.", f"/{copy}."), number, dice)
    for clock, event in enumerate(events, 1):
        event |= {"clock": clock, "id": f"{dice.getrandbits(128):032x}"}
    for start in range(0, len(events), 50):
        lines = (json.dumps(event, separators=(",", ":")) + "\n" for event in events[start : start + 50])
        scene.write(f".cockpit/events/{dice.getrandbits(96):024x}.jsonl", "".join(lines))
    assert len(events) == 100_000
    # git hashes again, on every status, any file that is no older than its index.
    time.sleep(1.1)
    scene.commit()
    return scene


def _stage_history(template: str, number: int, dice: random.Random) -> list[dict]:
    events, first_run = [], f"R-{number * 10:08d}"
    for repeat in range(10):
        started, manifest, finished, claim, verdict = json.loads(template)
        started["run"] = finished["run"] = f"R-{number * 10 + repeat:08d}"
        manifest["manifest"] = finished["manifest"] = f"{dice.getrandbits(128):032x}"
        finished["recipe"] = f"{number:016x}"
        for need in manifest["needs"]:
            if need["kind"] == "file" and repeat < 9:
                need["digest"] = f"{dice.getrandbits(128):032x}"
        claim["claim"] = verdict["claim"] = f"C-{number:08d}"
        claim["citations"][0]["run"] = first_run
        events += [started, manifest, finished, *([claim] if repeat == 0 else [verdict])]
        events += [verdict | {"status": status} for status in ("recheck", "valid") * 3]
    return [dict(event) for event in events]
