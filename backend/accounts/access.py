"""Who may see and do what. Every query, tile, job and socket event passes through `visible`."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast
from uuid import UUID

from django.db.models import Model, Q, QuerySet
from django.http import Http404
from rest_framework import serializers, viewsets
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request

from backend.accounts.blindness import SignedInAndNotBlind
from backend.accounts.models import Role, Site, User

Row = TypeVar("Row", bound=Model)


def sites_of(user: User, role: Role | None = None) -> QuerySet[Site]:
    """The sites open to `user` in `role`, or in any role. A blind reader has none."""
    return Site.objects.none() if user.blind_reading else member_sites(user, role)


def member_sites(user: User, role: Role | None = None) -> QuerySet[Site]:
    """The sites where `user` holds `role`, even while reading blind. An admin holds every role."""
    if user.is_installation_admin:
        return Site.objects.all()
    memberships = user.memberships.all()
    if role:
        memberships = memberships.filter(role__in=[role, Role.ADMIN])
    return Site.objects.filter(id__in=memberships.values("site"))


def visible(rows: QuerySet[Row], user: User) -> QuerySet[Row]:
    """Keep the rows of the user's sites.

    A model names the way to its site in `site_path`; one that doesn't cannot be served. Where its
    own `site` is optional, a row without one belongs to the installation and everyone sees it.
    """
    if user.blind_reading:
        return rows.none()
    path: str = rows.model.site_path  # type: ignore[attr-defined]
    allowed = Q(**{f"{path}__in": sites_of(user).values("id")})
    if path == "site" and rows.model._meta.get_field(path).null:
        allowed |= Q(site=None)
    return rows.filter(allowed)


def require_role(user: User, role: Role, site_id: UUID) -> None:
    if not sites_of(user, role).filter(id=site_id).exists():
        raise PermissionDenied(f"This needs the {role.label.lower()} role at this site.")


def require_role_somewhere(user: User, role: Role) -> None:
    if not (user.is_installation_admin or sites_of(user, role).exists()):
        raise PermissionDenied(f"This needs the {role.label.lower()} role.")


def require_installation_admin(user: User) -> None:
    if not user.is_installation_admin:
        raise PermissionDenied("Only an admin of the whole installation may do this.")


def user_of(request: Request) -> User:
    """The user of a request that has passed authentication."""
    return cast(User, request.user)


class SignedInViewSet(viewsets.GenericViewSet[Row]):
    lookup_value_converter = "uuid"
    permission_classes: Sequence[Any] = [SignedInAndNotBlind]

    @property
    def user(self) -> User:
        return user_of(self.request)


class ScopedViewSet(SignedInViewSet[Row]):
    """Serves only the rows of the user's sites, so that all others are 404."""

    def get_queryset(self) -> QuerySet[Row]:
        return visible(super().get_queryset(), self.user)


class VisibleRelatedField(serializers.PrimaryKeyRelatedField[Row]):
    """An id in a request's body. Another site's is as unknown as one that doesn't exist."""

    def __init__(self, model: type[Row], **options: Any) -> None:
        self._rows = model._default_manager.all()
        super().__init__(queryset=self._rows, pk_field=serializers.UUIDField(), **options)

    def get_queryset(self) -> QuerySet[Row]:
        return visible(self._rows, user_of(self.context["request"]))

    def fail(self, key: str, **details: Any) -> Any:
        if key == "does_not_exist":
            raise Http404
        super().fail(key, **details)
