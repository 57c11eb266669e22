"""Who is at the other end of a browser's websocket."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie

from backend.accounts.models import User


def is_from_our_page(scope: dict[str, Any]) -> bool:
    """Browsers send our cookie on a socket that any page opens, even one on another port."""
    origin = header(scope, "origin")
    return origin in settings.CSRF_TRUSTED_ORIGINS or (
        urlsplit(origin).netloc == header(scope, "host")
    )


def signed_in_user(scope: dict[str, Any]) -> User | None:
    """Read afresh on each call, so that a socket ends when its login does."""
    cookies = parse_cookie(header(scope, "cookie"))
    request = HttpRequest()
    request.session = SessionStore(cookies.get(settings.SESSION_COOKIE_NAME))
    user = auth.get_user(request)
    return user if isinstance(user, User) else None


def header(scope: dict[str, Any], name: str) -> str:
    return dict(scope["headers"]).get(name.lower().encode(), b"").decode("latin-1")
