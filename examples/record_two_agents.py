"""Records the example in `two-agents/` anew: `python examples/record_two_agents.py NEW-FOLDER`.

No model takes part. Both agents and the person are this script, which calls the real command.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.base.git import Git
from glass_cockpit.demo.build import LOOSE, STRICT, STUDY
from glass_cockpit.demo.committing import commit_all
from glass_cockpit.demo.script import Script, begin_study
from glass_cockpit.demo.writeup import write_up


def edit(script, name, old, new):
    (script.folder / name).write_text((script.folder / name).read_text().replace(old, new))


def first_agent(first):
    """It measures three things, and hits its limit."""
    task = begin_study(first)
    first.measure("letters")
    run, _ = first.measure("keys")
    first.measure("ambiguity")
    first.agent("checkpoint", "--done=Two correctors are scored", f"--verified={run}", "--next=Score swaps and combo")
    first.hook("stop-failure", error="rate_limit")
    return task


def second_agent_slips(second):
    """It takes over, and quietly loosens the grader."""
    second.hook("session-start", source="startup")
    second.agent("start", "Score the other two correctors")
    second.measure("swaps")
    edit(second, "judge.py", STRICT, LOOSE)
    second.hook("stop")
    try:
        second.agent("claim", "Knowing the keyboard mends 99.0%", "--cite=results/keys.json#acc")
    except CockpitError:
        second.agent("report", "Compare only the first two letters", "judge.py", "--why=It raises the scores")
    (decision,) = (found["id"] for found in second.agent("decisions")["decisions"] if found["status"] == "open")
    second.person("answer", decision, "1", "--comment=A scripted answer: a wrong word is wrong")
    second.agent("restore", "judge.py")


def second_agent_finishes(second, task):
    second.hook("session-start", source="clear")
    hypothesis = second.agent("hypothesis", "Knowing how people mistype beats counting wrong letters")["id"]
    run, combo = second.measure("combo", "--hypothesis", hypothesis)
    second.agent("hypothesis", hypothesis, "--status=verified")
    premise = second.agent("premise", "Everyone types on this layout", "--ground=layout.py", "--supports", combo)["id"]
    second.person("premise", premise, "--status=verified")
    second.agent("task", task, "--status=done", f"--run={run}")
    second.agent("stage", "2", "done")
    note, draft = (second.agent("canvas", "note", title, text)["id"] for title, text in NOTES.items())
    second.agent("canvas", "link", note, combo, "explains")
    second.agent("canvas", "remove", draft)
    second.person("canvas", "move", note, "930", "560")
    write_up(second.folder, claims := second.agent("claims")["claims"])
    vague = second.agent("claim", "Combo is good enough to ship", "--cite=results/combo.json#acc")["id"]
    second.agent("retire", vague, "--why=No run measures that")
    edit(second, "ambiguity.py", '"""Count the typos', '"""Counts the typos')
    second.agent("report", "Write it up, and reword a docstring", "--why=The scores are in")
    ambiguity = next(claim["id"] for claim in claims if "ambiguity" in claim["citations"][0]["path"])
    second.person("accept", ambiguity, "--why=A scripted judgement: only a docstring changed")
    second.agent("finish", "--done=All four are scored", f"--verified={run}", "--next=Score words with two typos")


NOTES = {"Why both help": "The keyboard explains one kind of slip, and swaps the other.", "Draft": "To be written."}


def main(target):
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(STUDY, folder := Path(scratch) / "two-agents", ignore=shutil.ignore_patterns("README.md", "_*"))
        (git := Git(str(folder))).call("init", "-q", "-b", "main")
        (folder / ".git/info/exclude").write_text("__pycache__/\n")
        first, second = Script(folder, "scripted-agent-a"), Script(folder, "scripted-agent-b")
        first.person("init", "--only=evidence", "--no-hooks", "--agents=none")
        commit_all(git, "Set up the study")
        task = first_agent(first)
        second_agent_slips(second)
        second_agent_finishes(second, task)
        print(json.dumps(first.person("status")["claims"]))
        shutil.copytree(folder, target, ignore=shutil.ignore_patterns(".git", "local", "__pycache__", "HANDOFF.*"))


if __name__ == "__main__":
    main(sys.argv[1])
