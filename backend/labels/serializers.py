from typing import Any

from rest_framework import serializers

from backend.accounts.access import VisibleRelatedField
from backend.accounts.models import Site
from backend.core.api import FiniteFloatField
from backend.labels.models import (
    CONTENT,
    PLACE,
    ClassKind,
    Label,
    LabelSource,
    Mark,
    MarkKind,
    Verdict,
)
from backend.slides.models import Field
from hemolux.assays import ASSAY_NAMES
from hemolux.formats.tables import as_word

BATCH_SIZE = 1000


class LabelSerializer(serializers.ModelSerializer[Label]):
    author = serializers.CharField(source="author.username", read_only=True)

    class Meta:
        model = Label
        fields = read_only_fields = [
            *("id", "version", "field", *CONTENT, "in_conflict", "source", "author", "created_at")
        ]


class MarkSerializer(serializers.ModelSerializer[Mark]):
    author = serializers.CharField(source="author.username", read_only=True)

    class Meta:
        model = Mark
        fields = read_only_fields = [
            *("id", "field", "kind", "class_name", *PLACE, "author", "created_at")
        ]


class _OnFieldSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Minted by the client")
    field = serializers.UUIDField()
    class_name = serializers.CharField(max_length=100, allow_blank=True, required=False)
    x = FiniteFloatField(required=False, allow_null=True, help_text="The centre")
    y = FiniteFloatField(required=False, allow_null=True)
    width = FiniteFloatField(required=False, allow_null=True, min_value=0)
    height = FiniteFloatField(required=False, allow_null=True, min_value=0)


class LabelChangeSerializer(_OnFieldSerializer):
    version = serializers.UUIDField(help_text="Minted for this change, so a repeat is harmless")
    bases = serializers.ListField(
        child=serializers.UUIDField(),
        max_length=100,
        help_text="The versions that it replaces: none for a new label, every side of a conflict",
    )
    verdict = serializers.ChoiceField(Verdict.choices, required=False)
    species = serializers.CharField(max_length=100, allow_blank=True, required=False)
    stage = serializers.CharField(max_length=100, allow_blank=True, required=False)
    finding = serializers.UUIDField(
        required=False, allow_null=True, help_text="For a verdict, which also takes it as its id"
    )
    deleted = serializers.BooleanField(required=False)


class NewMarkSerializer(_OnFieldSerializer):
    kind = serializers.ChoiceField(MarkKind.choices)


class BatchSerializer(serializers.Serializer[Any]):
    author = serializers.UUIDField(
        required=False, help_text="Who made the changes. Any other user's login answers 401."
    )
    labels = serializers.ListField(
        child=LabelChangeSerializer(), max_length=BATCH_SIZE, required=False
    )
    marks = serializers.ListField(child=NewMarkSerializer(), max_length=BATCH_SIZE, required=False)


class ChangeResultSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="A change's version, or a mark's id")
    status = serializers.ChoiceField(["saved", "conflict", "refused"])
    message = serializers.CharField(help_text="Why it was refused")


class SavedBatchSerializer(serializers.Serializer[Any]):
    results = ChangeResultSerializer(many=True)
    labels = LabelSerializer(many=True, help_text="Every present side of the labels touched")


class AreaSerializer(serializers.Serializer[Any]):
    x = serializers.FloatField()
    y = serializers.FloatField()
    width = serializers.FloatField()
    height = serializers.FloatField()


class FieldMarksSerializer(serializers.Serializer[Any]):
    field = serializers.UUIDField()
    complete_classes = serializers.ListField(child=serializers.CharField())
    searched = AreaSerializer(many=True)
    searched_share = serializers.FloatField()


class LabelColumnsSerializer(serializers.Serializer[Any]):
    id = serializers.ListField(child=serializers.UUIDField())
    version = serializers.ListField(
        child=serializers.UUIDField(allow_null=True), help_text="null where it equals the id"
    )
    class_name = serializers.ListField(child=serializers.CharField())
    verdict = serializers.ListField(child=serializers.ChoiceField(Verdict.choices))
    species = serializers.ListField(child=serializers.CharField())
    stage = serializers.ListField(child=serializers.CharField())
    finding = serializers.ListField(child=serializers.UUIDField(allow_null=True))
    x = serializers.ListField(child=serializers.FloatField(allow_null=True))
    y = serializers.ListField(child=serializers.FloatField(allow_null=True))
    width = serializers.ListField(child=serializers.FloatField(allow_null=True))
    height = serializers.ListField(child=serializers.FloatField(allow_null=True))
    source = serializers.ListField(child=serializers.ChoiceField(LabelSource.choices))  # type: ignore[assignment]
    author = serializers.ListField(child=serializers.CharField())


class LabellingSerializer(FieldMarksSerializer):
    cursor = serializers.IntegerField(help_text="The `since` of /ws/v1/labels/")
    columns = LabelColumnsSerializer(help_text="The labels that are in no conflict")
    conflicts = LabelSerializer(many=True, help_text="Every side of the others")


class SiteAssaySerializer(serializers.Serializer[Any]):
    site = VisibleRelatedField(Site)
    assay = serializers.ChoiceField(ASSAY_NAMES)


class ClassChangeSerializer(SiteAssaySerializer):
    kind = serializers.ChoiceField(ClassKind.choices)
    name = serializers.CharField(max_length=100)
    retired = serializers.BooleanField()

    def validate_name(self, name: str) -> str:
        if as_word(name) in Verdict.values:
            raise serializers.ValidationError("This word is a verdict. Choose another.")
        return as_word(name)


class LabelClassSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(ClassKind.choices)
    name = serializers.CharField()
    built_in = serializers.BooleanField(help_text="The assay's own")
    retired = serializers.BooleanField(help_text="Its labels stay, and it is no longer offered")


class MatchedPointSerializer(serializers.Serializer[Any]):
    source_x = FiniteFloatField()
    source_y = FiniteFloatField()
    x = FiniteFloatField()
    y = FiniteFloatField()


class CarrySerializer(serializers.Serializer[Any]):
    source = VisibleRelatedField(Field, help_text="The field that has the labels")  # type: ignore[assignment]
    points = serializers.ListField(child=MatchedPointSerializer(), min_length=2, max_length=200)
    preview = serializers.BooleanField(help_text="Save nothing")


class CarriedLabelSerializer(serializers.ModelSerializer[Label]):
    class Meta:
        model = Label
        fields = read_only_fields = ["class_name", "verdict", *PLACE]


class CarriedSerializer(serializers.Serializer[Any]):
    scale = serializers.FloatField(help_text="This field's pixels for one of the source's")
    residual_px = serializers.FloatField(
        help_text="The worst matched point's distance from the fit"
    )
    labels = CarriedLabelSerializer(many=True, help_text="Those that are, or would be, added")
    outside_count = serializers.IntegerField(help_text="Left out, since they fall off this field")
    existing_count = serializers.IntegerField(help_text="Left out, since they are here already")
