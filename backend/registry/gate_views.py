from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import SignedInViewSet, require_role_somewhere
from backend.accounts.models import Role
from backend.core.api import validated
from backend.registry.models import Promotion
from backend.registry.serializers import model_id_field


class NewPromotionSerializer(serializers.Serializer[Any]):
    model = model_id_field()
    override_reason = serializers.CharField(max_length=2000)


class PromotionSerializer(serializers.ModelSerializer[Promotion]):
    class Meta:
        model = Promotion
        fields = read_only_fields = ["id", "model", "override_reason", "created_at"]


class PromotionViewSet(SignedInViewSet[Promotion]):
    queryset = Promotion.objects.all()

    @extend_schema(request=NewPromotionSerializer, responses={201: PromotionSerializer})
    def create(self, request: Request) -> Response:
        """Let a model be deployed, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        details = validated(NewPromotionSerializer, request)
        promotion, _ = Promotion.objects.get_or_create(
            model=details.pop("model"), defaults={**details, "checks": [], "created_by": self.user}
        )
        return Response(PromotionSerializer(promotion).data, status=201)
