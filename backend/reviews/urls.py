from rest_framework.routers import SimpleRouter

from backend.reviews.reading_views import QuestionViewSet, ReadingViewSet
from backend.reviews.sample_views import SampleItemViewSet, SampleViewSet
from backend.reviews.verdict_views import VerdictViewSet

router = SimpleRouter(use_regex_path=False)
router.register("slides", VerdictViewSet, "verdicts")
router.register("samples", SampleViewSet)
router.register("sample-items", SampleItemViewSet)
router.register("readings", ReadingViewSet)
router.register("questions", QuestionViewSet)
urlpatterns = router.urls
