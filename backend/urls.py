from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.routers import SimpleRouter

from backend.accounts.auth_views import AuthViewSet, TokenViewSet
from backend.accounts.views import MembershipViewSet, SiteViewSet, UserViewSet
from backend.analysis.pictures import PictureViewSet
from backend.analysis.views import AnalysisViewSet, FieldViewSet, FindingViewSet, SlideViewSet
from backend.core import error_responses, pages
from backend.jobs.views import JobViewSet
from backend.labels.views import LabelViewSet
from backend.microscopes.views import MicroscopeViewSet
from backend.registry.training_views import TrainingViewSet
from backend.registry.views import AssayViewSet, DeploymentViewSet, ModelViewSet
from backend.slides.views import FileViewSet, SessionViewSet

router = SimpleRouter(use_regex_path=False)
router.register("auth", AuthViewSet, "auth")
router.register("tokens", TokenViewSet)
router.register("sites", SiteViewSet)
router.register("users", UserViewSet)
router.register("roles", MembershipViewSet)
router.register("jobs", JobViewSet)
router.register("microscopes", MicroscopeViewSet)
router.register("slides", SlideViewSet)
router.register("sessions", SessionViewSet)
router.register("files", FileViewSet)
router.register("fields", FieldViewSet)
router.register("fields", PictureViewSet, "picture")
router.register("labels", LabelViewSet)
router.register("assays", AssayViewSet, "assay")
router.register("models", ModelViewSet)
router.register("trainings", TrainingViewSet)
router.register("deployments", DeploymentViewSet)
router.register("analyses", AnalysisViewSet)
router.register("findings", FindingViewSet)

schema = SpectacularAPIView.as_view(content_negotiation_class=DefaultContentNegotiation)

urlpatterns = [
    path("healthz", pages.health),
    path("api/v1/schema/", schema, name="schema"),
    path("api/v1/docs/", pages.SchemaPage.as_view()),
    path("api/v1/", include(router.urls)),
    re_path(r"^(?!(?:api|ws|static|assets)/)", pages.browser_app),
]

handler400 = error_responses.bad_request
handler404 = error_responses.not_found
handler500 = error_responses.server_error
