"""Whatever happens to a project, the indexed answer is that of a plain replay, and no valid claim is false.

HISTORIES and SEED ask for more histories, or others.
"""

import json
import os
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from rig import Repo

ARM = """
import json, os, sys, grade
extra = len(os.listdir("extras")) + os.path.exists("bonus")
json.dump({"v": grade.score(open("clean.txt").read()) + extra}, open(sys.argv[1] + ".json", "w"))
"""
GRADE = "def score(text):\n    return int(text) * {}\n\n\ndef unused():\n    return {}\n"
FILES = {"arm.py": ARM, "grade.py": GRADE.format(1, 0), "raw.txt": "1", "extras/one": ""}
ARMS, DIGITS = st.sampled_from("ab"), st.sampled_from("112")


class History(RuleBasedStateMachine):
    def __init__(self, seen):
        super().__init__()
        self.seen, self.folder = seen, tempfile.TemporaryDirectory()
        self.repo = repo = Repo(self.folder.name)
        repo.use_strace(False)
        # Python would trust its bytecode after a quick edit of the same size.
        repo.env["PYTHONDONTWRITEBYTECODE"] = "1"
        for name, text in FILES.items():
            repo.write(name, text)
        repo.run("cp raw.txt clean.txt")
        for arm in "ab":
            repo.run(f"python arm.py {arm}")
            repo.claim(f"{arm}.json#v")
        repo.commit()
        repo.git("branch side")

    def teardown(self):
        self.folder.cleanup()

    @rule(factor=DIGITS, idle=DIGITS)
    def edit_code(self, factor, idle):
        self.repo.write("grade.py", GRADE.format(factor, idle))

    @rule(name=st.sampled_from(["raw.txt", "raw.txt", "clean.txt", "a.json"]), digit=DIGITS)
    def edit_data(self, name, digit):
        self.repo.write(name, f'{{"v": {digit}}}' if name.endswith(".json") else digit)

    @rule(name=st.sampled_from(["bonus", "extras/more", "json.py.bak"]))
    def add_or_remove(self, name):
        self.repo.write(name, None if (self.repo.root / name).exists() else "")

    @rule(command=st.sampled_from(["cp raw.txt clean.txt", "python arm.py a", "python arm.py b"]), traced=st.booleans())
    def run(self, command, traced):
        self.repo.run(command, env={"COCKPIT_STRACE": str(int(traced))})

    @rule(arm=ARMS, runs_first=st.booleans())
    def claim(self, arm, runs_first):
        if runs_first:
            self.repo.run(f"python arm.py {arm}")
        self.repo.cockpit(f"claim 'It holds' --cite {arm}.json#v", expect=None)

    @precondition(lambda self: self.claims)
    @rule(verb=st.sampled_from(["accept --why so", "retire --why so", "claim Amended --amend"]), place=st.integers(0))
    def judge(self, verb, place):
        self.repo.cockpit(f"{verb} {self.claims[place % len(self.claims)]['id']}", expect=None)

    @rule(command=st.sampled_from(["rerun", "rerun", "restore grade.py", "log --recover"]))
    def mend(self, command):
        assert self.repo.cockpit(command, expect=None).returncode in (0, 1)

    @rule(then=st.sampled_from(["", "checkout -q {}", "checkout -q {}", "merge -qX ours {}", "rebase -qX ours {}"]))
    def commit(self, then):
        """Every file stays on both branches, so only a conflict over the log could stop git."""
        self.repo.commit()
        if then:
            self.repo.git(then.format("side" if "main" in self.repo.git("branch --show-current") else "main"))

    @rule(loss=st.sampled_from(["reset -q --hard", "clean -qfd", "clean -qfdx", "stash -qu"]))
    def discard(self, loss):
        self.repo.git(loss)

    @rule(pattern=st.sampled_from(["index-*", "cache-*", "*"]))
    def delete_caches(self, pattern):
        for path in (self.repo.root / ".cockpit/local").glob(pattern):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    @invariant()
    def verdicts_hold(self):
        # Answers about a file that changed this very moment are never cached.
        time.sleep(0.04)
        shutil.rmtree(copy := self.repo.folder / "copy", ignore_errors=True)
        shutil.copytree(self.repo.root, copy, ignore=shutil.ignore_patterns("local"))
        self.claims = self.repo.claims()
        assert self.claims == Repo(self.repo.folder, "copy", init=False).claims()
        self.seen.update(claim["status"] for claim in self.claims)
        valid = [claim for claim in self.claims if claim["status"] == "valid"]
        if cited := {citation["value"] for claim in valid for citation in claim["citations"]}:
            assert cited == {self.value_now(copy)}, valid

    def value_now(self, copy):
        """With no Cockpit. Both arms give the same."""
        self.repo.call("python arm.py a", cwd=copy)
        return json.loads(Path(copy, "a.json").read_bytes())["v"]


def test_any_history():
    seen = Counter()
    limits = settings(
        max_examples=int(os.environ.get("HISTORIES", 3)),
        stateful_step_count=25,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(int(os.environ.get("SEED", 0)))(lambda: History(seen)), settings=limits)
    print(seen)
    assert seen["valid"] and seen["recheck"]
