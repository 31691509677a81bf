"""A run's details: what it printed, wrote and used, and how it differs from another."""

from itertools import islice
from typing import Any

from glass_cockpit.evidence import chain
from glass_cockpit.evidence.code_changes import function_label
from glass_cockpit.evidence.events import NOT_WRITTEN, RunFinished
from glass_cockpit.evidence.history import run_status
from glass_cockpit.evidence.invocation import printed_tail
from glass_cockpit.evidence.needs import Code, Packages
from glass_cockpit.evidence.values import shown
from glass_cockpit.project.contents import Image, image_of, is_image
from glass_cockpit.project.replay import Past
from glass_cockpit.project.view import Project

MOST_RUNS = 50
MOST_IMAGES = 4


def run_details(project: Project, typed: str, against: str) -> dict[str, Any]:
    ledger, history = project.ledger, project.ledger.history
    run, is_past = history.find_run(typed), isinstance(project, Past)
    facts: dict[str, Any] = {
        "run": run,
        "status": "running" if is_past and not isinstance(run, RunFinished) else run_status(run, project.checkout.host),
        "printed": ("" if is_past else printed_tail(project.checkout, run.run)) or getattr(run, "output_tail", ""),
        "ended": None,
    }
    if isinstance(run, RunFinished):
        needs, other = chain.needs_of(ledger, run), history.finished(against)
        repeats = islice(history.index.newest_keyed(RunFinished, f"recipe {run.recipe}"), MOST_RUNS)
        others = {found.run: found for found in [*repeats, *islice(chain.recent_runs(ledger), MOST_RUNS)]}
        facts["ended"] = {
            "changes": ledger.staleness.changes(run),
            "values": _values(run),
            "images": _images(project, run),
            "needs": [(need, reached(need)) for need in needs if hasattr(need, "digest")],
            "packages": [f"{name} {v}" for n in needs if isinstance(n, Packages) for name, v in n.versions.items()],
            "others": [found for found in others.values() if found.run != run.run],
            "other": other,
            "differences": _differences(project, run, other) if other else [],
        }
    return facts


def reached(need: object) -> list[str]:
    return list(dict.fromkeys(map(function_label, need.reached))) if isinstance(need, Code) else []


def _values(run: RunFinished) -> dict[str, dict[str, str]]:
    return {o.path: {field: shown(v) for field, v in o.values.items() if v != NOT_WRITTEN} for o in run.outputs}


def _images(project: Project, run: RunFinished) -> list[Image]:
    written = (chain.Version(run, output.path, output.digest) for output in run.outputs if is_image(output.path))
    return [image_of(project, version) for version in islice(written, MOST_IMAGES)]


def _differences(project: Project, *runs: RunFinished) -> list[tuple[str, str, str]]:
    """Each thing that two runs do not share, and what each had. Outputs of other names are compared by field."""
    by_field = all(len(run.outputs) == 1 for run in runs)
    sides = []
    for run in runs:
        side = {"Command": run.command_line, "Ended": run.status, "Commit": run.commit[:8], "Python": run.python}
        for path, values in _values(run).items():
            side |= {field if by_field else f"{path}#{field}": value for field, value in values.items()}
        for need in chain.needs_of(project.ledger, run):
            side |= {need.path: f"version {need.digest[:6]}"} if hasattr(need, "digest") else {}
            side |= need.versions if isinstance(need, Packages) else {}
        sides.append(side)
    rows = [(name, sides[0].get(name) or "none", sides[1].get(name) or "none") for name in sides[0] | sides[1]]
    return [row for row in rows if row[1] != row[2]]
