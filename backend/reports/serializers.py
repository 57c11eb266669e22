from typing import Any

from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from backend.accounts.access import VisibleRelatedField
from backend.analysis.states import SlideState
from backend.reports import wording
from backend.reports.inputs import InputSerializer
from backend.reports.models import Change, Report, ReportStatus
from backend.slides import serializers as uploads
from backend.slides.models import Session, Slide
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.clinical.result import Call

_CALLS = [call.value for call in Call]


class MessageField(serializers.CharField):
    def to_representation(self, value: Any) -> str:
        return wording.say(value)


class LineSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(source="name.code")
    name = MessageField()
    value = serializers.FloatField()
    unit = serializers.CharField(help_text="UCUM")
    interval = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="95%"
    )
    amount = serializers.SerializerMethodField(help_text="Its value and unit, as printed")
    span = serializers.SerializerMethodField(help_text="Its interval, as printed")
    basis = MessageField(allow_null=True, help_text="The arithmetic")
    classes = serializers.ListField(child=serializers.CharField(), help_text="Of its cells")
    loinc = serializers.CharField()

    def get_amount(self, line: Any) -> str:
        return wording.amount(line)

    def get_span(self, line: Any) -> str:
        return wording.span(line)


class CellCoverageSerializer(serializers.Serializer[Any]):
    name = MessageField()
    examined = serializers.IntegerField()
    needed = serializers.IntegerField()


class SlideResultSerializer(serializers.Serializer[Any]):
    call = serializers.ChoiceField(_CALLS)
    reason = MessageField()
    is_severe = serializers.BooleanField()
    lines = LineSerializer(many=True)
    coverage = CellCoverageSerializer(allow_null=True)
    notes = serializers.ListField(child=MessageField())
    asks = serializers.ListField(child=serializers.CharField(), help_text="Measurements it lacks")


class LeftOutFieldSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    why = serializers.ListField(child=MessageField(), help_text="With what to do about it")


class UsedModelSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    sha256 = serializers.CharField()


class ReportContentSerializer(serializers.Serializer[Any]):
    accession_number = serializers.CharField()
    patient_code = serializers.CharField()
    assay = serializers.CharField()
    assay_title = serializers.SerializerMethodField()
    site_name = serializers.CharField()
    simulated = serializers.BooleanField()
    received_at = serializers.DateTimeField()
    result = SlideResultSerializer()
    species = serializers.ListField(child=serializers.CharField(), help_text="As experts confirmed")
    other_classes = serializers.DictField(
        child=serializers.IntegerField(), help_text="Confirmed cells of the site's own classes"
    )
    unsure_count = serializers.IntegerField()
    field_sentences = serializers.SerializerMethodField()
    left_out = LeftOutFieldSerializer(many=True)
    models = UsedModelSerializer(many=True)

    def get_assay_title(self, content: Any) -> str:
        return gettext(get_assay(content["assay"]).title)

    def get_field_sentences(self, content: Any) -> list[str]:
        return wording.field_sentences(content)


class ReportSerializer(serializers.ModelSerializer[Report]):
    status = serializers.ChoiceField(ReportStatus.choices, read_only=True)
    content = ReportContentSerializer(read_only=True)
    signed_at = serializers.DateTimeField(read_only=True, allow_null=True)

    class Meta:
        model = Report
        fields = read_only_fields = [
            *("version", "status", "sha256", "content"),
            *("signer_name", "signed_at", "comment", "amendment_reason"),
        ]


class ChangeSerializer(serializers.ModelSerializer[Change]):
    author = serializers.CharField(source="author.username", read_only=True)

    class Meta:
        model = Change
        fields = read_only_fields = [
            *("id", "kind", "before", "after", "other_slide", "reason", "author", "created_at")
        ]


class OtherSlideSerializer(serializers.ModelSerializer[Slide]):
    class Meta:
        model = Slide
        fields = read_only_fields = ["id", "accession_number", "assay", "created_at"]


class SlideReportsSerializer(serializers.Serializer[Any]):
    provisional = ReportSerializer(help_text="The slide as it is now")
    to_sign = ReportSerializer(allow_null=True, help_text="What this user would sign, if an expert")
    obstacles = serializers.ListField(child=serializers.CharField(), help_text="To signing")
    signed = ReportSerializer(many=True, help_text="Newest first")
    is_outdated = serializers.BooleanField(help_text="It now gives another result than is signed")
    measurements = InputSerializer(many=True)
    clashes = OtherSlideSerializer(many=True)
    same_images = OtherSlideSerializer(many=True, help_text="Slides with one of its very images")
    changes = ChangeSerializer(many=True)


class CellSerializer(serializers.Serializer[Any]):
    field = serializers.UUIDField()
    class_name = serializers.CharField()
    is_reviewed = serializers.BooleanField()
    x = serializers.FloatField(allow_null=True, help_text="null if it is the whole field")
    y = serializers.FloatField(allow_null=True)
    width = serializers.FloatField(allow_null=True)
    height = serializers.FloatField(allow_null=True)
    finding = serializers.UUIDField(allow_null=True)
    score = serializers.FloatField(allow_null=True)


class BriefResultSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(ReportStatus.choices)
    call = serializers.ChoiceField(_CALLS)
    severe = serializers.BooleanField(source="is_severe")
    may_be_severe = serializers.SerializerMethodField(help_text="If its candidates are real")
    is_outdated = serializers.BooleanField()
    summary = serializers.SerializerMethodField(help_text="Its first line")

    def get_may_be_severe(self, summary: Any) -> bool:
        return summary.urgency >= 1

    def get_summary(self, summary: Any) -> str:
        first = summary.lines[:1]
        return "".join(f"{wording.say(line['name'])} {wording.amount(line)}" for line in first)


class SlideSerializer(serializers.ModelSerializer[Slide]):
    site_name = serializers.CharField(source="site.name", read_only=True)
    created_by = serializers.CharField(
        source="created_by.username", read_only=True, allow_null=True
    )
    state = serializers.ChoiceField(SlideState.choices, read_only=True)
    result = serializers.SerializerMethodField(help_text="The signed one, or else the provisional")
    clash = serializers.BooleanField(read_only=True, help_text="Another slide has its number")
    field_count = serializers.IntegerField(read_only=True)
    pending_field_count = serializers.IntegerField(read_only=True)
    analysed_field_count = serializers.IntegerField(read_only=True)
    unsuitable_field_count = serializers.IntegerField(read_only=True)
    failed_field_count = serializers.IntegerField(read_only=True)
    unusable_file_count = serializers.IntegerField(
        read_only=True, help_text="Files that could not become a field"
    )
    finding_count = serializers.IntegerField(
        read_only=True,
        allow_null=True,
        help_text="At the models' thresholds. Never 0, but null, unless the state is analysed.",
    )
    dismissed_file_count = serializers.IntegerField(
        read_only=True, help_text="Failed files that someone chose to do without"
    )
    thumbnail_field = serializers.UUIDField(
        read_only=True, allow_null=True, help_text="Its first stored field"
    )

    class Meta:
        model = Slide
        fields = read_only_fields = [
            *("id", "site", "site_name", "accession_number", "patient_code", "assay", "simulated"),
            *("state", "result", "clash", "withdrawn_at"),
            *("field_count", "pending_field_count", "analysed_field_count"),
            *("unsuitable_field_count", "failed_field_count", "unusable_file_count"),
            *("finding_count", "dismissed_file_count", "thumbnail_field"),
            *("created_by", "created_at"),
        ]

    @extend_schema_field(BriefResultSerializer(allow_null=True))
    def get_result(self, slide: Any) -> Any:
        is_signed = slide.summary.status != ReportStatus.PROVISIONAL
        if slide.withdrawn_at or not (slide.analysed_field_count or is_signed):
            return None
        return BriefResultSerializer(slide.summary).data


class NewSlideSerializer(uploads.NewSlideSerializer):
    patient_code = serializers.CharField(max_length=100, allow_blank=True, required=False)


class SignatureSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Minted by the client, so that a repeat is harmless")
    sha256 = serializers.CharField(max_length=64, help_text="Of `to_sign`, as it was shown")
    comment = serializers.CharField(max_length=600, allow_blank=True, default="")
    amendment_reason = serializers.CharField(max_length=300, allow_blank=True, default="")


class _ReasonedSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=300)


class CorrectionSerializer(_ReasonedSerializer):
    accession_number = serializers.CharField(max_length=100, required=False)
    patient_code = serializers.CharField(max_length=100, allow_blank=True, required=False)
    assay = serializers.ChoiceField(ASSAY_NAMES, required=False)
    withdrawn = serializers.BooleanField(required=False)


class MoveSerializer(_ReasonedSerializer):
    session = VisibleRelatedField(Session)
    to = VisibleRelatedField(Slide)


class SharedNumberSerializer(_ReasonedSerializer):
    other = VisibleRelatedField(Slide)
