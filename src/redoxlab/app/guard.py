"""Admits only the app's own pages, opened from the address that it printed."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from redoxlab.tables.files.size_limits import MOST_FILE_BYTES

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # with "no-referrer", a form's Origin would be "null"
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Asks for the token in each address, since a cookie would go to every other port too."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {name + f":{port}" * (port != 80) for name in (HOST, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] == "websocket":  # the app has none
            await WebSocketClose()(scope, receive, send)
        else:
            answer = self._refusal(HTTPConnection(scope)) or self._app
            await answer(scope, receive, send_with_headers)

    def _refusal(self, asked: HTTPConnection) -> ASGIApp | None:
        host = asked.headers.get("host")
        origin = f"http://{host}"
        if host not in self._hosts or asked.headers.get("origin", origin) != origin:
            return PlainTextResponse("redoxlab answers only its own pages, on this computer.", 403)
        if not secrets.compare_digest(asked.query_params.get("token", "").encode(), self._token):
            return PlainTextResponse("Open the whole address that `redoxlab app` printed.", 403)
        size = asked.headers.get("content-length", "")
        if asked.scope["method"] == "POST" and not (size and int(size) <= MOST_FILE_BYTES):
            return PlainTextResponse(
                f"The limit is {MOST_FILE_BYTES / 1e6:.0f} MB. Go back, and save the table of "
                "experiments alone, in a file of its own.",
                413,
            )
        return None
