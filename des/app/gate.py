"""Nothing is served without the token."""

import hashlib
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_SHINYS_INLINE_SCRIPT = "sha256-erP5hScmId9gRru9k52QQl/lSJmUl8NfFAiLNMbPtcg="
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'self'; script-src 'self' '{_SHINYS_INLINE_SCRIPT}'; "
        "img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_COOKIE_SECONDS = 30 * 24 * 3600


class Gate:
    """The link's token, which is new at each start, is traded for a cookie whose secret outlives a restart."""

    def __init__(self, app: ASGIApp, token: str, secret: str, most_bytes: int) -> None:
        self._app, self._token, self._secret, self._most_bytes = app, token, secret, most_bytes
        # A browser shares cookies between ports, and an app with another data folder has another secret.
        self._cookie = f"prizefall-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if "token" in request.query_params:
                    terms = f"Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("Set-Cookie", f"{self._cookie}={self._secret}; {terms}")
            await send(message)

        if not self._admits(request):
            refusal = PlainTextResponse("Open the whole link that des app printed. Your games are saved.", 403)
            return await (refusal if scope["type"] == "http" else WebSocketClose())(scope, receive, send)
        if int(request.headers.get("content-length", 0)) > self._most_bytes:
            refusal = PlainTextResponse(f"A file may be at most {self._most_bytes:,} bytes.", 413)
            return await refusal(scope, receive, send)
        return await self._app(scope, receive, with_headers)

    def _admits(self, request: HTTPConnection) -> bool:
        """Another local site's page would send the cookie too, but not our origin."""
        ours = f"http://{request.headers.get('host')}"
        has_token = secrets.compare_digest(request.query_params.get("token", "").encode(), self._token.encode())
        has_cookie = secrets.compare_digest(request.cookies.get(self._cookie, "").encode(), self._secret.encode())
        return (has_token or has_cookie) and request.headers.get("origin", ours) == ours
