from typing import Any

from rest_framework import serializers

from backend.accounts.access import VisibleRelatedField
from backend.labels.serializers import SiteAssaySerializer
from backend.reviews.models import Item, Question, Reading, ReadingState, Sample
from backend.slides.models import Slide
from backend.slides.serializers import LevelSerializer

LARGEST_SAMPLE = 500


class NewSampleSerializer(SiteAssaySerializer):
    size = serializers.IntegerField(min_value=1, max_value=LARGEST_SAMPLE)


class NewCellSampleSerializer(NewSampleSerializer):
    slide = VisibleRelatedField(Slide, required=False, help_text="Draw from this slide alone")


class SampleSerializer(serializers.ModelSerializer[Sample]):
    site_name = serializers.CharField(source="site.name", read_only=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)
    size = serializers.IntegerField(read_only=True)
    categories = serializers.ListField(child=serializers.CharField(), read_only=True)
    reader_count = serializers.IntegerField(read_only=True, help_text="Those who have finished")
    reading_state = serializers.ChoiceField(
        ReadingState.choices, read_only=True, allow_null=True, help_text="Of your own reading"
    )

    class Meta:
        model = Sample
        fields = read_only_fields = [
            *("id", "site", "site_name", "assay", "subject", "size", "categories", "crop_px"),
            *("reader_count", "reading_state", "closed_at", "created_by", "created_at"),
        ]


class QuestionSerializer(serializers.ModelSerializer[Question]):
    class Meta:
        model = Question
        fields = read_only_fields = ["id", "answer", "is_final"]


class ReadingSerializer(serializers.ModelSerializer[Reading]):
    subject = serializers.CharField(source="sample.subject", read_only=True)
    categories = serializers.ListField(
        source="sample.categories", child=serializers.CharField(), read_only=True
    )
    questions = QuestionSerializer(many=True, read_only=True)

    class Meta:
        model = Reading
        fields = read_only_fields = [
            *("id", "sample", "subject", "reading_state", "categories", "questions")
        ]


class AnswerSerializer(serializers.Serializer[Any]):
    answer = serializers.CharField(max_length=100)


class QuestionAnswerSerializer(AnswerSerializer):
    id = serializers.UUIDField()


class AnswersSerializer(serializers.Serializer[Any]):
    answers = serializers.ListField(child=QuestionAnswerSerializer(), max_length=LARGEST_SAMPLE)


class BlindFieldSerializer(serializers.Serializer[Any]):
    levels = LevelSerializer(many=True)
    tile_pixels = serializers.IntegerField()
    lights = serializers.ListField(
        child=serializers.CharField(), help_text="The presets that a stack can be lit with"
    )


class RaterSerializer(serializers.Serializer[Any]):
    rater = serializers.ChoiceField(["model", "first", "reader"])
    name = serializers.CharField(help_text="A blind reader's")


class AgreementSerializer(serializers.Serializer[Any]):
    categories = serializers.ListField(child=serializers.CharField())
    table = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="The first in rows, and the second in columns",
    )
    count = serializers.IntegerField(help_text="Items that both answered, and neither as unsure")
    observed = serializers.FloatField(allow_null=True)
    kappa = serializers.FloatField(allow_null=True)
    kappa_interval = serializers.ListField(child=serializers.FloatField(), allow_null=True)


class ComparisonSerializer(serializers.Serializer[Any]):
    first = serializers.IntegerField(help_text="A place in `raters`")
    second = serializers.IntegerField()
    agreement = AgreementSerializer()


class SampleItemSerializer(serializers.ModelSerializer[Item]):
    accession_number = serializers.CharField(source="slide.accession_number", read_only=True)

    class Meta:
        model = Item
        fields = read_only_fields = ["id", "slide", "accession_number", "field", "x", "y"]


class AdjudicationSerializer(AnswerSerializer):
    author = serializers.CharField(source="author.username")
    created_at = serializers.DateTimeField()


class ReadItemSerializer(serializers.Serializer[Any]):
    item = SampleItemSerializer()
    answers = serializers.ListField(child=serializers.CharField(), help_text="One for each rater")
    is_disputed = serializers.BooleanField()
    adjudication = AdjudicationSerializer(allow_null=True)


class SampleResultsSerializer(serializers.Serializer[Any]):
    raters = RaterSerializer(many=True)
    items = ReadItemSerializer(many=True, help_text="The disputed ones first")
    comparisons = ComparisonSerializer(many=True)


class BlindLightSerializer(serializers.Serializer[Any]):
    light = serializers.CharField(required=False, help_text="One of the field's `lights`")
