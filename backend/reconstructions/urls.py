from rest_framework.routers import SimpleRouter

from backend.reconstructions.views import FieldOpticsViewSet, ReconstructionViewSet

router = SimpleRouter(use_regex_path=False)
router.register("reconstructions", ReconstructionViewSet)
router.register("fields", FieldOpticsViewSet, "field-optics")
urlpatterns = router.urls
