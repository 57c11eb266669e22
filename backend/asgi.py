"""The web process's application: HTTP behind a limit on bodies, and the websockets."""

from channels.routing import ProtocolTypeRouter
from django.conf import settings
from django.core.asgi import get_asgi_application

_django = get_asgi_application()

# These import models, which need Django set up.
from backend.core.guards import BodyLimit  # noqa: E402
from backend.gateway.routing import route_websocket  # noqa: E402

application = ProtocolTypeRouter(
    {
        "http": BodyLimit(
            _django,
            default_bytes=settings.MAX_BODY_BYTES,
            bytes_by_path={
                "/api/v1/models/": settings.MAX_MODEL_BYTES,
                "/api/v1/label-imports/": settings.MAX_MODEL_BYTES,
            },
        ),
        "websocket": route_websocket,
    }
)
