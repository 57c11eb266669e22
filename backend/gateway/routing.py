from typing import Any

from backend.core.guards import Application, Receive, Send
from backend.gateway.agents import AgentConsumer
from backend.gateway.handshake import is_from_our_page
from backend.gateway.jobs import JobConsumer
from backend.gateway.labels import LabelConsumer
from backend.gateway.microscopes import MicroscopeConsumer
from hardware_agent.protocol import SOCKET_PATH

_ROUTES: dict[str, Application] = {
    "/ws/v1/jobs/": JobConsumer.as_asgi(),
    "/ws/v1/labels/": LabelConsumer.as_asgi(),
    "/ws/v1/microscope/": MicroscopeConsumer.as_asgi(),
}
# An agent shows a credential, which no page can borrow as it can a cookie.
_AGENTS: Application = AgentConsumer.as_asgi()


async def route_websocket(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    if scope["path"] == SOCKET_PATH:
        await _AGENTS(scope, receive, send)
    elif scope["path"] in _ROUTES and is_from_our_page(scope):
        await _ROUTES[scope["path"]](scope, receive, send)
    else:
        await send({"type": "websocket.close"})
