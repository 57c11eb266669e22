from rest_framework.routers import SimpleRouter

from backend.fleet.rollback_views import RollbackViewSet
from backend.fleet.rollout_views import RolloutViewSet
from backend.fleet.views import FleetViewSet

router = SimpleRouter(use_regex_path=False)
router.register("fleet", FleetViewSet, "fleet")
router.register("models", RolloutViewSet, "rollout")
router.register("rollbacks", RollbackViewSet)
urlpatterns = router.urls
