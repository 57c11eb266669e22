from rest_framework.routers import SimpleRouter

from backend.reports.report_views import ReportViewSet
from backend.reports.site_views import RecheckViewSet, SiteReportsViewSet
from backend.reports.slide_views import QueueViewSet, SlideViewSet

router = SimpleRouter(use_regex_path=False)
router.register("slides", SlideViewSet)
router.register("slides", ReportViewSet, "reports")
router.register("queue", QueueViewSet, "queue")
router.register("sites", SiteReportsViewSet, "site-reports")
router.register("rechecks", RecheckViewSet, "rechecks")
urlpatterns = router.urls
