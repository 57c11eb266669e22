"""Limits on guessing. Only failures count, so a busy clinic behind one address is not held up."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.cache import cache
from django.utils.translation import gettext as _
from rest_framework.exceptions import Throttled
from rest_framework.request import Request

WINDOW_SECONDS = 300
FAILURES_PER_USERNAME = 10
FAILURES_PER_ADDRESS = 50


@contextmanager
def throttled_attempt(request: Request, username: str | None = None) -> Iterator[None]:
    """Count an attempt before it runs, so that parallel guesses count too, and refund a success."""
    window, elapsed = divmod(time.time(), WINDOW_SECONDS)
    limits = {f"address:{request.META['REMOTE_ADDR']}:{window}": FAILURES_PER_ADDRESS}
    if username:
        name = hashlib.sha256(username.casefold().encode()).hexdigest()
        limits[f"username:{name}:{window}"] = FAILURES_PER_USERNAME
    for key, limit in limits.items():
        cache.add(key, 0, timeout=2 * WINDOW_SECONDS)
        if cache.incr(key) > limit:
            raise Throttled(WINDOW_SECONDS - elapsed, _("Too many failed attempts."))
    yield
    for key in limits:
        cache.decr(key)
