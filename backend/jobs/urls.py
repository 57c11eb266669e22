from rest_framework.routers import SimpleRouter

from backend.jobs.views import JobViewSet

router = SimpleRouter(use_regex_path=False)
router.register("jobs", JobViewSet)
urlpatterns = router.urls
