"""Whatever happens to a project, the cached answer is the one that a checkout with no caches gives."""

import random
import shutil
import time

import pytest
from rig import Repo

ARM = """
import json, os, sys, grade
extra = len(os.listdir("extras")) + os.path.exists("bonus")
json.dump({"v": grade.score(open("clean.txt").read()) + extra}, open(sys.argv[1] + ".json", "w"))
"""


def steps(repo, dice):
    def toggle(name):
        repo.write(name, None if (repo.root / name).exists() else "")

    def on_a_claim(verb):
        repo.cockpit(f"{verb} {dice.choice(repo.claims())['id']} --why because", expect=None)

    return [
        lambda: repo.write("grade.py", f"def score(text):\n    return int(text) * {dice.choice([1, 1, 2])}\n"),
        lambda: repo.write("raw.txt", dice.choice("112")),
        lambda: repo.write(f"{dice.choice('ab')}.json", '{"v": 7}'),
        lambda: toggle(dice.choice(["bonus", "extras/more", "json.py.bak"])),
        lambda: repo.run("cp raw.txt clean.txt"),
        lambda: repo.run(f"python arm.py {dice.choice('ab')}"),
        lambda: repo.cockpit(f"claim 'It holds' --cite {dice.choice('ab')}.json#v", expect=None),
        lambda: on_a_claim(dice.choice(["accept", "accept", "retire"])),
        lambda: repo.commit(),
        lambda: (repo.git("reset -q --hard"), repo.git("clean -qfd")),
        lambda: repo.cockpit("log --recover"),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_cached_verdicts_equal_fresh_ones(repo, seed):
    repo.use_strace(False)
    files = {"arm.py": ARM, "grade.py": "def score(text):\n    return int(text)\n", "raw.txt": "1", "extras/one": ""}
    for name, text in files.items():
        repo.write(name, text)
    repo.run("cp raw.txt clean.txt")
    for arm in "ab":
        repo.run(f"python arm.py {arm}")
        repo.claim(f"{arm}.json#v")
    repo.commit()
    dice, seen = random.Random(seed), set()
    for _ in range(30):
        dice.choice(steps(repo, dice))()
        # Answers about a file that changed this very moment are never cached.
        time.sleep(0.04)
        shutil.rmtree(repo.folder / "copy", ignore_errors=True)
        shutil.copytree(repo.root, repo.folder / "copy", ignore=shutil.ignore_patterns("local"))
        cached = repo.claims()
        assert cached == Repo(repo.folder, "copy", init=False).claims()
        seen.update(claim["status"] for claim in cached)
    assert {"valid", "recheck"} <= seen
