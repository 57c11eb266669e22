from rest_framework.routers import SimpleRouter

from backend.registry.deployment_views import DeploymentViewSet
from backend.registry.gate_views import PromotionViewSet
from backend.registry.training_views import TrainingViewSet
from backend.registry.views import AssayViewSet, ModelViewSet

router = SimpleRouter(use_regex_path=False)
router.register("assays", AssayViewSet, "assay")
router.register("models", ModelViewSet)
router.register("trainings", TrainingViewSet)
router.register("deployments", DeploymentViewSet)
router.register("promotions", PromotionViewSet)
urlpatterns = router.urls
