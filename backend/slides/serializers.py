from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from backend.accounts.access import VisibleRelatedField
from backend.accounts.models import Site
from backend.core.schema import pydantic_field
from backend.microscopes.models import Microscope
from backend.slides import ingest
from backend.slides.models import File, FileState, Session, Slide
from backend.slides.tiles import TILE_PIXELS
from hemolux.assays import ASSAY_NAMES
from hemolux.optics.capture import Optics


class NewSlideSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Minted by the client, so that a repeat is harmless")
    site = VisibleRelatedField(Site)
    accession_number = serializers.CharField(max_length=100)
    assay = serializers.ChoiceField(ASSAY_NAMES)
    simulated = serializers.BooleanField(required=False)


class NewFileSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField(
        max_length=1024, trim_whitespace=False, help_text="Relative to the folder, with /"
    )
    size_bytes = serializers.IntegerField(min_value=0)
    sha256 = serializers.RegexField("^[0-9a-f]{64}$", help_text="Of the whole file, in lower case")


class NewSessionSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Minted by the client, so that a repeat is harmless")
    slide = VisibleRelatedField(Slide)
    microscope = VisibleRelatedField(Microscope, required=False, allow_null=True)
    optics = pydantic_field(Optics, required=False, help_text="Overrides setup.toml")
    labels_complete = serializers.BooleanField(
        required=False, help_text="labels.csv covers every class of the assay, even those it lacks"
    )
    chunk_bytes = serializers.IntegerField(
        min_value=ingest.MIN_CHUNK_BYTES, max_value=ingest.MAX_CHUNK_BYTES, required=False
    )
    files = serializers.ListField(child=NewFileSerializer(), allow_empty=False)

    def validate_optics(self, optics: dict[str, Any]) -> dict[str, Any]:
        # A form's unticked box must not pass a simulated folder off as real.
        return {key: value for key, value in optics.items() if (key, value) != ("simulated", False)}


class FileSerializer(serializers.ModelSerializer[File]):
    state = serializers.ChoiceField(FileState.choices, read_only=True)
    reason = serializers.CharField(source="failure", read_only=True, help_text="Why it failed")
    missing_chunks = serializers.SerializerMethodField(help_text="None of what an agent sends")
    dismissed_by = serializers.CharField(
        source="dismissed_by.username", read_only=True, allow_null=True
    )

    class Meta:
        model = File
        fields = read_only_fields = [
            *("id", "name", "size_bytes", "received_bytes", "missing_chunks", "state", "reason"),
            *("sha256", "dismissed_by", "dismissed_at"),
        ]

    def get_missing_chunks(self, file: File) -> list[int]:
        return [] if file.session.is_from_agent else ingest.missing_chunks(file)


class ReceiptSerializer(serializers.ModelSerializer[File]):
    class Meta:
        model = File
        fields = read_only_fields = ["id", "size_bytes", "received_bytes"]


class ProblemSerializer(serializers.Serializer[Any]):
    file_name = serializers.CharField()
    message = serializers.CharField()


class SessionSerializer(serializers.ModelSerializer[Session]):
    created_by = serializers.CharField(
        source="created_by.username", read_only=True, allow_null=True
    )
    is_from_agent = serializers.BooleanField(read_only=True)
    optics = pydantic_field(Optics, read_only=True)
    files = FileSerializer(many=True, read_only=True)
    problems = serializers.SerializerMethodField(help_text="Every bad file and bad label")

    class Meta:
        model = Session
        fields = read_only_fields = [
            *("id", "slide", "microscope", "optics", "chunk_bytes", "job", "files", "problems"),
            *("labels_complete", "is_from_agent", "is_open", "created_by", "created_at"),
        ]

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, session: Session) -> list[dict[str, str]]:
        return [{"file_name": name, "message": text} for name, text in ingest.problems(session)]


class LevelSerializer(serializers.Serializer[Any]):
    width = serializers.IntegerField()
    height = serializers.IntegerField()


class CaptureSerializer(serializers.Serializer[Any]):
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    frames = serializers.IntegerField()
    dtype = serializers.CharField()
    is_colour = serializers.BooleanField()
    bright_frame = serializers.IntegerField(help_text="The frame nearest to plain bright field")
    is_recording = serializers.BooleanField(default=False, help_text="Its frames follow in time")
    is_reconstructed = serializers.BooleanField(
        default=False, help_text="Its pictures show what its assay reconstructs, unless `raw`"
    )
    optics = pydantic_field(Optics)
    levels = LevelSerializer(many=True, help_text="Level 0 is full size, and each next is half")
    tile_pixels = serializers.SerializerMethodField()

    def get_tile_pixels(self, capture: dict[str, Any]) -> int:
        return TILE_PIXELS
