from django.urls import path
from rest_framework.routers import SimpleRouter

from backend.microscopes.views import EnrolmentView, MicroscopeViewSet

router = SimpleRouter(use_regex_path=False)
router.register("microscopes", MicroscopeViewSet)
urlpatterns = [path("enrolments/", EnrolmentView.as_view()), *router.urls]
