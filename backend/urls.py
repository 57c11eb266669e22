from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation

from backend.core import error_responses, pages

_APPS = (
    "accounts",
    "jobs",
    "microscopes",
    "slides",
    "reconstructions",
    "labels",
    "registry",
    "analysis",
    "pictures",
    "reviews",
    "reports",
    "fleet",
    "gateway",
)

schema = SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation)

urlpatterns = [
    path("healthz", pages.health),
    path("api/v1/schema/", schema, name="schema"),
    path("api/v1/docs/", pages.SchemaPage.as_view()),
    *(path("api/v1/", include(f"backend.{app}.urls")) for app in _APPS),
    re_path(r"^(?!(?:api|ws|static|assets)/)", pages.browser_app),
]

handler400 = error_responses.bad_request
handler404 = error_responses.not_found
handler500 = error_responses.server_error
