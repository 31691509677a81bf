"""Runs and claims, against DVC, the bare command and a short history."""

import os
import shutil
import sys
import time

from scene import NewScene, Scene, cockpit_study, dvc_study, edit_grader, long_history
from timing import Report, Timed, race

ALL_OBSERVERS = "[probe, strace, named]" if sys.platform == "linux" else "[probe, named]"
RESULT = "\nopen('out.json', 'w').write('{\"v\": 1}')\n"

NUMERIC = "def work(n):\n    total = 0.0\n    for i in range(n):\n        total += i * 0.5 % 7\n\nwork(SIZE)"
CALLS = "def step(x):\n    return x + 1\n\ndef work(n):\n    for i in range(n):\n        step(step(i))\n\nwork(SIZE)"
OVERHEADS = {
    "50,000 opens": "for _ in range(50_000):\n    open('data.txt').close()",
    "500 process starts": "import subprocess\nfor _ in range(500):\n    subprocess.run(['true'])",
    "`deepcopy`": "import copy\nrows = [{'a': [n]} for n in range(1000)]\nfor _ in range(300): copy.deepcopy(rows)",
}
MANY_FILES = "import glob\nfor path in glob.glob('data/*/*.txt'):\n    open(path).read()"
LARGE_FILE = "file = open('data/large', 'rb')\nwhile file.read(1 << 24):\n    pass"
THREAD_POOL = """\
import hashlib
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(8) as pool:
    list(pool.map(lambda size: hashlib.sha256(bytes(size)).digest(), [100_000] * 20_000))"""


def reads(scene: Scene, valid: int, stale: int) -> dict[str, Timed]:
    counts = f"{valid:,} valid, {stale:,} recheck"
    return {
        "claims": Timed(scene, "cockpit claims", counts),
        "status": Timed(scene, "cockpit status", counts),
        "check": Timed(scene, "cockpit check", f"score() changed; {stale} claims", status=1),
    }


def after_an_edit(scene: Scene, command: str, proof: str) -> Timed:
    return Timed(scene, command, proof, prepare=lambda turn: edit_grader(scene, 500 + turn))


def fifty_stages(new: NewScene, report: Report) -> None:
    ours, theirs = cockpit_study(new(), 50), dvc_study(new(), 50)
    for scene in (ours, theirs):
        edit_grader(scene)
    timed, dvc = reads(ours, 40, 10), Timed(theirs, "dvc status", "s45:")
    race([*timed.values(), dvc], 11)
    for name, command in timed.items():
        report.ratio(f"`{name}`, 50 runs and claims", command, dvc, "`dvc status`", 0.15)
    status, dvc = after_an_edit(ours, "cockpit status", "10 recheck"), after_an_edit(theirs, "dvc status", "s45:")
    race([status, dvc], 11)
    report.ratio("`status`, first after an edit", status, dvc, "`dvc status`", 0.15)


def trivial_run(new: NewScene, report: Report) -> None:
    ours, theirs = cockpit_study(new(), 1), dvc_study(new(), 1)
    command = "cockpit run -- python use_edited.py s0"
    run, repro = Timed(ours, command, ALL_OBSERVERS), Timed(theirs, "dvc repro --force", "Running stage")
    race([run, repro], 21)
    assert "1 valid" in ours.call("cockpit claims")
    report.ratio("`run`, a trivial script", run, repro, "`dvc repro --force`", 0.2)
    run = after_an_edit(ours, command, ALL_OBSERVERS)
    repro = after_an_edit(theirs, "dvc repro", "Running stage")
    race([run, repro], 21)
    assert "1 contradicted" in ours.call("cockpit claims")
    report.ratio("`run`, the same after an edit that contradicts its claim", run, repro, "`dvc repro`", 0.2)


def recorded_and_bare(scene: Scene, source: str, turns: int) -> tuple[Timed, Timed]:
    scene.write("main.py", source + RESULT)
    run, bare = Timed(scene, "cockpit run -- python main.py", ALL_OBSERVERS), Timed(scene, "python main.py", "")
    race([bare, run], turns, warm_up=False)
    assert "valid" in scene.call("cockpit claim 'It holds' --cite out.json#v")
    scene.write("main.py", "changed = True\n" + source + RESULT)
    assert "1 recheck" in scene.call("cockpit claims")
    return run, bare


def computing(new: NewScene, report: Report) -> None:
    for name, source in (("numeric", NUMERIC), ("call-heavy", CALLS)):
        (scene := new()).write("main.py", source.replace("SIZE", "10_000_000"))
        size = int(10_000_000 * 10 / Timed(scene, "python main.py", "").once(0))
        run, bare = recorded_and_bare(scene, source.replace("SIZE", str(size)), 3)
        report.ratio(f"`run`, 10 s of {name} work", run, bare, "bare", 1.05)


def worst_cases(new: NewScene, report: Report) -> None:
    for name, source in OVERHEADS.items():
        (scene := new()).write("data.txt", "x")
        report.ratio(f"`run`, {name}", *recorded_and_bare(scene, source, 3), "bare", None)


def heavy_run(scene: Scene, report: Report, work: str, source: str, python: str = "python", turns: int = 3) -> None:
    """The first run hashes its inputs, and a repeat does not."""
    scene.write(".gitignore", "data/\n")
    scene.write("main.py", source + RESULT)
    bare = Timed(scene, f"{python} main.py", "")
    first, repeat = (Timed(scene, f"cockpit run -- {python} main.py", ALL_OBSERVERS) for _ in range(2))
    bare.once(0)
    race([first], 1, warm_up=False)
    race([bare, repeat], turns, warm_up=False)
    report.ratio(f"`run`, {work}", first, bare, "bare", None)
    report.ratio(f"`run`, {work}, repeated", repeat, bare, "bare", None)
    scene.call("cockpit claim 'It holds' --cite out.json#v")
    after = {name: Timed(scene, f"cockpit {name}", "1 valid") for name in ("claims", "status")}
    race([*after.values()], 3)
    for name, timed in after.items():
        report.amount(f"`{name}` after {work}", timed.median * 1000, "ms", None)
    scene.write("main.py", "changed = True\n" + source + RESULT)
    assert "1 recheck" in scene.call("cockpit claims")


def heavy_runs(new: NewScene, report: Report) -> None:
    scene = new()
    for number in range(50_000):
        scene.write(f"data/{number // 1000}/{number}.txt", f"{number}\n" * 20)
    heavy_run(scene, report, "50,000 different small files", MANY_FILES, turns=1)
    (scene := new()).write("data/large", "")
    os.truncate(scene.root / "data/large", 3 << 30)
    heavy_run(scene, report, "one sparse file of 3 GB", LARGE_FILE)
    heavy_run(new(), report, "a pool of eight threads", THREAD_POOL)
    if python := os.environ.get("TORCH"):
        heavy_run(new(), report, "importing PyTorch", "import torch", python)


def large_log(new: NewScene, report: Report) -> None:
    small = cockpit_study(new(), 50)
    large = long_history(new(), small)
    for scene in (small, large):
        edit_grader(scene)
    time.sleep(0.1)
    cold = Timed(large, "cockpit status", "800 valid, 200 recheck")
    cold.prepare = lambda _: shutil.rmtree(large.root / ".cockpit/local", ignore_errors=True)
    report.amount("`status`, 100,000 events, no index yet", cold.once(0), "s", None)
    peak = cold.megabytes
    few, many = reads(small, 40, 10), reads(large, 800, 200)
    pairs = {f"`{name}`": (many[name], few[name]) for name in ("status", "check")}
    pairs["a write (`claim`)"] = tuple(
        Timed(scene, f"cockpit claim 'It holds' --cite out/{name}.json#v", "valid")
        for scene, name in ((large, "t1"), (small, "s1"))
    )
    pairs["`status` after an edit under a fifth of the claims"] = tuple(
        after_an_edit(scene, "cockpit status", f"{stale} recheck") for scene, stale in ((large, 200), (small, 10))
    )
    for name, (at_large, at_small) in pairs.items():
        race([at_large, at_small], 11)
        report.ratio(f"{name}, 100,000 events", at_large, at_small, "at 50 runs", 3)
        peak = max(peak, at_large.megabytes)
    report.amount("Peak memory, 100,000 events", peak, "MB", 300)


def log_growth(new: NewScene, report: Report) -> None:
    scene = new()
    for number in range(200):
        scene.write(f"pkg/m{number}.py", f"def f():\n    return {number}\n")
    scene.write("main.py", "".join(f"from pkg import m{n}\nprint(m{n}.f())\n" for n in range(200)) + RESULT)
    scene.call("cockpit run -- python main.py")
    scene.call("cockpit claim 'It holds' --cite out.json#v")
    before = scene.log_bytes()
    assert "1 valid" in scene.call("cockpit run -- python main.py")
    report.amount("Log growth, a repeated run of 200 modules", (scene.log_bytes() - before) / 1024, "KB", 4)


GROUPS = (fifty_stages, trivial_run, computing, worst_cases, heavy_runs, large_log, log_growth)
