from rest_framework.routers import SimpleRouter

from backend.pictures.views import PictureViewSet

router = SimpleRouter(use_regex_path=False)
router.register("fields", PictureViewSet, "picture")
urlpatterns = router.urls
