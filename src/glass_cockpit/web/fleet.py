"""The fleet's routes. Each page has a stream beside it, which sends its body again whenever that has changed."""

import asyncio
import os
import time
from collections.abc import Callable
from functools import partial

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.fleet import ideas
from glass_cockpit.fleet.folder import find_fleet
from glass_cockpit.fleet.watching import FarWatch
from glass_cockpit.web import fleet_pages
from glass_cockpit.web.fleet_pages import Look, Shown
from glass_cockpit.web.pages import error_json, json_response, page, render
from glass_cockpit.web.streams import Events, event_stream

_PAUSE_SECONDS = 2
_PAGES: dict[str, Callable[[Look], Shown]] = {
    "": fleet_pages.overview,
    "/standards": fleet_pages.standards,
    "/servers": fleet_pages.servers,
    "/planning": fleet_pages.planning,
    "/projects/{slug}": fleet_pages.project,
}


class _IdeaChange(msgspec.Struct, forbid_unknown_fields=True):
    """With no id, a new idea."""

    id: str = ""
    status: str = ""
    title: str = ""


def routes(folder: str | None) -> list[BaseRoute]:
    watch, found = FarWatch(), list[BaseRoute]()
    for path, make in _PAGES.items():
        show = partial(_show, folder, watch, make)
        found += [Route(f"/fleet{path}", partial(_page, show)), Route(f"/fleet/live{path}", partial(_stream, show))]
    return [*found, Route("/fleet/ideas", partial(_change_idea, folder), methods=["POST"])]


def checkout_root(folder: str | None, slug: str) -> str | None:
    fleet = find_fleet(folder)
    try:
        root = fleet.checkout_of(fleet.entry(slug))
    except Refused:
        return None
    return os.path.realpath(root) if os.path.isdir(root) else None


def _show(folder: str | None, watch: FarWatch, make: Callable[[Look], Shown], request: Request) -> Shown:
    return make(Look(find_fleet(folder), watch.ask, request.path_params.get("slug", ""), request.state.can_write))


def _page(show: Callable[[Request], Shown], request: Request) -> Response:
    return page("fleet/page.html", shown=show(request), can_write=request.state.can_write)


async def _stream(show: Callable[[Request], Shown], request: Request) -> Response:
    return event_stream(_bodies(partial(_body, show, request)))


def _body(show: Callable[[Request], Shown], request: Request) -> str:
    """A page must not go on showing what can no longer be read."""
    try:
        return str(show(request).body)
    except (CockpitError, OSError) as error:
        return render("fleet/gone.html", error=error_json(error))


async def _bodies(read: Callable[[], str]) -> Events:
    """A large fleet is looked at less often, so that an open page leaves the machine mostly idle."""
    last, pause = "", _PAUSE_SECONDS / 2
    while True:
        await asyncio.sleep(pause)
        began = time.monotonic()
        if (body := await run_in_threadpool(read)) != last:
            yield "body", (last := body)
        pause = max(_PAUSE_SECONDS, 3 * (time.monotonic() - began))


async def _change_idea(folder: str | None, request: Request) -> Response:
    try:
        change = msgspec.json.decode(await request.body(), type=_IdeaChange)
    except ValueError as error:
        raise CockpitError("usage", f"{error}. Nothing was changed.", "Send a title, or an id and a status.") from None
    idea = await run_in_threadpool(_apply, folder, change)
    return json_response({"id": idea.id, "status": idea.status})


def _apply(folder: str | None, change: _IdeaChange) -> ideas.Idea:
    fleet = find_fleet(folder)
    if not change.id:
        return ideas.new_idea(fleet, change.title)
    if change.status == "graduated" and not ideas.find_idea(fleet, change.id).graduated_project:
        return ideas.graduate_idea(fleet, change.id)
    return ideas.move_idea(fleet, change.id, change.status)
