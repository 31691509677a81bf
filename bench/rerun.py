"""Reruns against `dvc repro`, and checking the numbers in documents."""

import json

from scene import GRADER, NewScene, Scene, cockpit_study, dvc_study, edit_grader, long_history
from timing import Report, Timed, race

FILES = "import json\ndef load(n): return json.load(open(n))\ndef save(n, v): json.dump(v, open(n, 'w'))\n"
# Each stage's inputs and source. The data set is the table of Unicode characters that Python ships.
PIPELINE = {
    "prepare": ([], "import unicodedata as u\nv = [[c // 64, u.category(chr(c))] for c in range(4096)]"),
    "train": (["prepare"], "v = {block: kind for block, kind in load('prepare.json')[::2]}"),
    "evaluate": (
        ["prepare", "train"],
        "m = load('train.json')\nv = {'v': sum(m[str(b)] == k for b, k in load('prepare.json')[1::2]) / 2048}",
    ),
    "plot": (["evaluate"], "v = '#' * int(50 * load('evaluate.json')['v'])"),
}
EDITS = {
    "a comment": ("prepare", "as u", "as u  # the data", 0),
    "a refactor of prepare": ("prepare", "c // 64", "c >> 6", 1),
    "a new metric": ("evaluate", "== k", "!= k", 2),
}


def least_work(new: NewScene, report: Report) -> None:
    ours, theirs, stages = new(), new(), {}
    for name, (inputs, source) in PIPELINE.items():
        for scene in (ours, theirs):
            scene.write(f"{name}.py", f"{FILES}{source}\nsave('{name}.json', v)\n")
        ours.call(f"cockpit run -- python {name}.py")
        deps = [f"{name}.py", *(f"{other}.json" for other in inputs)]
        stages[name] = {"cmd": f"python {name}.py", "deps": deps, "outs": [f"{name}.json"]}
    ours.call("cockpit claim 'It learns' --cite evaluate.json#v --cite plot.json")
    theirs.write("dvc.yaml", json.dumps({"stages": stages}))
    for command in ("init -q", "config core.check_update false", "repro"):
        theirs.call(f"dvc {command}")
    for what, (name, old, edited, least) in EDITS.items():
        for scene in (ours, theirs):
            scene.write(f"{name}.py", (scene.root / f"{name}.py").read_text().replace(old, edited))
        ran = ours.call("cockpit rerun", status=int(name == "evaluate")).count("] succeeded")
        dvc = theirs.call("dvc repro").count("Running stage")
        report.amount(f"`rerun` after {what} (`dvc repro` runs {dvc})", ran, "commands", least)


def _refactor(scene: Scene, turn: int) -> None:
    for grader in ("steady", "edited"):
        scene.write(f"{grader}.py", GRADER.replace("1000", f"(1000 + {turn} - {turn})"))


def fifty_reruns(new: NewScene, report: Report) -> None:
    ours, theirs = cockpit_study(new(), 50), dvc_study(new(), 50)
    rerun = Timed(ours, "cockpit rerun", "50 succeeded; claims: 50 valid", prepare=lambda turn: _refactor(ours, turn))
    repro = Timed(theirs, "dvc repro", "Running stage 's49'", prepare=lambda turn: _refactor(theirs, turn))
    race([rerun, repro], 3, warm_up=False)
    report.ratio("`rerun`, 50 trivial stale stages", rerun, repro, "`dvc repro`", 0.5)


def planning(new: NewScene, report: Report) -> None:
    edit_grader(scene := long_history(new(), cockpit_study(new(), 50)))
    plan, claims = (
        Timed(scene, "cockpit rerun --dry-run", "200 commands"),
        Timed(scene, "cockpit claims", "200 recheck"),
    )
    race([plan, claims], 7)
    report.ratio("`rerun --dry-run`, 10,000 runs", plan, claims, "`claims`", 3)
    report.amount("Peak memory, planning over 10,000 runs", plan.megabytes, "MB", 300)


def many_documents(new: NewScene, report: Report) -> None:
    ours, theirs = cockpit_study(new(), 50), dvc_study(new(), 50)
    claims = json.loads(ours.call("cockpit claims --json"))["claims"]
    for scene in (ours, theirs):
        for number in range(5000):
            scene.write(f"notes/{number // 100}/{number}.md", f"# Note {number}\n\n" + "It reached 91.25%.\n" * 100)
        scene.write("paper.md", "".join(f"{c['citations'][0]['value']}<!-- cockpit:{c['id']} -->\n" for c in claims))
        scene.commit()
        edit_grader(scene)
    check, dvc = Timed(ours, "cockpit check", "paper.md, line 46", status=1), Timed(theirs, "dvc status", "s45:")
    race([check, dvc], 11)
    report.ratio("`check`, 50 claims and 5,000 Markdown files", check, dvc, "`dvc status`", 0.15)


GROUPS = (least_work, fifty_reruns, planning, many_documents)
