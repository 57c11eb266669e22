from rest_framework.routers import SimpleRouter

from backend.reviews.verdict_views import VerdictViewSet

router = SimpleRouter(use_regex_path=False)
router.register("slides", VerdictViewSet, "verdicts")
urlpatterns = router.urls
