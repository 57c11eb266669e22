"""What is served outside the API: the browser app, the health check and the API's own manual."""

from typing import Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularSwaggerSplitView
from rest_framework.request import Request

from backend.core.guards import CONTENT_SECURITY_POLICY


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    return JsonResponse({"status": "ok"})


@require_safe
def browser_app(request: HttpRequest) -> HttpResponse:
    index = settings.WEB_DIR / "index.html"
    if not index.exists():
        message = "The browser app has not been built. Run `make install`."
        return HttpResponse(message, content_type="text/plain", status=503)
    return HttpResponse(index.read_bytes())


class SchemaPage(SpectacularSwaggerSplitView):
    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> Any:
        response = super().get(request, *args, **kwargs)  # type: ignore[no-untyped-call]
        # Swagger UI's page has a style element. Its scripts still come only from this server.
        response["Content-Security-Policy"] = (
            f"{CONTENT_SECURITY_POLICY}; style-src 'self' 'unsafe-inline'"
        )
        return response
