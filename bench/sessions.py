"""Session state, against CASP, on one project that both can read."""

import datetime
import json
import os
import shutil

from scene import NewScene, Scene
from timing import Report, Timed, race

PROSE = "The importer now keeps each row's source, so that a bad total can be traced to its file.\n" * 30
PROMPT = """\
---
status: {status}
session_id: {session}
session_log: {log}
drafted_at: 2020-01-01
next_after: {after}
---

# Slice {number}

"""


def session_id(number: int) -> str:
    day = datetime.date(2020, 1, 1) + datetime.timedelta(days=number // 3)
    return f"{day:%y-%m-%d}-{number % 3 + 1:03}-slice-{number}"


def write_session(scene: Scene, number: int, shipped: bool) -> None:
    log, after = f"session-logs/{session_id(number)}.md", f"PHASE-SLICE-{number - 1}" if number else "null"
    done = {"status": "shipped", "session": session_id(number), "log": log}
    fields = done if shipped else {"status": "queued", "session": "pending", "log": "pending"}
    prompt = PROMPT.format(number=number, after=after, **fields)
    scene.write(f"docs/plan/sessions/PHASE-SLICE-{number}.md", prompt + PROSE)
    if shipped:
        scene.write(log, f"---\nphase: slice-{number}\n---\n\n# Session {number}\n\n{PROSE}")


def project(scene: Scene, sessions: int) -> Scene:
    """As CASP leaves one: no `.cockpit/` and no seal. One log is lost, so that a right answer is a failure."""
    for number in range(sessions + 1):
        write_session(scene, number, shipped=number < sessions)
    (scene.root / f"session-logs/{session_id(sessions // 2)}.md").unlink()
    scene.write("package.json", '{"name": "importer", "version": "1.0.0"}')
    scene.write("casp/now.md", "# Now\n\n## Current focus\n\nThe importer works. Totals come next.\n")
    scene.write("casp/roadmap.md", "# Roadmap\n\n## Now — Next 3\n\n1. Totals\n2. Export\n3. Search\n")
    scene.commit()
    for _ in range(20):
        scene.call("git commit -qm work --allow-empty")
    state = {
        "updated_at": "2020-01-01",
        "last_session_id": session_id(sessions - 1),
        "last_commit": scene.call("git rev-parse --short HEAD").strip(),
        "current_phase": f"slice-{sessions - 1}",
        "next_phase": f"slice-{sessions}",
        "next_prompt": f"docs/plan/sessions/PHASE-SLICE-{sessions}.md",
        "phases_shipped": [f"slice-{number}" for number in range(sessions)],
        "phases_queued": [f"slice-{sessions}"],
    }
    scene.write("casp/state.json", json.dumps(state, indent=2))
    scene.commit()
    scene.call("git gc -q")
    # git rereads files that are as new as its index, until it has written the index again.
    scene.call("sleep 1")
    scene.call("git status")
    if node := shutil.which("node"):
        scene.env["PATH"] += os.pathsep + os.path.dirname(node)
    return scene


def compare(report: Report, ours: dict[str, Timed], casp: Timed, goals: list[float], turns: int) -> None:
    """CASP is in no package registry, so it is timed only if its program was given."""
    has_casp = shutil.which("casp", path=casp.scene.env["PATH"])
    race([*ours.values(), *([casp] if has_casp else [])], turns)
    for (work, timed), goal in zip(ours.items(), goals, strict=True):
        if has_casp:
            report.ratio(work, timed, casp, f"`{casp.command}`", goal)
        else:
            report.amount(
                f"{work}; not measured against CASP, which needs CASP=PROGRAM", timed.median * 1000, "ms", None
            )


def twenty_sessions(new: NewScene, report: Report) -> None:
    plain, set_up = project(new(), 20), project(new(), 20)
    set_up.call("cockpit init --only sessions --no-hooks --agents none")
    set_up.commit()
    lost = "slice-10 is shipped, but no log names it"
    for command, status, proof in (("status", 0, "slice-20"), ("check", 1, "slice-10")):
        ours = {
            f"`{command}`, 20 sessions": Timed(plain, f"cockpit {command}", lost, status),
            f"`{command}`, 20 sessions, after `init`": Timed(set_up, f"cockpit {command}", lost, status),
        }
        compare(report, ours, Timed(plain, f"casp {command}", proof, status), [0.5, 0.5], 21)


def many_sessions(new: NewScene, report: Report) -> None:
    for sessions in (500, 5000):
        scene, lost = project(new(), sessions), f"slice-{sessions // 2}"
        warm, cold = (Timed(scene, "cockpit check", f"{lost} is shipped, but no log names it", 1) for _ in range(2))
        cold.prepare = lambda _, scene=scene: shutil.rmtree(scene.root / ".cockpit", ignore_errors=True)
        ours = {f"`check`, {sessions:,} sessions": warm, f"`check`, {sessions:,} sessions, cold cache": cold}
        compare(report, ours, Timed(scene, "casp check", lost, 1), [0.33, 1], 7)
    report.amount("Memory of `check`, 5,000 sessions", max(warm.megabytes, cold.megabytes), "MB", 100)


GROUPS = (twenty_sessions, many_sessions)
