"""Keeping a new login from being undone by an old request."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


def keep_cookie_on_refusal(get_response: Handler) -> Handler:
    """Django deletes an expired login's cookie, which by then may be that of a new login.

    An upload keeps retrying behind the sign-in form, so its refusal can arrive just after it.
    """

    def handle(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code == 401:
            response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return response

    return handle
