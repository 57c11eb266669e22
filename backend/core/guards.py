"""What every request and response passes through."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from backend.core.error_responses import error_body
from backend.core.errors import TooLargeError

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[..., Awaitable[None]]

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def safe_headers(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class BodyLimit:
    """Refuses a large body as it arrives: Django would spool all of it before any view ran."""

    def __init__(
        self, application: Application, *, default_bytes: int, bytes_by_path: Mapping[str, int]
    ) -> None:
        self._application = application
        self._default_bytes = default_bytes
        self._bytes_by_path = bytes_by_path

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        limit = self._bytes_by_path.get(scope["path"], self._default_bytes)
        received = 0

        def check(size: int) -> None:
            if size > limit:
                raise TooLargeError(f"A request to this address may hold {limit:,} bytes at most.")

        async def counting_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        try:
            check(int(dict(scope["headers"]).get(b"content-length", 0)))
            await self._application(scope, counting_receive, send)
        except TooLargeError as error:
            headers = [(b"content-type", b"application/json")]
            body = json.dumps(error_body("too_large", str(error))).encode()
            await send({"type": "http.response.start", "status": 413, "headers": headers})
            await send({"type": "http.response.body", "body": body})
