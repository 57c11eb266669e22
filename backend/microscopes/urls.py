from rest_framework.routers import SimpleRouter

from backend.microscopes.views import MicroscopeViewSet

router = SimpleRouter(use_regex_path=False)
router.register("microscopes", MicroscopeViewSet)
urlpatterns = router.urls
