"""Signing in and out, passwords and tokens."""

from typing import Any

from django.contrib import auth
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError as PasswordError
from django.db.models import QuerySet
from django.middleware.csrf import get_token
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.authentication import SessionAuthentication
from rest_framework.decorators import action
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied, ValidationError
from rest_framework.permissions import BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts import serializers
from backend.accounts.access import SignedInViewSet, user_of
from backend.accounts.credentials import issue_token, spend_link
from backend.accounts.models import Token
from backend.accounts.throttling import throttled_attempt
from backend.core.api import validated

_CAME_BY_LINK = "came_by_link"


class FromOurPage(BasePermission):
    """DRF checks CSRF only once signed in, which would let another page sign a browser in."""

    def has_permission(self, request: Request, view: Any) -> bool:
        SessionAuthentication().enforce_csrf(request)
        return True


def refuse_token(request: Request) -> None:
    """A token that could make another credential would outlive its own revocation."""
    if request.auth:
        raise PermissionDenied("A token cannot make other credentials. Sign in to do this.")


class AuthViewSet(viewsets.ViewSet):
    permission_classes = [IsAuthenticated]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        get_token(request._request)
        super().initial(request, *args, **kwargs)

    @extend_schema(responses=serializers.MeSerializer)
    @action(detail=False)
    def me(self, request: Request) -> Response:
        """Who is signed in. Sets the `csrftoken` cookie, even when the answer is 401."""
        return Response(serializers.MeSerializer(user_of(request)).data)

    @extend_schema(
        request=serializers.SignInSerializer, responses=serializers.MeSerializer, auth=[]
    )
    @action(detail=False, methods=["post"], url_path="sign-in", permission_classes=[FromOurPage])
    def sign_in(self, request: Request) -> Response:
        """Sign in with a password."""
        credentials = validated(serializers.SignInSerializer, request)
        with throttled_attempt(request, credentials["username"]):
            user = auth.authenticate(request._request, **credentials)
            if user is None:
                raise AuthenticationFailed(_("The username or the password is wrong."))
        auth.login(request._request, user)
        return Response(serializers.MeSerializer(user).data)

    @extend_schema(
        request=serializers.SpendLinkSerializer, responses=serializers.MeSerializer, auth=[]
    )
    @action(detail=False, methods=["post"], permission_classes=[FromOurPage])
    def link(self, request: Request) -> Response:
        """Sign in with the token of a one-time link."""
        secret = validated(serializers.SpendLinkSerializer, request)["token"]
        with throttled_attempt(request):
            user = spend_link(secret)
            if user is None:
                raise AuthenticationFailed(
                    _("This link has been used or has expired. Ask an admin for a new one.")
                )
        auth.login(request._request, user)
        request.session[_CAME_BY_LINK] = True
        return Response(serializers.MeSerializer(user).data)

    @extend_schema(request=None, responses={204: None})
    @action(detail=False, methods=["post"], url_path="sign-out")
    def sign_out(self, request: Request) -> Response:
        auth.logout(request._request)
        return Response(status=204)

    @extend_schema(request=serializers.SetPasswordSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def password(self, request: Request) -> Response:
        """Set a password. This ends the user's other logins."""
        refuse_token(request)
        user = user_of(request)
        passwords = validated(serializers.SetPasswordSerializer, request)
        if user.has_usable_password() and not request.session.get(_CAME_BY_LINK):
            with throttled_attempt(request, user.username):
                if not user.check_password(passwords.get("current_password", "")):
                    raise ValidationError({"current_password": _("This is not your password.")})
        try:
            validate_password(passwords["new_password"], user)
        except PasswordError as error:
            raise ValidationError({"new_password": error.messages}) from error
        user.set_password(passwords["new_password"])
        user.save(update_fields=["password"])
        request.session.pop(_CAME_BY_LINK, None)
        auth.update_session_auth_hash(request._request, user)
        return Response(status=204)


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, SignedInViewSet[Token]):
    """Your own tokens, for scripts. Deleting one revokes it."""

    queryset = Token.objects.order_by("-created_at")
    serializer_class = serializers.TokenSerializer

    def get_queryset(self) -> QuerySet[Token]:
        return super().get_queryset().filter(user=self.user)

    @extend_schema(responses={201: serializers.IssuedTokenSerializer})
    def create(self, request: Request) -> Response:
        refuse_token(request)
        token, secret = issue_token(self.user, **validated(serializers.TokenSerializer, request))
        return Response({**self.get_serializer(token).data, "secret": secret}, status=201)
