from rest_framework.routers import SimpleRouter

from backend.accounts.auth_views import AuthViewSet, TokenViewSet
from backend.accounts.views import MembershipViewSet, SiteViewSet, UserViewSet

router = SimpleRouter(use_regex_path=False)
router.register("auth", AuthViewSet, "auth")
router.register("tokens", TokenViewSet)
router.register("sites", SiteViewSet)
router.register("users", UserViewSet)
router.register("roles", MembershipViewSet)
urlpatterns = router.urls
