from rest_framework.routers import SimpleRouter

from backend.registry.training_views import TrainingViewSet
from backend.registry.views import AssayViewSet, DeploymentViewSet, ModelViewSet

router = SimpleRouter(use_regex_path=False)
router.register("assays", AssayViewSet, "assay")
router.register("models", ModelViewSet)
router.register("trainings", TrainingViewSet)
router.register("deployments", DeploymentViewSet)
urlpatterns = router.urls
