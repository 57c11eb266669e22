from rest_framework.routers import SimpleRouter

from backend.pictures.exploration_views import ExplorationViewSet
from backend.pictures.gallery_views import GalleryViewSet
from backend.pictures.views import FindingPictureViewSet, PictureViewSet, ProbabilityMapViewSet

router = SimpleRouter(use_regex_path=False)
router.register("fields", PictureViewSet, "picture")
router.register("fields", ExplorationViewSet, "exploration")
router.register("findings", FindingPictureViewSet, "finding-picture")
router.register("analyses", ProbabilityMapViewSet, "probability-map")
router.register("slides", GalleryViewSet, "gallery")
urlpatterns = router.urls
