"""Making users, and which users an admin may see and manage."""

from django.db import transaction
from django.db.models import Q, QuerySet
from rest_framework.exceptions import PermissionDenied

from backend.accounts.access import sites_of
from backend.accounts.models import Membership, Role, User
from backend.core.errors import ConflictError


@transaction.atomic
def create_user(username: str, *, full_name: str = "", is_installation_admin: bool = False) -> User:
    """The user has no password, and first signs in with a link."""
    username = User.normalize_username(username)
    if User.objects.filter(username__iexact=username).exists():
        raise ConflictError(f"The username {username} is taken.")
    user = User(username=username, full_name=full_name, is_installation_admin=is_installation_admin)
    user.set_unusable_password()
    user.full_clean()
    user.save()
    return user


def users_seen_by(user: User) -> QuerySet[User]:
    if user.is_installation_admin:
        return User.objects.all()
    members = Membership.objects.filter(site__in=sites_of(user, Role.ADMIN)).values("user")
    return User.objects.filter(Q(id__in=members) | Q(id=user.id))


def require_authority_over(admin: User, user: User) -> None:
    """Whoever can make a user's link can become that user, so must already hold all they hold."""
    if admin.is_installation_admin:
        return
    administered = sites_of(admin, Role.ADMIN)
    # Not `user.memberships`, which a view may have narrowed to those that the admin can see.
    roles = Membership.objects.filter(user=user)
    if (
        not administered.exists()
        or user.is_installation_admin
        or roles.exclude(site__in=administered).exists()
    ):
        raise PermissionDenied("This needs the admin role at every site where this user works.")
