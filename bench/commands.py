"""The commands that have no peer and no budget, at twenty times the claims and two hundred times the runs."""

import json

from scene import NewScene, Scene, cockpit_study, edit_grader, long_history
from timing import Report, Timed, race

# Each with the text that proves its answer, and how much larger its job is.
COMMANDS = {
    "runs": ("stale", 200),
    "log": ("claim_made", 200),
    "impact steady.py::score": ("claims", 200),
    "why CLAIM": ("score() changed", 20),
    "why edited.py": ("score() changed", 20),
    "decisions": ("edited.py", 20),
    "brief DECISION": ("Wrote", 20),
    "canvas": ("recheck", 20),
    "canvas search holds": ("recheck", 20),
    "review": ("", 20),
    "overview": ("recheck", 20),
    "hook session-start": ("recheck", 20),
    "hook pre-commit": ("", 20),
    "task 'One more'": ("T-", 20),
    "report 'Change the grader' --why 'To see'": ("", 20),
}


def timed(scene: Scene) -> dict[str, Timed]:
    edit_grader(scene)
    claims, decisions = (json.loads(scene.call(f"cockpit {name} --json"))[name] for name in ("claims", "decisions"))
    broken = next(claim["id"] for claim in claims if claim["status"] == "recheck")
    spelled = {name: name.replace("CLAIM", broken).replace("DECISION", decisions[0]["id"]) for name in COMMANDS}
    return {name: Timed(scene, f"cockpit {spelled[name]}", proof) for name, (proof, _) in COMMANDS.items()}


def other_commands(new: NewScene, report: Report) -> None:
    small = cockpit_study(new(), 50)
    many, few = timed(long_history(new(), small)), timed(small)
    for name, (_, growth) in COMMANDS.items():
        race([many[name], few[name]], 3)
        report.ratio(
            f"`{name.partition(" '")[0]}`, twenty times the claims", many[name], few[name], "at 50 runs", growth
        )


GROUPS = (other_commands,)
