"""Parts that the API's views share."""

import json
import math
from collections.abc import Mapping
from typing import IO, Any, cast

import django_filters
from rest_framework import negotiation, pagination, parsers, serializers
from rest_framework.exceptions import ParseError
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

OCTET_STREAM = "application/octet-stream"


class Pagination(pagination.PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 200


class MarkPagination(Pagination):
    """For findings and labels, which are small and drawn all at once."""

    page_size = 1000
    max_page_size = 10_000


class Filters(django_filters.FilterSet):  # type: ignore[misc]
    """The base of every list's filters, since django-filter has no types."""


class JsonParser(parsers.JSONParser):
    """Also refuses JSON that could be neither stored nor quoted in an error."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            data = super().parse(*args, **kwargs)
            json.dumps(data, ensure_ascii=False).encode()
        except (RecursionError, UnicodeEncodeError) as error:
            raise ParseError("The JSON is nested too deeply, or is not valid Unicode.") from error
        return data


class BytesParser(parsers.BaseParser):
    """The body as it came. `BodyLimit` has already bounded its size."""

    media_type = OCTET_STREAM

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return stream.read()


def body_bytes(request: Request) -> bytes:
    # DRF gives an empty mapping for an empty body.
    return cast(bytes, request.data or b"")


class IgnoreAccept(negotiation.DefaultContentNegotiation):
    """Each route has one form of answer, so `Accept: image/jpeg` on a tile is no error."""

    def select_renderer(
        self, request: Request, renderers: Any, format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type


class FiniteFloatField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not math.isfinite(value):
            self.fail("invalid")
        return value


def validated(serializer: type[serializers.BaseSerializer[Any]], request: Request) -> Any:
    parsed = serializer(data=request.data, context={"request": request})
    parsed.is_valid(raise_exception=True)
    return parsed.validated_data
