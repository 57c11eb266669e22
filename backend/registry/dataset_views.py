from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from backend.accounts.access import SignedInViewSet, VisibleRelatedField, require_role_somewhere
from backend.accounts.models import Role, Site
from backend.core.api import FiniteFloatField, validated
from backend.microscopes.models import Microscope
from backend.registry.freezing import draft, freeze
from backend.registry.models import Dataset, Split
from backend.registry.place_ids import KnowsOwnPlaces
from backend.registry.selection import Criteria, LabelState, select
from backend.slides.models import Slide
from hemolux.assays import ASSAY_NAMES
from hemolux.errors import TrainingError


def _share(default: float) -> FiniteFloatField:
    return FiniteFloatField(min_value=0.05, max_value=0.3, default=default, help_text="Of slides")


class CriteriaSerializer(serializers.Serializer[Any]):
    """What is not given restricts nothing."""

    assay = serializers.ChoiceField(ASSAY_NAMES)
    sites = serializers.ListField(child=VisibleRelatedField(Site), default=list)
    microscopes = serializers.ListField(child=VisibleRelatedField(Microscope), default=list)
    slides = serializers.ListField(child=VisibleRelatedField(Slide), default=list)
    first_day = serializers.DateField(required=False, allow_null=True, help_text="In UTC")
    last_day = serializers.DateField(required=False, allow_null=True)
    label_state = serializers.ChoiceField(LabelState.choices, required=False)
    classes = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By default, all that are labelled"
    )
    light = serializers.CharField(
        required=False, allow_blank=True, help_text="A key of light_counts. By default, the first."
    )
    mix_in_simulated = serializers.BooleanField(
        default=False, help_text="Take simulated slides even where real ones match"
    )
    held_out_microscope = VisibleRelatedField(
        Microscope, required=False, allow_null=True, help_text="All its slides are for the test"
    )
    validation_share = _share(Criteria.validation_share)
    test_share = _share(Criteria.test_share)
    seed = serializers.IntegerField(
        min_value=0, max_value=2**32, default=0, help_text="Of the split"
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        first_day, last_day = attrs.get("first_day"), attrs.get("last_day")
        if first_day and last_day and last_day < first_day:
            raise serializers.ValidationError({"last_day": "It lies before the first day."})
        for slide in attrs["slides"]:
            if slide.assay != attrs["assay"]:
                message = (
                    f"{slide.accession_number} is a {slide.assay} slide, not {attrs['assay']}."
                )
                raise serializers.ValidationError({"slides": message})
        for name in ("sites", "microscopes", "slides"):
            attrs[name] = [row.id for row in attrs[name]]
        if held_out := attrs.get("held_out_microscope"):
            attrs["held_out_microscope"] = held_out.id
        return attrs


class NewDatasetSerializer(CriteriaSerializer):
    title = serializers.CharField(max_length=120, help_text="Users at every site can read it")


class BalanceSerializer(serializers.Serializer[Any]):
    split = serializers.ChoiceField(Split.choices)
    field_count = serializers.IntegerField()
    slide_count = serializers.IntegerField()
    positive_slide_count = serializers.IntegerField(help_text="With a sign of disease")
    label_counts = serializers.DictField(child=serializers.IntegerField())


class DatasetPreviewSerializer(serializers.Serializer[Any]):
    label_counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="By class, before any is left out"
    )
    light_counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="Fields by kind of capture, the commonest first"
    )
    field_count = serializers.IntegerField()
    left_out = serializers.DictField(child=serializers.IntegerField(), help_text="Fields by reason")
    balance = BalanceSerializer(many=True)
    refusal = serializers.CharField(help_text="Why freezing would be refused, if it would")


class DatasetSerializer(KnowsOwnPlaces, serializers.ModelSerializer[Dataset]):
    classes = serializers.ListField(child=serializers.CharField(), read_only=True)
    criteria = serializers.SerializerMethodField()
    balance = BalanceSerializer(many=True, read_only=True)
    created_by = serializers.CharField(source="created_by.username", read_only=True)

    class Meta:
        model = Dataset
        fields = read_only_fields = [
            *("id", "title", "assay", "classes", "sha256", "criteria", "light", "objective_na"),
            *("simulated", "balance", "created_by", "created_at"),
        ]

    def get_criteria(self, dataset: Dataset) -> dict[str, Any]:
        """As they were given, but with `slide_count` for `slides`. Others' ids read "another"."""

        def shown(id: str) -> str:
            return id if id in self.own_place_ids else "another"

        criteria = dict(dataset.criteria)
        slides, held_out = criteria.pop("slides"), criteria["held_out_microscope"]
        return criteria | {
            "slide_count": len(slides),
            "held_out_microscope": held_out and shown(held_out),
            **{name: [*map(shown, criteria[name])] for name in ("sites", "microscopes")},
        }


def dataset_id_field(**options: Any) -> serializers.PrimaryKeyRelatedField[Dataset]:
    return serializers.PrimaryKeyRelatedField(
        queryset=Dataset.objects.all(), pk_field=serializers.UUIDField(), **options
    )


class DatasetViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, SignedInViewSet[Dataset]):
    """The installation's frozen datasets, newest first."""

    queryset = Dataset.objects.select_related("created_by").order_by("-created_at", "id")
    serializer_class = DatasetSerializer
    filterset_fields = ["assay"]

    @extend_schema(request=NewDatasetSerializer, responses={201: DatasetSerializer})
    def create(self, request: Request) -> Response:
        """Freeze fully labelled fields of your sites, as a model manager."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        details = validated(NewDatasetSerializer, request)
        title, criteria = details.pop("title"), Criteria(**details)
        dataset = freeze(draft(select(criteria, self.user), criteria), title=title, user=self.user)
        return Response(self.get_serializer(dataset).data, status=201)

    @extend_schema(request=CriteriaSerializer, responses=DatasetPreviewSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """What freezing would take and how it would split it, or why it would be refused."""
        require_role_somewhere(self.user, Role.MODEL_MANAGER)
        criteria = Criteria(**validated(CriteriaSerializer, request))
        selection = select(criteria, self.user)
        try:
            balance, refusal = draft(selection, criteria).dataset.balance, ""
        except TrainingError as error:
            balance, refusal = [], str(error)
        preview = {"field_count": len(selection.fields), "balance": balance, "refusal": refusal}
        return Response(DatasetPreviewSerializer(vars(selection) | preview).data)
