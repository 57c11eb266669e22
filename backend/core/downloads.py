"""Files that are made as they are sent."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from rest_framework.request import Request

from backend.core.api import OCTET_STREAM


def download(
    request: Request, name: str, pieces: Iterator[bytes], *, is_text: bool = False
) -> StreamingHttpResponse:
    def next_piece() -> bytes | None:
        return next(pieces, None)

    async def one_by_one() -> AsyncIterator[bytes]:
        while (piece := await sync_to_async(next_piece)()) is not None:
            yield piece

    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    if not is_text:
        # Or gigabytes would be gzipped in the loop that serves every other request.
        headers["Content-Encoding"] = "identity"
    # Under ASGI, Django would gather all of a plain iterator in memory first.
    content = one_by_one() if isinstance(request._request, ASGIRequest) else pieces
    return StreamingHttpResponse(content, content_type=OCTET_STREAM, headers=headers)
