"""The one shape of every error: {"error": {"code", "message", "fields"}}."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.core.exceptions import ValidationError as RowError
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from backend.core.errors import ChecksumError, ConflictError, DiskFullError, TooLargeError
from hemolux.errors import HemoluxError

NOT_FOUND_MESSAGE = "There is nothing at this address, or it belongs to another site."


_STATUS_AND_CODE: dict[type[HemoluxError], tuple[int, str]] = {
    ConflictError: (409, "conflict"),
    ChecksumError: (400, "checksum_mismatch"),
    TooLargeError: (413, "too_large"),
    DiskFullError: (507, "disk_full"),
    HemoluxError: (400, "invalid"),
}


def error_body(
    code: str, message: str, fields: Mapping[str, str] | None = None
) -> dict[str, dict[str, Any]]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    for kind, (status, code) in _STATUS_AND_CODE.items():
        if isinstance(error, kind):
            return Response(error_body(code, gettext(str(error))), status=status)
    if isinstance(error, Http404):
        error = exceptions.NotFound(gettext(NOT_FOUND_MESSAGE))
    if isinstance(error, RowError):
        error = exceptions.ValidationError(as_serializer_error(error))
    response = exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = dict(_flatten(error.detail))
        message = " ".join(f"{name}: {text}" if name else text for name, text in fields.items())
        fields.pop("", None)
        response.data = error_body("invalid", message, fields)
    else:
        response.data = error_body(str(error.get_codes()), str(error.detail))
    return response


def _flatten(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Turn nested messages into pairs such as ("files.2.name", "May not be blank.")."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flatten(
                inner, path if key in ("non_field_errors", "") else (*path, str(key))
            )
    elif isinstance(detail, str):
        yield ".".join(path), detail
    elif all(isinstance(inner, str) for inner in detail):
        yield ".".join(path), " ".join(detail)
    else:
        yield from _flatten(dict(enumerate(detail)), path)


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    message = "The request is malformed, or names a host that is not this server's public URL."
    return JsonResponse(error_body("bad_request", message), status=400)


def not_found(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse(error_body("not_found", gettext(NOT_FOUND_MESSAGE)), status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    message = "The server failed. Its log has the cause."
    return JsonResponse(error_body("server_error", message), status=500)
