"""The research record as a project's other parts see it."""

from collections.abc import Iterator

lazy from msgspec.structs import replace

from glass_cockpit.base.findings import Finding
from glass_cockpit.project.view import Project
lazy from glass_cockpit.evidence.verdict import Verdict
lazy from glass_cockpit.project.doubts import claims_in_doubt
lazy from glass_cockpit.research.premises import Premise, all_premises, premise_findings


def premises(project: Project) -> list[Premise]:
    if not (project.has_log and project.log.index.names("premise")):
        return []

    return all_premises(project.ledger)


def rejected_under(project: Project) -> dict[str, list[str]]:
    """For each card that rests on a rejected premise, what to say beside it."""
    found: dict[str, list[str]] = {}
    for premise in premises(project):
        for card in premise.supports if premise.status == "rejected" else ():
            found.setdefault(card, []).append(f"rests on {premise.id}, which was rejected: {premise.text}")
    return found


def with_flags(project: Project, verdicts: list[Verdict]) -> list[Verdict]:
    """With a warning for each rejected premise, and each finding of review, that a claim rests on."""
    flags = rejected_under(project)
    for claim, findings in claims_in_doubt(project).items():
        flags.setdefault(claim, []).extend(f"in doubt ({found.rule}): {found.said}" for found in findings[:3])
    if not flags:
        return verdicts

    return [replace(v, warnings=[*v.warnings, *flags[v.id]]) if v.id in flags else v for v in verdicts]


def research_findings(project: Project) -> Iterator[Finding]:
    if found := premises(project):
        yield from premise_findings(found, {v.id for v in project.verdicts(hurried=True) if v.status == "retired"})
