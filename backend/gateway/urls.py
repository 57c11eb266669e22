from rest_framework.routers import SimpleRouter

from backend.gateway.views import PatternViewSet

router = SimpleRouter(use_regex_path=False)
router.register("microscopes", PatternViewSet, basename="microscope-pattern")
urlpatterns = router.urls
