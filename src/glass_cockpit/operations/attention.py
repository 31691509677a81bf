"""The sections of `status` that come from the log: the plan, review, decisions and the handoff."""

from collections.abc import Iterator
from typing import Any

from glass_cockpit.base.text import Line, count, shorten, some
from glass_cockpit.operations.section import WIDTH, Section, labelled
from glass_cockpit.operations.wording import status_word
from glass_cockpit.project.glance import Glance
from glass_cockpit.project.view import Project
lazy from glass_cockpit.operations.resume import RESUME_CHARACTERS, resume_json
lazy from glass_cockpit.operations.resume_wording import resume_lines
lazy from glass_cockpit.operations.review_wording import serious_lines
lazy from glass_cockpit.project.deciding import current_decisions, next_step
lazy from glass_cockpit.project.doubts import claims_in_doubt
lazy from glass_cockpit.project.handing import current_handoff, has_handoff
lazy from glass_cockpit.project.reviewing import present_findings
lazy from glass_cockpit.research.decisions import Decision
lazy from glass_cockpit.research.plan import current_plan
lazy from glass_cockpit.research.tasks import unfinished_tasks

_MOST_LISTED = 3
_BRIEF_RESUME_CHARACTERS = 1200


def plan_section(glance: Glance) -> Section:
    project = glance.project
    if not (project.has_log and (project.log.index.count("plan") or project.log.index.names("task"))):
        return Section({"plan": None}, [])

    (title, stages), tasks = current_plan(project.log.index), unfinished_tasks(project.log.index)
    active = [
        f"{n} of {len(stages)}, {found.stage.title}" for n, found in enumerate(stages, 1) if found.status == "active"
    ]
    stage = f"stage {'; '.join(active)}" if active else "no stage is open"
    lines = labelled("Plan", [f"{title}: {stage}" if title else stage] if stages else [])
    listed: list[Line] = [f"{task.task} {task.title}" for task in tasks[-_MOST_LISTED:]]
    lines += labelled("Tasks", [*listed, *_more(len(tasks), "cockpit task")])
    return Section({"plan": {"title": title, "active": active, "tasks": [task.task for task in tasks]}}, lines)


def review_section(glance: Glance) -> Section:
    if not (project := glance.project).uses_evidence:
        return Section({"review": None}, [])

    findings = present_findings(project)
    doubted, lines = list(claims_in_doubt(project, findings)), serious_lines(findings)
    lines += [f"{count(len(doubted), 'claim')} in doubt: {some(doubted)}"] if doubted else []
    data = {"findings": len(findings), "claims_in_doubt": doubted}
    return Section({"review": data}, labelled("Review", [(line,) for line in lines]))


def decisions_section(glance: Glance) -> Section:
    if not glance.project.has_log:
        return Section({"decisions": []}, [])

    waiting = sorted(current_decisions(glance.project), key=lambda decision: decision.status == "open")
    lines = [line for decision in waiting[:_MOST_LISTED] for line in _decision_lines(glance.project, decision)]
    data = [{"id": d.id, "question": d.asked.question, "options": d.asked.options, "status": d.status} for d in waiting]
    return Section({"decisions": data}, labelled("Decide", [*lines, *_more(len(waiting), "cockpit decisions")]))


def _decision_lines(project: Project, decision: Decision) -> Iterator[Line]:
    yield f"{decision.id} ", status_word(decision.status), f" {shorten(decision.asked.question, 2 * WIDTH)}"
    if decision.answer:
        yield (f"  {shorten(decision.chosen, WIDTH)}. Next: {shorten(next_step(project, decision), 3 * WIDTH)}",)
    else:
        yield f"  cockpit answer {decision.id} N: " + ", ".join(
            f"{n} {o}" for n, o in enumerate(decision.asked.options, 1)
        )


def _more(number: int, command: str) -> list[Line]:
    return [f"and {number - _MOST_LISTED:,} more: {command}"] if number > _MOST_LISTED else []


def handoff_section(glance: Glance) -> Section:
    if not has_handoff(project := glance.project):
        return Section({"handoff": None}, [])

    with project.hasher.hurrying(True):
        data = resume_json(project, current_handoff(project))
    # The section above has the decisions.
    shown: dict[str, Any] = data | {"decisions": []} | ({} if glance.is_whole else {"trail": []})
    lines = resume_lines(shown, RESUME_CHARACTERS if glance.is_whole else _BRIEF_RESUME_CHARACTERS)
    return Section(
        {"handoff": data}, labelled("Handoff", [line if isinstance(line, tuple) else (line,) for line in lines])
    )
