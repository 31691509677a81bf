"""Templates, Markdown and errors, as responses. Whatever is not a template's own markup is escaped."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
lazy from markdown_it import MarkdownIt
lazy from markdown_it.token import Token

from glass_cockpit.base.clock import ago
from glass_cockpit.base.errors import CockpitError, Refused, explained
from glass_cockpit.base.text import count, shorten, storable


class Denied(Refused):
    """A refusal with an HTTP status of its own."""

    def __init__(self, status: int, code: str, message: str, fix: str) -> None:
        super().__init__(code, message, fix)
        self.status = status


@cache
def _markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("js-default")
    parser.add_render_rule("image", _image_as_words)
    return parser


def _image_as_words(renderer: object, tokens: Sequence[Token], place: int, *_: object) -> str:
    """An image would be fetched, from wherever its author liked."""
    return str(Markup('<span class="quiet">[{}]</span>').format(tokens[place].content or "image"))


def markdown(text: str, under: int = 2) -> Markup:
    """Raw HTML stays text, and links cannot run scripts. Headings start below level `under`."""
    parser = _markdown_parser()
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + under)}"
        # A link to a file beside the document would lead to no page here.
        for link in (child for child in token.children or () if child.type == "link_open"):
            if not re.match(r"[a-zA-Z][\w+.-]*:|#", str(link.attrs["href"])):
                link.attrs = {"title": link.attrs["href"]}
        # The policy allows no style attribute.
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).replace("text-align:", "align-")
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 0.1):.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def as_value(value: object) -> str:
    """As the cited file spells it."""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def breakable(text: str) -> Markup:
    """A long path may wrap after a slash."""
    return Markup("/<wbr>").join(text.split("/"))


TEMPLATES = Environment(
    loader=PackageLoader("glass_cockpit.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "markdown": markdown,
    "breakable": breakable,
    "ago": ago,
    "counted": count,
    "duration": duration,
    "shorten": shorten,
    "value": as_value,
}


def render(template: str, /, **values: Any) -> str:
    return storable(TEMPLATES.get_template(template).render(values))


def macro(template: str, name: str, /, **values: Any) -> str:
    return storable(str(getattr(TEMPLATES.get_template(template).module, name)(**values)))


def page(template: str, /, status_code: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(render(template, **values), status_code)


def json_response(data: object, status_code: int = 200) -> Response:
    return Response(msgspec.json.encode(data), status_code, media_type="application/json")


def error_json(error: Exception) -> dict[str, str]:
    said = explained(error)
    return {"code": said.code, "message": storable(said.message), "fix": storable(said.fix)}


def error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code = error.detail.lower().replace(" ", "-")
        error = Denied(error.status_code, code, f"{error.detail}: {request.scope['path']}", "Start again from /.")
    if "text/html" in request.headers.get("accept", ""):
        return page("error.html", _status(error), error=error_json(error))
    return json_response({"error": error_json(error)}, _status(error))


def _status(error: Exception) -> int:
    if isinstance(error, Denied):
        return error.status
    if not isinstance(error, CockpitError):
        return 500
    return 404 if error.code.endswith("not-found") else 409 if isinstance(error, Refused) else 400
