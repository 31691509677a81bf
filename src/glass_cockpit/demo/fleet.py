"""A small fleet for the demo, inside the demo's own git-ignored space."""

import os
import time
from pathlib import Path

from glass_cockpit.base.checkout import Checkout
from glass_cockpit.base.clock import utc_time
from glass_cockpit.base.files import write_atomically
from glass_cockpit.base.git import Git
from glass_cockpit.demo.committing import AS_THE_DEMO, commit_all
from glass_cockpit.fleet.editing import as_yaml
from glass_cockpit.fleet.folder import Fleet
from glass_cockpit.fleet.ideas import move_idea, new_idea

_SPECS = {
    "spelling-study": "# Spelling study\n\nWhich corrector mends the most typos? Each score is a claim on a run.\n",
    "word-lists": "# Word lists\n\nThe words that the study misspells, one a line, sorted.\n",
    "typo-trainer": "# Typo trainer\n\nA typing game that drills the mistakes that the study finds most often.\n",
}


def demo_fleet(demo: Path) -> Path:
    """Builds it if it is not there, and gives its folder, for `--fleet`. Each row is read from a real repository."""
    space = Path(Checkout(os.path.realpath(demo)).local) / "demo-fleet"
    if not (fleet := space / "fleet").joinpath("planning").exists():
        _write_projects(space, fleet)
        _write_ideas(Fleet(str(fleet)))
    return fleet


def _write_projects(space: Path, fleet: Path) -> None:
    reason = "a demo needs no copy elsewhere"
    waivers = [{"check": check, "reason": reason} for check in ("git-remote-present", "work-pushed")]
    records: dict[str, dict[str, object]] = {
        "spelling-study": {"path": "../../../..", "status": "Research", "tags": ["python"], "waivers": waivers},
        "word-lists": {"path": _repository(space, "word-lists"), "status": "Stable", "tags": ["data"]},
        "typo-trainer": {"path": _repository(space, "typo-trainer"), "status": "Development"},
        "keyboard-heatmap": {"path": _repository(space, "keyboard-heatmap", is_pushed=False)},
        "old-thesis": {"path": _repository(space, "old-thesis"), "stage": "paused"},
    }
    files = {f"{slug}/project.yml": as_yaml({"name": slug, **record}) for slug, record in records.items()}
    files |= {f"{slug}/SPEC.md": text for slug, text in _SPECS.items()}
    files["word-lists/HANDOFF.yml"] = _handoff(False, "Removed the duplicates", "Add British spellings")
    files["typo-trainer/HANDOFF.yml"] = _handoff(True, "The first level can be played", "Keep the high scores")
    for name, text in files.items():
        write_atomically(str(fleet / "projects" / name), text.encode(), durable=False)


def _handoff(is_active: bool, done: str, next_step: str) -> str:
    clock = {"active": is_active, "agent": "scripted-agent", "checkpoint_at": utc_time(time.time() - 3 * 3600)}
    return as_yaml(clock | {"latest": {"kind": "checkpoint", "work": done, "next_step": next_step}})


def _repository(space: Path, name: str, is_pushed: bool = True) -> str:
    """Its path from the fleet folder, so that the demo can be moved."""
    write_atomically(str(space / name / "AGENTS.md"), f"# {name}\n\nA project of the demo's fleet.\n".encode())
    git = Git(str(space / name))
    git.call("init", "-q", "-b", "main")
    git.call("add", "-f", "AGENTS.md")
    commit_all(git, "Start the project")
    if is_pushed:
        git.call("init", "-q", "--bare", f"../remotes/{name}.git")
        git.call("config", "remote.origin.url", f"../remotes/{name}.git")
        git.call("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
        git.call(*AS_THE_DEMO, "push", "-q", "origin", "main")
    return f"../{name}"


def _write_ideas(fleet: Fleet) -> None:
    new_idea(fleet, "Try the correctors on French")
    planned = new_idea(fleet, "A corrector for phone keyboards", "Thumbs miss differently: start from `layout.py`.")
    move_idea(fleet, planned.id, "planning")
    move_idea(fleet, new_idea(fleet, "Publish the typos as a data set").id, "ready")
