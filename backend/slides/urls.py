from rest_framework.routers import SimpleRouter

from backend.slides.views import FileViewSet, SessionViewSet

router = SimpleRouter(use_regex_path=False)
router.register("sessions", SessionViewSet)
router.register("files", FileViewSet)
urlpatterns = router.urls
