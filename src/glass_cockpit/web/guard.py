"""What every request passes first: Host, Origin, the token and the body's size."""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glass_cockpit.base.actor import PERSON, Actor
from glass_cockpit.base.limits import MB
from glass_cockpit.web.access import Access
from glass_cockpit.web.pages import Denied, error_response

_BODY_BYTES = MB
# Any port, since an ssh tunnel may end on another.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::(\d{1,5}))?", re.IGNORECASE)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "private, no-cache",
}
_OPEN_IT = "Open the address that `cockpit serve` printed."


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request, app = Request(scope, receive), self._app
        try:
            app = self._admit(request) or app
            receive = _replaying(await _body(request), receive)
        except Denied as denial:
            app = error_response(request, denial)
        except ClientDisconnect:
            return None
        return await app(scope, receive, send_guarded)

    def _admit(self, request: Request) -> Response | None:
        """Raises Denied, or gives the response that exchanges a token for a cookie, or nothing."""
        cookie, is_read = f"cockpit-{_own_port(request)}", request.method in ("GET", "HEAD")
        # The refusal's own page needs these, and they are the same for everyone.
        if is_read and request.scope["path"].startswith("/static/"):
            return None
        in_address = request.query_params.get("token", "")
        in_header = request.headers.get("authorization", "").partition(" ")[2]
        if not (token := self._access.admit(in_address, in_header, request.cookies.get(cookie, ""))):
            raise Denied(403, "token-needed", "This page needs the server's token.", _OPEN_IT)
        request.state.can_write = token == self._access.person
        request.state.actor = Actor(PERSON if request.state.can_write else "viewer")
        if not (is_read or request.state.can_write):
            message = "An agent or a run started this server, so this page only views. Nothing was changed."
            raise Denied(403, "view-only", message, "Run `cockpit serve` in your own terminal.")
        return _exchange(request, cookie, token) if in_address and is_read else None


def _own_port(request: Request) -> str:
    """The port that the browser sees, once Host and Origin prove to be ours."""
    host = request.headers.get("host", "")
    if not (found := _LOOPBACK.fullmatch(host)):
        raise Denied(403, "host-foreign", "This server answers only to 127.0.0.1 and localhost.", _OPEN_IT)
    # Another port of this machine counts as the same site, so a browser sends it our cookie's requests too.
    is_foreign = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
    is_link = request.method == "GET" and request.headers.get("sec-fetch-mode") == "navigate"
    if request.headers.get("origin", f"http://{host}") != f"http://{host}" or (is_foreign and not is_link):
        raise Denied(403, "origin-foreign", "Another site's page sent this request. Nothing was changed.", _OPEN_IT)
    return found[1] or "80"


def _exchange(request: Request, cookie: str, token: str) -> Response:
    address = request.url.remove_query_params("token")
    response = RedirectResponse(address, 303)
    response.set_cookie(cookie, token, httponly=True, samesite="lax")
    return response


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _BODY_BYTES:
            raise Denied(413, "body-too-large", "The request is larger than 1 MB. Nothing was changed.", "Send less.")
    return body


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay
