"""The demo's story: what a scripted agent and a scripted person do, through the real command."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.demo.writeup import write_up

_LOG = Path(__file__).with_name("log.md")
# Nothing else is passed on, so that the story is the same in an agent's shell.
_PASSED_ON = ("HOME", "LANG", "LC_ALL", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH", "COCKPIT_STRACE")

# A command, its claim with a slot for the value, and the citation.
_STEPS = {
    "data": ("make_typos.py", "The test set has {} typos", "typos"),
    "letters": ("evaluate.py --arm letters", "Counting wrong letters mends {:.1%} of the typos", "acc"),
    "keys": ("evaluate.py --arm keys", "Knowing the keyboard mends {:.1%}", "acc"),
    "ambiguity": ("ambiguity.py", "{:.1%} of the typos are as close to another word", "share"),
    "swaps": ("evaluate.py --arm swaps", "Allowing for swapped letters mends {:.1%}", "acc"),
    "combo": ("evaluate.py --arm combo", "Both together mend {:.1%}", "acc"),
}
_STAGES = (
    {"title": "Make the typos", "deliverable": "A seeded test set", "needs": ["run", "claim"]},
    {"title": "Compare correctors", "deliverable": "A score for each", "needs": ["run", "claim", "task"]},
    {"title": "Write it up", "deliverable": "A page that cites the claims", "sign_off": True},
)
_NOTE = "Each typo is **one slip** in a common word: a neighbouring key, or two letters swapped."
_DIAGRAM = {
    "meta": {"version": 1, "type": "flow", "title": "How a corrector is scored"},
    "nodes": [
        {"id": "words", "label": "Common words", "role": "input"},
        {"id": "typos", "label": "Typos", "role": "store"},
        {"id": "corrector", "label": "Corrector", "role": "focal"},
        {"id": "judge", "label": "Grader", "role": "backend"},
    ],
    "edges": [
        {"id": "1", "from": "words", "to": "typos", "kind": "flow", "label": "mistyped"},
        {"id": "2", "from": "typos", "to": "corrector", "kind": "flow"},
        {"id": "3", "from": "corrector", "to": "judge", "kind": "flow", "label": "best guess"},
    ],
}
_DIAGRAM_PATHS = {"words": "words.txt", "corrector": "correctors.py", "judge": "judge.py"}


class Script:
    def __init__(self, folder: Path, name: str = "scripted-agent") -> None:
        self.folder, self._name, self._session = folder, name, 1

    def agent(self, *arguments: str) -> Any:
        return self._call(arguments, self._as_agent())

    def hook(self, name: str, **sent: str) -> Any:
        """As the agent's client would call it. Clearing the context starts another session."""
        self._session += sent.get("source") == "clear"
        return self._call(("hook", name), self._as_agent(), json.dumps(sent | {"session_id": str(self._session)}))

    def person(self, *arguments: str) -> Any:
        return self._call(arguments, {})

    def _as_agent(self) -> dict[str, str]:
        return {"COCKPIT_AGENT": self._name, "COCKPIT_SESSION": str(self._session)}

    def _call(self, arguments: tuple[str, ...], actor: dict[str, str], stdin: str = "") -> Any:
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | actor
        environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
        command = [sys.executable, "-P", "-m", "glass_cockpit", "--json", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=environment, input=stdin, capture_output=True, text=True)
        if done.returncode:
            message = f"`cockpit {shlex.join(arguments)}` failed: {' '.join((done.stdout + done.stderr).split())}"
            raise CockpitError("demo-failed", message, f"Remove {self.folder}, and try again.")
        return json.loads(done.stdout)

    def measure(self, step: str, *more: str) -> tuple[str, str]:
        """The ids of the run and of its claim."""
        command, text, field = _STEPS[step]
        run = self.agent("run", "--", "python3", *command.split())["id"]
        value = json.loads((self.folder / f"results/{step}.json").read_text())[field]
        return run, self.agent("claim", text.format(value), "--cite", f"results/{step}.json#{field}", *more)["id"]


def begin_study(script: Script) -> str:
    """The id of the task of scoring the correctors."""
    agent = script.agent
    agent("start", "Compare four spelling correctors")
    agent("plan", "Which corrector mends the most typos?", *(f"--stage={json.dumps(stage)}" for stage in _STAGES))
    script.measure("data")
    agent("canvas", "note", "What is in the test set", _NOTE)
    agent("canvas", "diagram", json.dumps(_DIAGRAM), "--paths", json.dumps(_DIAGRAM_PATHS))
    agent("stage", "1", "done")
    task: str = agent("task", "Score each corrector")["id"]
    _settle_the_metric(script, task)
    return task


def carry_out_study(script: Script) -> None:
    agent, task = script.agent, begin_study(script)
    last_run = _test_hypotheses(script)
    agent("task", task, "--status=done", f"--run={last_run}", "--summary=All four are scored on the same typos")
    agent("stage", "2", "done")
    write_up(script.folder, agent("claims")["claims"])
    agent("report", "Draft the write-up, citing each claim", "writeup.md", "--why=The scores are in")
    agent("task", "Finish the write-up", "--progress=60", "--next=Say what the ranking means")
    said = ("--done=All four correctors are scored", "--next=Score words with two typos")
    agent("checkpoint", *said, f"--verified={last_run}", "--attempted=Weighting by word frequency, with no run yet")
    shutil.copyfile(_LOG, script.folder / agent("new", "log", "compare-correctors")["path"])
    agent("close", "--next", "double-typos")


def _settle_the_metric(script: Script, task: str) -> None:
    options = ("--option=Only the exact word", "--option=Any of the three best guesses")
    advice = ("--recommend=1", "--reason=A corrector that types for you has one guess", f"--task={task}")
    decision = script.agent("decide", "What counts as mended?", *options, *advice)["id"]
    script.person("answer", decision, "1", "--comment=A scripted answer")
    script.agent("decisions", decision, "--done", "--note=judge.py compares whole words")


def _test_hypotheses(script: Script) -> str:
    """The id of the last run."""
    agent = script.agent
    keyboard = agent("hypothesis", "Knowing how people mistype beats counting wrong letters")["id"]
    agent("hypothesis", "The ranking holds for words with two typos")
    script.measure("letters")
    _, keys = script.measure("keys", "--hypothesis", keyboard)
    script.measure("ambiguity")
    script.measure("swaps")
    run, combo = script.measure("combo", "--hypothesis", keyboard)
    agent("hypothesis", keyboard, "--status=verified")
    agent(
        "premise",
        "Everyone types on this keyboard layout",
        "--ground=layout.py",
        "--supports",
        keys,
        "--supports",
        combo,
    )
    return run
