"""The fleet as text. The pages use the same phrases."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from glass_cockpit.base.clock import ago
from glass_cockpit.base.text import Line, Styled, count, shorten
from glass_cockpit.fleet.containers import alarm, trouble
from glass_cockpit.fleet.far import Reading
from glass_cockpit.fleet.probe import Container, Report
from glass_cockpit.fleet.rows import LEVELS, Row
from glass_cockpit.fleet.standards import compose_file
from glass_cockpit.fleet.survey import Survey, is_full, share
from glass_cockpit.operations.wording import finding_lines, fix_line, status_word

MARKS = {"pass": "✓", "fail": "✗", "stale": "◷", "unknown": "?", "na": "–"}  # noqa: RUF001
STATES = {"up": "pass", "degraded": "warn", "down": "fail", "unknown": "unknown", "": "quiet"}
_BAR, _DOCUMENT_LINES = 20, 40


class Gauge(NamedTuple):
    label: str
    share: float | None
    text: str
    is_high: bool = False


def size(number: float) -> str:
    power = next((power for power in (4, 3) if number >= 1024**power), 2)
    return f"{number / 1024**power:.1f} {'MGT'[power - 2]}B"


def gauges(report: Report) -> Iterator[Gauge]:
    for use in report["disks"]["items"]:
        yield Gauge(f"Disk {use['name']}", share(use), f"{share(use):.0%} of {size(use['total'])}", is_full(use))
    for use in report["memory"]["items"]:
        yield Gauge("Memory", share(use), f"{share(use):.0%} of {size(use['total'])}")
    for use in report["load"]["items"]:
        yield Gauge("Load", share(use), f"{use['used']:.1f} on {count(int(use['total']), 'core')}")
    sections = {"Disk": report["disks"], "Memory": report["memory"], "Load": report["load"]}
    yield from (Gauge(name, None, f"unknown: {s['message']}") for name, s in sections.items() if s["status"] != "ok")


def freshness(reading: Reading) -> str:
    if reading.is_local:
        return "this machine"
    if reading.fault:
        return f"last answer {ago(reading.age)}" if reading.report else "no answer"
    return f"snapshot, {ago(reading.age)}"


def last_said(report: Report) -> str:
    running = sum(container["state"] == "running" for container in report["containers"]["items"])
    containers = [f"{count(running, 'container')} running"] if report["containers"]["status"] == "ok" else []
    return "It last said: " + "; ".join([*(f"{gauge.label} {gauge.text}" for gauge in gauges(report)), *containers])


def usage(container: Container) -> str:
    cpu, memory = container["cpu_percent"], container["memory_bytes"]
    return ", ".join([*([] if cpu is None else [f"{cpu:.1f}% CPU"]), *([] if memory is None else [size(memory)])])


def project_facts(row: Row) -> dict[str, str]:
    entry, folder, repository = row.entry, row.facts.folder, row.facts.folder["repository"]
    facts = {"Host": f"{row.reading.host.name} ({freshness(row.reading)})", "Path": entry.path}
    facts |= {"Checkout": entry.checkout, "Tags": ", ".join(entry.tags)}
    if repository["status"] != "ok":
        facts["Repository"] = folder["message"] or repository["message"]
    elif commit := repository.get("commit"):
        facts["Branch"] = repository.get("branch") or "none (detached)"
        facts["Commit"] = f"{commit[:8]} {repository.get('subject')}"
        facts["Last commit"] = ago(max(0, time.time() - repository.get("committed_at", 0)))
    if repository["status"] == "ok":
        changed = repository.get("uncommitted")
        facts["Uncommitted"] = "unknown" if changed is None else count(changed, "file") if changed else "nothing"
    facts["Remote"] = ", ".join(repository.get("remotes", {}).values()) or (entry.url and f"{entry.url} (as recorded)")
    facts["Deploys"] = entry.deploy or ((found := compose_file(folder)) and f"docker compose -f {found} up -d")
    return {label: text for label, text in facts.items() if text}


def level_counts(survey: Survey) -> dict[str, int]:
    return Counter(row.level for row in survey.rows)


def no_projects(survey: Survey) -> list[Line]:
    return [f"The fleet in {survey.fleet.root} has no projects yet.", fix_line("cockpit fleet scan ~/code", "")]


def column_width(texts: Iterable[str]) -> int:
    return min(40, max(map(len, texts), default=0))


def overview_lines(survey: Survey) -> Iterator[Line]:
    yield from finding_lines(survey.warnings)
    if not (rows := survey.rows):
        yield from no_projects(survey)
        return
    slugs, notes = column_width(row.entry.slug for row in rows), [_standing(row) for row in rows]
    for row, note in zip(rows, notes, strict=True):
        level, reasons = Styled(f"{row.level:<11}", LEVELS[row.level]), "; ".join(row.leading_reasons)
        gap = "  " * bool(reasons and note)
        yield level, row.entry.slug.ljust(slugs + 2 if reasons or note else 0), reasons, gap, Styled(note, "quiet")
    counts = ", ".join(f"{number:,} {level}" for level, number in level_counts(survey).items())
    yield Styled(f"{count(len(rows), 'project')}: {counts}. For one of them: cockpit fleet show SLUG", "quiet")


def _standing(row: Row) -> str:
    note, state, reading = row.facts.note, row.facts.state.word, row.reading
    where = "" if reading.is_local else f"{reading.host.name}: {freshness(reading)}"
    said = [", ".join(filter(None, [row.entry.status, state])), f"handoff {ago(note.age)}" if note else "", where]
    return f"[{'; '.join(filter(None, said))}]" if any(said) else ""


def project_lines(survey: Survey, documents: dict[str, str]) -> Iterator[Line]:
    (row,) = survey.rows
    entry, facts = row.entry, row.facts
    yield from finding_lines([*row.faults, *survey.fleet.faults])
    about = ", ".join(filter(None, [entry.slug, entry.stage, entry.status]))
    yield Styled(entry.name, "title"), f"  ({about})  ", Styled(row.level, LEVELS[row.level])
    if not entry.is_readable:
        return
    labelled = [*project_facts(row).items(), *(("Link", " ".join(filter(None, link))) for link in entry.links)]
    if facts.inspection:
        labelled += [("Board", f"cockpit serve, then /board/{entry.slug}/")]
        labelled += [("Decision", question) for question in facts.inspection.questions]
    if note := facts.note:
        labelled += [("Handoff", note.clock), ("Done", note.work), ("Next", note.next)]
    yield from (f"{label:<13}{' '.join(text.split())}" for label, text in labelled if text)
    if facts.state.word:
        yield "Containers   ", Styled(facts.state.word, STATES[facts.state.word]), f": {facts.state.message}"
        yield from _container_lines(row.containers, entry.services, "  ")
    yield from ["", *finding_lines(row.findings.values())]
    for name, text in documents.items():
        lines = text.splitlines()
        yield from ["", Styled(name, "title"), *(f"  {shorten(line, 500)}" for line in lines[:_DOCUMENT_LINES])]
        yield from [f"  … and {len(lines) - _DOCUMENT_LINES:,} more lines"] if lines[_DOCUMENT_LINES:] else []


def _container_lines(containers: Sequence[Container], services: Sequence[str], indent: str) -> Iterator[Line]:
    names = column_width(container["name"] for container in containers)
    for container in containers:
        word = Styled(f"{trouble(container) or 'running':<12}", alarm(container, services))
        about = ", ".join(filter(None, [container["image"], container["summary"], usage(container)]))
        yield indent, word, container["name"].ljust(names + 2), Styled(about, "quiet")


def hosts_lines(survey: Survey) -> Iterator[Line]:
    yield from finding_lines(survey.fleet.faults)
    for reading in survey.readings.values():
        yield Styled(reading.host.name, "title"), Styled(f"  ({freshness(reading)})", "quiet")
        if reading.fault:
            yield from [("  ", status_word("unknown", 9), reading.fault), fix_line(reading.fix, " " * 11)]
        if reading.report and reading.fault:
            yield f"  {last_said(reading.report)}"
        elif reading.report:
            yield from _machine_lines(survey, reading, reading.report)
        yield ""


def _machine_lines(survey: Survey, reading: Reading, report: Report) -> Iterator[Line]:
    labels = column_width(gauge.label for gauge in gauges(report))
    for gauge in gauges(report):
        filled = round(min(1, gauge.share or 0) * _BAR)
        bar = Styled("█" * filled + "░" * (_BAR - filled), "warn" if gauge.is_high else "quiet")
        yield (
            f"  {gauge.label:<{labels}}  ",
            bar,
            f"  {gauge.text}",
            Styled("  warning: nearly full" * gauge.is_high, "warn"),
        )
    if report["containers"]["status"] != "ok":
        yield "  Containers ", status_word("unknown"), f": {report['containers']['message']}"
    for slug, containers in survey.containers_on(reading).items():
        yield f"  {slug or 'Claimed by no project'}"
        yield from _container_lines(containers, survey.services.get(slug, ()), "    ")
