"""The web process's application: HTTP behind a limit on bodies, and the websockets."""

from channels.routing import ProtocolTypeRouter
from django.conf import settings
from django.core.asgi import get_asgi_application

from backend.core.guards import BodyLimit

_django = get_asgi_application()

from backend.gateway.routing import route_websocket  # noqa: E402 (models need Django set up)

application = ProtocolTypeRouter(
    {
        "http": BodyLimit(
            _django,
            default_bytes=settings.MAX_BODY_BYTES,
            bytes_by_path={"/api/v1/models/": settings.MAX_MODEL_BYTES},
        ),
        "websocket": route_websocket,
    }
)
