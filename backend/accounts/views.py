"""Sites, users and roles."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from backend.accounts import serializers
from backend.accounts.access import (
    ScopedViewSet,
    SignedInViewSet,
    require_installation_admin,
    require_role,
    visible,
)
from backend.accounts.auth_views import refuse_token
from backend.accounts.credentials import issue_link
from backend.accounts.models import Membership, Role, Site, User
from backend.accounts.users import create_user, require_authority_over, users_seen_by
from backend.core.api import validated
from backend.core.errors import ConflictError


class SiteViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.UpdateModelMixin, ScopedViewSet[Site]
):
    """The sites where you hold a role."""

    queryset = Site.objects.order_by("name")
    serializer_class = serializers.SiteSerializer
    http_method_names = ["get", "head", "post", "patch"]

    @extend_schema(responses={201: serializers.SiteSerializer})
    def create(self, request: Request) -> Response:
        require_installation_admin(self.user)
        site = Site.objects.create(**validated(serializers.SiteSerializer, request))
        return Response(self.get_serializer(site).data, status=201)

    def perform_update(self, serializer: BaseSerializer[Any]) -> None:
        require_role(self.user, Role.ADMIN, self.kwargs["pk"])
        serializer.save()


class UserViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, SignedInViewSet[User]):
    """Yourself, and the users of the sites where you are an admin."""

    queryset = User.objects.none()
    serializer_class = serializers.UserSerializer

    def get_queryset(self) -> QuerySet[User]:
        roles = Prefetch("memberships", visible(Membership.objects.all(), self.user))
        return users_seen_by(self.user).prefetch_related(roles).order_by("username")

    @extend_schema(
        request=serializers.NewUserSerializer, responses={201: serializers.UserSerializer}
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        """Make a user, who then needs a sign-in link."""
        details = validated(serializers.NewUserSerializer, request)
        roles = details.pop("roles")
        for role in roles:
            require_role(self.user, Role.ADMIN, role["site"].id)
        user = create_user(**details)
        for role in roles:
            Membership.objects.get_or_create(user=user, **role)
        return Response(self.get_serializer(user).data, status=201)

    @extend_schema(request=serializers.UserChangeSerializer)
    def partial_update(self, request: Request, pk: UUID) -> Response:
        """Rename or deactivate a user. Deactivation stops their logins, links and tokens."""
        user = self.get_object()
        require_authority_over(self.user, user)
        change = serializers.UserChangeSerializer(user, request.data, partial=True)
        change.is_valid(raise_exception=True)
        if user == self.user and change.validated_data.get("is_active") is False:
            raise ConflictError("You cannot deactivate yourself. Ask another admin.")
        return Response(self.get_serializer(change.save()).data)

    @extend_schema(request=None, responses={201: serializers.SignInLinkSerializer})
    @action(detail=True, methods=["post"], url_path="sign-in-link")
    def sign_in_link(self, request: Request, pk: UUID) -> Response:
        """Make a one-time link, for a new user or a forgotten password."""
        user = self.get_object()
        refuse_token(request)
        require_authority_over(self.user, user)
        link = issue_link(user, f"{request.scheme}://{request.get_host()}")
        return Response(serializers.SignInLinkSerializer(link).data, status=201)


class MembershipViewSet(mixins.DestroyModelMixin, ScopedViewSet[Membership]):
    """Give or withdraw a role at a site where you are an admin."""

    queryset = Membership.objects.all()
    serializer_class = serializers.MembershipSerializer

    @extend_schema(
        request=serializers.NewMembershipSerializer,
        responses={201: serializers.MembershipSerializer},
    )
    def create(self, request: Request) -> Response:
        role = validated(serializers.NewMembershipSerializer, request)
        require_role(self.user, Role.ADMIN, role["site"].id)
        user = get_object_or_404(users_seen_by(self.user), id=role.pop("user"))
        membership, _ = Membership.objects.get_or_create(user=user, **role)
        return Response(self.get_serializer(membership).data, status=201)

    def perform_destroy(self, instance: Membership) -> None:
        require_role(self.user, Role.ADMIN, instance.site_id)
        instance.delete()
