from rest_framework.routers import SimpleRouter

from backend.registry.dataset_views import DatasetViewSet
from backend.registry.deployment_views import DeploymentViewSet
from backend.registry.evaluation_views import EvaluationViewSet
from backend.registry.gate_views import GateViewSet, PromotionViewSet
from backend.registry.study_views import StudyViewSet
from backend.registry.training_views import TrainingViewSet
from backend.registry.views import AssayViewSet, ModelViewSet

router = SimpleRouter(use_regex_path=False)
router.register("assays", AssayViewSet, "assay")
router.register("datasets", DatasetViewSet)
router.register("trainings", TrainingViewSet)
router.register("studies", StudyViewSet)
router.register("models", ModelViewSet)
router.register("models", GateViewSet, "gate")
router.register("evaluations", EvaluationViewSet)
router.register("promotions", PromotionViewSet)
router.register("deployments", DeploymentViewSet)
urlpatterns = router.urls
