"""An assay's rules and measurements, as forms."""

from collections.abc import Mapping
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError
from rest_framework import serializers

from backend.reports.wording import fill, name_of
from hemolux.errors import InputError


class InputSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    is_whole = serializers.BooleanField()
    default = serializers.FloatField(allow_null=True)
    value = serializers.FloatField(allow_null=True, help_text="null where none was entered")


class ValuesSerializer(serializers.Serializer[Any]):
    values = serializers.DictField(
        child=serializers.FloatField(), help_text="By name. Those left out are cleared."
    )


def inputs_of(schema: type[BaseModel], values: Mapping[str, float]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "title": capfirst(name_of(name)),
            "description": _(described.get("description", name)),
            "is_whole": described.get("type") == "integer",
            "default": described.get("default"),
            "value": values.get(name),
        }
        for name, described in _properties(schema).items()
    ]


def checked_values(schema: type[BaseModel], values: Mapping[str, float]) -> dict[str, float]:
    try:
        return schema.model_validate(values).model_dump(exclude_unset=True)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0]) if fault["loc"] else ""
        causes = {
            "greater_than": _("It must be above {gt:,.10g}."),
            "greater_than_equal": _("It must be {ge:,.10g} or more. Check the unit."),
            "less_than_equal": _("It must be {le:,.10g} or less. Check the unit."),
            "int_from_float": _("It must be a whole number."),
        }
        known = causes.get(fault["type"])
        cause = fill(known, **fault.get("ctx", {})) if known else fault["msg"]
        raise InputError(f"{capfirst(name_of(name))}. {cause}") from error


def _properties(schema: type[BaseModel]) -> dict[str, dict[str, Any]]:
    """An optional value is described as either its type or null."""
    properties = schema.model_json_schema().get("properties", {})
    return {name: {**each.get("anyOf", [{}])[0], **each} for name, each in properties.items()}
