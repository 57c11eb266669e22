from typing import Any

import numpy as np
from django.http import Http404
from rest_framework import serializers

from backend.core.api import FiniteFloatField
from backend.core.schema import pydantic_field
from backend.jobs.serializers import JobSerializer
from backend.pictures.contrast import Window
from backend.pictures.crops import DEFAULT_CROP_PX, LARGEST_CROP_PX, plain_lighting
from backend.pictures.lighting import PRESETS, Lighting, mix_of, preset_drives
from backend.registry.serializers import model_id_field
from backend.slides.captures import frame_records
from backend.slides.models import Field
from backend.slides.tiles import description_of
from hemolux.formats.ome_zarr import open_stored
from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern

_WAYS_TO_LIGHT = ("frame", "model", "light", "drive")


class LightingSerializer(serializers.Serializer[Any]):
    frame = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="One frame, in grey. The default is a photograph's colour, or the bright frame.",
    )
    model = model_id_field(required=False, help_text="Sum the stack as its pattern does")
    exposure = serializers.IntegerField(
        min_value=0, default=0, help_text="Of the model's pattern, counted from 0"
    )
    light = serializers.ChoiceField(
        PRESETS, required=False, help_text="One of the presets that the field's lights list"
    )
    drive = serializers.RegexField(
        r"^([0-9a-fA-F]{2})+\Z",
        required=False,
        help_text="A painted pattern: two hexadecimal digits for each frame's level",
    )
    raw = serializers.BooleanField(
        default=False, help_text="As recorded, where the default is what the assay reconstructed"
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if sum(way in attrs for way in _WAYS_TO_LIGHT) > 1:
            raise serializers.ValidationError(f"Give only one of {', '.join(_WAYS_TO_LIGHT)}.")
        return attrs

    def lighting(self, field: Field) -> Lighting | None:
        """`None` if the query names no light."""
        query, frames = self.validated_data, description_of(field)["frames"]
        if "frame" in query:
            if query["frame"] >= frames:
                raise Http404
            return Lighting.of_frames(query["frame"])
        summed = self._summed(field, frames)
        scales = [record.scale for record in frame_records(field)] if summed else []
        return summed.scaled(scales) if summed and scales else summed

    def _summed(self, field: Field, frames: int) -> Lighting | None:
        query = self.validated_data
        if model := query.get("model"):
            if model.frames != frames or query["exposure"] >= model.exposures:
                raise Http404
            return Lighting((mix_of(Pattern(**model.pattern).frame_weights()[query["exposure"]]),))
        if "light" not in query and "drive" not in query:
            return plain_lighting(field, raw=True) if query["raw"] else None
        capture = open_stored(field.capture_path)
        if "drive" in query:
            drive = np.array(list(bytes.fromhex(query["drive"])), dtype=float)
            if len(drive) != frames:
                message = f"Give {frames} levels, one for each frame, not {len(drive)}."
                raise serializers.ValidationError({"drive": message})
            return Lighting.of_drive(drive, capture.lights)
        presets = preset_drives(capture.lights, capture.optics.objective_na)
        if query["light"] not in presets:
            raise Http404
        return Lighting.of_drive(presets[query["light"]], capture.lights)


class PictureQuerySerializer(LightingSerializer):
    low = FiniteFloatField(required=False, help_text="The raw value shown as black")
    high = FiniteFloatField(required=False, help_text="The raw value shown as white")
    gamma = FiniteFloatField(default=1, min_value=0.1, max_value=10, help_text="Above 1 lightens")

    def window(self) -> Window:
        return Window(*map(self.validated_data.get, ("low", "high", "gamma")))


class CropQuerySerializer(PictureQuerySerializer):
    x = FiniteFloatField(required=False, help_text="Its centre. The default is the field's.")
    y = FiniteFloatField(required=False)
    size = serializers.IntegerField(
        default=DEFAULT_CROP_PX, min_value=8, max_value=LARGEST_CROP_PX, help_text="Its side"
    )


class LightsSerializer(serializers.Serializer[Any]):
    lights = serializers.ListField(
        child=pydantic_field(Light), help_text="One for each frame, or none if not stated"
    )
    presets = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="Each frame's level, by preset. Phase contrast subtracts the negative ones.",
    )


class ContrastSerializer(serializers.Serializer[Any]):
    low = serializers.FloatField(help_text="The raw value shown as black by default")
    high = serializers.FloatField()
    least = serializers.FloatField(help_text="Where the histogram starts")
    most = serializers.FloatField()
    histogram = serializers.ListField(child=serializers.IntegerField(), help_text="Of a sample")


class ValuesSerializer(serializers.Serializer[Any]):
    values = serializers.ListField(
        child=serializers.ListField(
            child=serializers.ListField(child=serializers.FloatField(allow_null=True))
        ),
        help_text="Channels × rows × columns. null is not a finite number.",
    )


class ProbabilityMapSerializer(serializers.Serializer[Any]):
    available = serializers.BooleanField(help_text="Whether this model maps pixels")
    job = JobSerializer(allow_null=True, help_text="The map has tiles once this has succeeded")
