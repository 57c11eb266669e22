from rest_framework.routers import SimpleRouter

from backend.labels import views

router = SimpleRouter(use_regex_path=False)
router.register("labels", views.LabelViewSet)
router.register("marks", views.MarkViewSet)
router.register("label-classes", views.LabelClassViewSet, "label-classes")
router.register("fields", views.FieldLabelsViewSet, "field-labels")
router.register("slides", views.SlideMarksViewSet, "slide-marks")
urlpatterns = router.urls
