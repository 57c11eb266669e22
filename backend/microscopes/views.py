from typing import Any

import django_filters
from rest_framework import mixins, serializers

from backend.accounts.access import ScopedViewSet, VisibleRelatedField, require_role
from backend.accounts.models import Role, Site
from backend.core.api import Filters
from backend.microscopes.models import Microscope


class MicroscopeSerializer(serializers.ModelSerializer[Microscope]):
    site = VisibleRelatedField(Site)

    class Meta:
        model = Microscope
        fields = ["id", "site", "name", "created_at"]
        read_only_fields = ["id", "created_at"]


class MicroscopeFilter(Filters):
    site = django_filters.UUIDFilter()


class MicroscopeViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.CreateModelMixin,
    ScopedViewSet[Microscope],
):
    """A site's instruments. Its admins add them."""

    queryset = Microscope.objects.order_by("name", "id")
    serializer_class = MicroscopeSerializer
    filterset_class = MicroscopeFilter

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        require_role(self.user, Role.ADMIN, serializer.validated_data["site"].id)
        serializer.save()
