"""Additions to the OpenAPI schema."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema_field
from pydantic import BaseModel, ValidationError
from rest_framework import serializers


class ErrorDetailSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # Not declared as attributes, because `fields` is the serializer's own.
        return {
            "code": serializers.CharField(help_text="Stable, for programs"),
            "message": serializers.CharField(help_text="For people"),
            "fields": serializers.DictField(
                child=serializers.CharField(), help_text="A message for each input at fault"
            ),
        }


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetailSerializer()


class SchemaWithErrors(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = self.resolve_serializer(ErrorSerializer(), "response")
            operation["responses"]["default"] = {
                "description": "An error",
                "content": {"application/json": {"schema": error.ref}},
            }
        return operation


def pydantic_field(model: type[BaseModel], **options: Any) -> serializers.JSONField:
    """A JSON object that one of the library's own types describes and checks."""

    @extend_schema_field(model)  # type: ignore[arg-type]
    class PydanticField(serializers.JSONField):
        def to_internal_value(self, data: Any) -> Any:
            try:
                parsed = model.model_validate(data)
            except ValidationError as error:
                raise serializers.ValidationError(
                    {".".join(map(str, each["loc"][:1])): each["msg"] for each in error.errors()}
                ) from error
            return parsed.model_dump(mode="json", exclude_unset=True, exclude_none=True)

    return PydanticField(**options)
