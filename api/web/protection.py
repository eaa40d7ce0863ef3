"""The headers on every answer, and the limit on every request."""

import mimetypes

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_REQUEST = 32 * 2**20
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
# With nosniff a browser needs the right types, and Windows' registry often calls a script plain text.
for suffix, media_type in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
    mimetypes.add_type(media_type, suffix)
# For a mail shown in a frame: its own inline styles and pictures, and no script, form or remote file.
MAIL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; sandbox"
# For the page around that frame.
FRAMING_POLICY = f"{HEADERS['Content-Security-Policy']}; frame-src 'self'"


class Protection:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        caching = "max-age=604800" if scope["path"].startswith("/static/") else "no-store"
        declared = Headers(scope=scope).get("content-length", "")
        promised = int(declared) if declared.isdecimal() else 0
        received = 0

        async def limited() -> Message:
            nonlocal received
            if max(promised, received) > LARGEST_REQUEST:
                raise HTTPException(413, f"That is too large. The limit is {LARGEST_REQUEST >> 20} MB.")
            message = await receive()
            received += len(message.get("body", b""))
            return message

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (HEADERS | {"Cache-Control": caching}).items():
                    headers.setdefault(name, value)
            await send(message)

        await self.app(scope, limited, protected)
