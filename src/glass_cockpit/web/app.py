"""The web application: the boards, the fleet and the static files, behind one guard.

No route checks a request itself. `guard` has, and has set `request.state.actor` and `request.state.can_write`.
Its policy allows no inline script, no `<style>` and no `style` attribute.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import cache
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from glass_cockpit.base.errors import CockpitError, Refused
from glass_cockpit.web import fleet
from glass_cockpit.web.access import Access
from glass_cockpit.web.board import Board
from glass_cockpit.web.guard import Guard
from glass_cockpit.web.pages import error_response
from glass_cockpit.web.routes import board_routes


def make_app(access: Access, root: str | None, fleet_folder: str | None) -> Starlette:
    """`root` is None outside a project."""
    board_of = cache(Board)

    async def own_board(request: Request) -> Board:
        return board_of(root)

    async def fleet_board(request: Request) -> Board:
        slug = request.path_params["slug"]
        if not (found := await run_in_threadpool(fleet.checkout_root, fleet_folder, slug)):
            raise Refused("project-not-found", f"The fleet has no project {slug!r} on this machine.", "cockpit fleet")
        return board_of(found)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        """This project's verdicts are logged whether or not a page is open."""
        async with board_of(root).watched() if root else nullcontext():
            yield

    return Starlette(
        routes=[
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            *(board_routes("", own_board) if root else [Route("/", lambda _: RedirectResponse("/fleet"))]),
            *board_routes("/board/{slug}", fleet_board),
            *fleet.routes(fleet_folder),
        ],
        middleware=[Middleware(Guard, access)],
        exception_handlers=dict.fromkeys((CockpitError, OSError, HTTPException, Exception), error_response),
        lifespan=lifespan,
    )
