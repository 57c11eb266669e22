from rest_framework.routers import SimpleRouter

from backend.labels import exchange_views, views

router = SimpleRouter(use_regex_path=False)
router.register("labels", views.LabelViewSet)
router.register("marks", views.MarkViewSet)
router.register("label-classes", views.LabelClassViewSet, "label-classes")
router.register("fields", views.FieldLabelsViewSet, "field-labels")
router.register("slides", views.SlideMarksViewSet, "slide-marks")
router.register("label-imports", exchange_views.LabelImportViewSet, "label-imports")
router.register("slides", exchange_views.LabelExportViewSet, "label-exports")
router.register("fields", exchange_views.CaptureExportViewSet, "capture-exports")
urlpatterns = router.urls
