from typing import Any

from backend.core.guards import Application, Receive, Send
from backend.gateway.handshake import is_from_our_page
from backend.gateway.jobs import JobConsumer
from backend.gateway.labels import LabelConsumer

_ROUTES: dict[str, Application] = {
    "/ws/v1/jobs/": JobConsumer.as_asgi(),
    "/ws/v1/labels/": LabelConsumer.as_asgi(),
}


async def route_websocket(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    if scope["path"] in _ROUTES and is_from_our_page(scope):
        await _ROUTES[scope["path"]](scope, receive, send)
    else:
        await send({"type": "websocket.close"})
