from typing import Any, get_args

from rest_framework import serializers

from backend.accounts.access import VisibleRelatedField
from backend.core.api import FiniteFloatField
from backend.jobs.serializers import JobSerializer
from backend.reconstructions.models import Method, Reconstruction
from backend.reconstructions.pictures import Shown
from backend.slides.models import Field

_LARGEST_CROP_PX = 1024


class ReconstructionRegionSerializer(serializers.Serializer[Any]):
    x = serializers.IntegerField(min_value=0, help_text="Of the left edge, in the field's pixels")
    y = serializers.IntegerField(min_value=0, help_text="Of the top edge")
    width = serializers.IntegerField(min_value=1)
    height = serializers.IntegerField(min_value=1)


class ReconstructionNoteSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()


class ReconstructionResultSerializer(serializers.Serializer[Any]):
    upsampling = serializers.IntegerField(help_text="Its pixels to one of the field's, at level 0")
    levels = serializers.IntegerField(help_text="Each is half the last")
    tile_pixels = serializers.IntegerField()
    wavelengths_nm = serializers.ListField(child=serializers.FloatField())
    amplitude_range = serializers.ListField(
        child=serializers.FloatField(), help_text="Shown as black and white"
    )
    phase_range_rad = serializers.ListField(child=serializers.FloatField())
    refocus_reach_um = serializers.FloatField(help_text="The largest refocus_um, either way")
    residual = serializers.FloatField(allow_null=True, help_text="Of Fourier ptychography")
    defocus_um = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="Found for each wavelength"
    )
    distance_um = serializers.FloatField(
        allow_null=True, help_text="Of a hologram, unless the focus is unsure"
    )
    focus = serializers.CharField(allow_null=True, help_text="stated, found or unsure")
    notes = ReconstructionNoteSerializer(many=True)


class ReconstructionSerializer(serializers.ModelSerializer[Reconstruction]):
    region = ReconstructionRegionSerializer(read_only=True)
    options = serializers.DictField(read_only=True)
    job = JobSerializer(read_only=True)
    result = ReconstructionResultSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Reconstruction
        fields = read_only_fields = [
            *("id", "field", "method", "region", "options", "joins_colours"),
            *("job", "result", "created_at"),
        ]


class NewReconstructionSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Minted by the client, so that a repeat starts nothing")
    field = VisibleRelatedField(Field)
    method = serializers.ChoiceField(Method.choices)
    region = ReconstructionRegionSerializer(
        default=None, allow_null=True, help_text="Null is the whole field"
    )
    options = serializers.DictField(
        default=dict, help_text="The method's settings, and optics that override the field's"
    )
    joins_colours = serializers.BooleanField(
        default=False, help_text="Use the session's three stacks of different wavelengths"
    )


class MethodOfferSerializer(serializers.Serializer[Any]):
    method = serializers.ChoiceField(Method.choices)
    problem = serializers.CharField(help_text="Why it cannot be used as the field is stated")


class ReconstructionOfferSerializer(serializers.Serializer[Any]):
    methods = MethodOfferSerializer(many=True)
    can_join_colours = serializers.BooleanField()


class ShownSerializer(serializers.Serializer[Any]):
    shown = serializers.ChoiceField(get_args(Shown), default="amplitude")
    refocus_um = FiniteFloatField(default=0, help_text="Positive is further from the sensor")


class ShownCropSerializer(ShownSerializer):
    x = FiniteFloatField(min_value=0, max_value=1e9, help_text="The centre, in the field's pixels")
    y = FiniteFloatField(min_value=0, max_value=1e9)
    size = serializers.IntegerField(min_value=1, max_value=_LARGEST_CROP_PX)


class ScaleSerializer(serializers.Serializer[Any]):
    pixel_size_um = serializers.FloatField(allow_null=True, help_text="Calibrated, or else stated")
    calibrated_by = serializers.CharField(allow_null=True)
    calibrated_at = serializers.DateTimeField(allow_null=True)


class MeasuredLengthSerializer(serializers.Serializer[Any]):
    length_px = FiniteFloatField(
        min_value=10, max_value=1e6, help_text="In the field's pixels. Less would be imprecise."
    )
    length_um = FiniteFloatField(min_value=0.1, max_value=1e6, help_text="What it is known to be")
