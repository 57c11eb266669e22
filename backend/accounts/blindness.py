"""A user with a blind reading open is served that reading and nothing else.

Withholding single answers would leave counts, trends and the gaps themselves to give them away,
and would depend on each new route remembering to do it.
"""

from typing import Any

from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from backend.accounts.models import User


class SignedInAndNotBlind(IsAuthenticated):
    """Every route's permission, unless it names another."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if isinstance(request.user, User):
            require_not_blind(request.user)
        return super().has_permission(request, view)


def require_not_blind(user: User) -> None:
    if user.blind_reading:
        raise PermissionDenied(
            "You have a blind reading open. Finish or pause it to see anything else.",
            code="blind_reading",
        )
