from rest_framework.routers import SimpleRouter

from backend.labels.views import LabelViewSet

router = SimpleRouter(use_regex_path=False)
router.register("labels", LabelViewSet)
urlpatterns = router.urls
