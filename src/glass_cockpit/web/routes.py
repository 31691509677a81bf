"""A board's addresses. They are relative, so that a board works under any prefix."""

from collections.abc import Awaitable, Callable
from typing import Literal

import msgspec
from msgspec import Struct
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from glass_cockpit.base.errors import CockpitError
from glass_cockpit.graph.tour import LEVELS
from glass_cockpit.operations.table import OPERATIONS
from glass_cockpit.project.briefs import find_brief
from glass_cockpit.project.view import Project
from glass_cockpit.web.board import Board
from glass_cockpit.web.briefs import brief_file, brief_html
from glass_cockpit.web.canvas import FILE
from glass_cockpit.web.code import architecture_tour, callers, code_view
from glass_cockpit.web.details import details
from glass_cockpit.web.pages import Denied, json_response, page
from glass_cockpit.web.streams import event_stream
from glass_cockpit.web.tours import claim_tour

Handler = Callable[[Request, Board], Awaitable[Response]]


class Answer(Struct, forbid_unknown_fields=True):
    id: str
    option: int
    comment: str = ""


class Stage(Struct, forbid_unknown_fields=True):
    stage: str


class Premise(Struct, forbid_unknown_fields=True):
    id: str
    status: Literal["open", "verified", "rejected"]
    comment: str | None = None


class Move(Struct, forbid_unknown_fields=True):
    card: str
    x: float
    y: float


# All that a page may write. None of these runs a command.
WRITES: dict[str, type[Struct]] = {"answer": Answer, "stage": Stage, "premise": Premise, "canvas move": Move}


async def _look[T](request: Request, board: Board, work: Callable[[Project], T], at: str = "") -> T:
    def in_the_present() -> T:
        with board.project(request.state.actor) as project:
            return work(project)

    return await (board.replay.at(at, lambda past, _: work(past)) if at else run_in_threadpool(in_the_present))


async def _page(request: Request, board: Board) -> Response:
    return page("board/board.html", can_write=request.state.can_write)


async def _events(request: Request, board: Board) -> Response:
    return event_stream(board.updates())


async def _replay(request: Request, board: Board) -> Response:
    asked = request.query_params
    step = asked.get("step", "")
    when = int(step) if step.isascii() and step.isdigit() and len(step) < 16 else asked.get("at", "")
    return json_response(await board.replay.board(when, asked.get("have", "")))


async def _details(request: Request, board: Board) -> Response:
    card, against, at = (request.query_params.get(name, "") for name in ("card", "against", "at"))
    return json_response({"html": await _look(request, board, lambda project: details(project, card, against), at)})


async def _tour(request: Request, board: Board) -> Response:
    card, at = (request.query_params.get(name, "") for name in ("card", "at"))
    if card:
        stops = await _look(request, board, lambda project: claim_tour(project, card), at)
    else:
        stops = await _look(request, board, architecture_tour)
    return json_response({"levels": LEVELS, "stops": [stop._asdict() for stop in stops]})


async def _code(request: Request, board: Board) -> Response:
    return json_response(await _look(request, board, code_view))


async def _callers(request: Request, board: Board) -> Response:
    card = "" if "at" in request.query_params else request.query_params.get("card", "")
    return json_response({"html": await _look(request, board, lambda project: callers(project, card))})


async def _brief(request: Request, board: Board) -> Response:
    decision, is_live = request.query_params.get("id", ""), "at" not in request.query_params
    html = await _look(request, board, lambda project: brief_html(find_brief(project, decision), can_answer=is_live))
    return json_response({"html": html})


async def _brief_file(request: Request, board: Board) -> Response:
    html = await _look(request, board, lambda project: brief_file(find_brief(project, request.path_params["id"])))
    return HTMLResponse(html, headers={"content-disposition": "attachment"})


async def _write(request: Request, board: Board) -> Response:
    name = request.path_params["operation"].replace("/", " ")
    if name not in WRITES:
        raise Denied(404, "operation-not-found", f"The board cannot do {name!r}.", "Use the command line.")
    try:
        arguments = msgspec.structs.asdict(msgspec.json.decode(await request.body(), type=WRITES[name]))
    except (ValueError, RecursionError) as error:
        raise CockpitError("usage", f"{error}. Nothing was changed.", f"cockpit {name} --help") from None

    def call(project: Project) -> object:
        # An operation would look for a relative path in the server's own folder first.
        if arguments.get("card", "").startswith(FILE):
            arguments["card"] = project.checkout.path(arguments["card"].removeprefix(FILE))
        return OPERATIONS[name].call(project, arguments).data

    data = await _look(request, board, call)
    board.stir()
    return json_response(data)


_HANDLERS: dict[str, Handler] = {
    "GET /": _page,
    "GET /api/events": _events,
    "GET /api/replay": _replay,
    "GET /api/details": _details,
    "GET /api/tour": _tour,
    "GET /api/code": _code,
    "GET /api/callers": _callers,
    "GET /api/brief": _brief,
    "GET /briefs/{id}.html": _brief_file,
    "POST /api/{operation:path}": _write,
}


def board_routes(prefix: str, find_board: Callable[[Request], Awaitable[Board]]) -> list[Route]:
    def route(method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            return await handler(request, await find_board(request))

        return Route(prefix + path, endpoint, methods=[method])

    return [route(*address.partition(" ")[::2], handler) for address, handler in _HANDLERS.items()]
