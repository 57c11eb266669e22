from rest_framework.routers import SimpleRouter

from backend.analysis.views import AnalysisViewSet, FieldViewSet, FindingViewSet

router = SimpleRouter(use_regex_path=False)
router.register("fields", FieldViewSet)
router.register("analyses", AnalysisViewSet)
router.register("findings", FindingViewSet)
urlpatterns = router.urls
