"""Tokens and one-time links. Their secrets are random and long, so a fast hash protects them."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from backend.accounts.models import SignInLink, Token, User

LINK_LIFETIME = timedelta(days=3)
_LAST_USE_PRECISION = timedelta(minutes=5)


@dataclass(frozen=True)
class IssuedLink:
    url: str
    expires_at: datetime


def issue_token(user: User, name: str) -> tuple[Token, str]:
    """Return the token and its secret, which cannot be shown again."""
    secret = f"hlx_{secrets.token_urlsafe(32)}"
    return Token.objects.create(user=user, name=name, secret_sha256=_hash(secret)), secret


def use_token(secret: str) -> Token | None:
    tokens = Token.objects.select_related("user")
    token = tokens.filter(secret_sha256=_hash(secret), user__is_active=True).first()
    now = timezone.now()
    # Recording every use would make each read a write.
    if token and (not token.last_used_at or now - token.last_used_at > _LAST_USE_PRECISION):
        tokens.filter(id=token.id).update(last_used_at=now)
    return token


def issue_link(user: User, server_url: str) -> IssuedLink:
    """Make a link that replaces the user's last one."""
    secret = secrets.token_urlsafe(32)
    expires_at = timezone.now() + LINK_LIFETIME
    SignInLink.objects.update_or_create(
        user=user, defaults={"secret_sha256": _hash(secret), "expires_at": expires_at}
    )
    # Browsers send no fragment, so the secret reaches no log and no link preview.
    return IssuedLink(f"{settings.PUBLIC_URL or server_url}/sign-in#token={secret}", expires_at)


@transaction.atomic
def spend_link(secret: str) -> User | None:
    link = (
        SignInLink.objects.select_for_update()
        .filter(secret_sha256=_hash(secret), expires_at__gt=timezone.now(), user__is_active=True)
        .first()
    )
    if link is None:
        return None
    link.delete()
    return link.user


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
