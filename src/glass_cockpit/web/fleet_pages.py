"""The five pages of the fleet, each as the body that a template makes of one look."""

from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from glass_cockpit.fleet.containers import alarm, trouble
from glass_cockpit.fleet.documents import project_documents, read_document
from glass_cockpit.fleet.folder import Fleet
from glass_cockpit.fleet.ideas import STATUSES, read_ideas
from glass_cockpit.fleet.rows import LEVELS
from glass_cockpit.fleet.survey import AskFar, Survey
from glass_cockpit.operations import fleet_wording
from glass_cockpit.web.pages import render

_SHOWN_CHARACTERS = 200_000


class Look(NamedTuple):
    fleet: Fleet
    ask: AskFar
    slug: str
    can_write: bool


class Shown(NamedTuple):
    title: str
    path: str
    """After /fleet."""
    body: Markup


def _segment(slug: str) -> str:
    return quote(slug, safe="")


def _is_web_address(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _shown(title: str, path: str, template: str, **values: Any) -> Shown:
    helpers = {"words": fleet_wording, "levels": LEVELS, "trouble": trouble, "alarm": alarm, "segment": _segment}
    return Shown(title, path, Markup(render(f"fleet/{template}.html", **helpers, **values)))


def overview(look: Look) -> Shown:
    return _shown("Fleet", "", "overview", survey=Survey(look.fleet, ask=look.ask))


def standards(look: Look) -> Shown:
    return _shown("Standards", "/standards", "standards", survey=Survey(look.fleet, ask=look.ask))


def servers(look: Look) -> Shown:
    return _shown(
        "Servers", "/servers", "servers", survey=Survey(look.fleet, detail=True, machines_only=True, ask=look.ask)
    )


def project(look: Look) -> Shown:
    survey = Survey(look.fleet, entry := look.fleet.entry(look.slug), detail=True, ask=look.ask)
    documents = {name: _cut(text) for name, text in project_documents(look.fleet, entry).items()}
    values = {"survey": survey, "row": survey.rows[0], "documents": documents, "is_web_address": _is_web_address}
    return _shown(entry.name, f"/projects/{_segment(entry.slug)}", "project", **values)


def planning(look: Look) -> Shown:
    ideas = read_ideas(look.fleet)
    notes = {idea.id: _cut(read_document(idea.folder, "NOTES.md")) for idea in ideas}
    values = {"ideas": ideas, "notes": notes, "statuses": STATUSES, "can_write": look.can_write}
    return _shown("Planning", "/planning", "planning", **values)


def _cut(text: str) -> str:
    """It is rendered every few seconds."""
    return text[:_SHOWN_CHARACTERS] + "\n\n(The rest is in the file.)" * (len(text) > _SHOWN_CHARACTERS)
