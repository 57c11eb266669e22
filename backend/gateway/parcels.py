"""The deliveries that are one small file each: results, crops and calibrations."""

import io
from abc import ABC, abstractmethod

from django.db import transaction
from PIL import Image

from backend.analysis.models import Analysis, Crop, FieldState, Finding
from backend.analysis.results import finding_id, record_result
from backend.analysis.screening import screen_field
from backend.core.durable import write_durably
from backend.microscopes.calibrations import note_calibration
from backend.microscopes.models import Microscope
from backend.registry.models import Model
from backend.slides.streaming import field_of
from hardware_agent.protocol.deliveries import CalibrationNote, CropsNote, ResultNote
from hardware_agent.protocol.results import FieldResult, kept_score
from hemolux.errors import InputError
from hemolux.formats.pixels import reading

_CROP_QUALITY = 95


class Parcel(ABC):
    """Making one checks that its microscope may deliver it."""

    max_bytes = 16 << 20

    @abstractmethod
    def is_needed(self) -> bool: ...

    @abstractmethod
    def keep(self, content: bytes) -> None: ...


class ResultParcel(Parcel):
    def __init__(self, microscope: Microscope, note: ResultNote) -> None:
        self._id = note.id
        self._field = field_of(microscope, note.field)
        if not (model := Model.objects.filter(sha256=note.model_sha256).first()):
            raise InputError(f"The server lacks the model {note.model_sha256[:12]}. Import it.")
        if self._field.declared and self._field.declared["problem"]:
            raise InputError("An incomplete stack can have no result.")
        self._model = model

    def is_needed(self) -> bool:
        finished = self._field.analyses.exclude(outcome=FieldState.PENDING)
        return not finished.filter(model=self._model).exists()

    def keep(self, content: bytes) -> None:
        field, model, result = self._field, self._model, FieldResult.unpack(content)
        if unknown := {each.class_name for each in result.analysis.findings} - set(model.classes):
            raise InputError(f"The model has no class {min(unknown)!r}.")
        if field.declared and "overlaps" not in (field.screening or {}):
            screen_field(
                field,
                fingerprint=result.fingerprint,
                width=result.width,
                height=result.height,
                pixel_size_um=field.declared["optics"]["pixel_size_um"],
            )
        with transaction.atomic():
            if not self.is_needed():
                return
            is_first = not field.analyses.filter(is_current=True).exists()
            # If a worker was asked for the same analysis, its job will find it done.
            analysis, _ = Analysis.objects.update_or_create(
                field=field,
                model=model,
                defaults={"job": None},
                create_defaults={
                    "is_current": is_first and model.assay == field.session.slide.assay,
                    "min_score": kept_score(model.threshold),
                },
            )
            record_result(analysis, result.analysis, ids_from=self._id)


class CropsParcel(Parcel):
    def __init__(self, microscope: Microscope, note: CropsNote) -> None:
        self._note = note
        self._field = field_of(microscope, note.field)
        self._ids = [finding_id(note.result, place) for place in note.findings]

    def is_needed(self) -> bool:
        return not (self._field.stored_at or Crop.objects.filter(finding=self._ids[0]).exists())

    def keep(self, content: bytes) -> None:
        findings = Finding.objects.filter(analysis__field=self._field, id__in=self._ids)
        if findings.count() != len(self._ids):
            raise InputError("The result that these crops belong to has not arrived.")
        side = self._note.crop_px
        crops = []
        with (
            reading("A sheet of crops"),
            Image.open(io.BytesIO(content), formats=["JPEG"]) as sheet,
        ):
            if sheet.size != (side, side * len(self._ids)):
                raise InputError("A sheet of crops is not of the size that it was declared to be.")
            for row, id in enumerate(self._ids):
                jpeg = io.BytesIO()
                crop = sheet.crop((0, row * side, side, (row + 1) * side))
                crop.save(jpeg, "JPEG", quality=_CROP_QUALITY)
                crops.append(Crop(finding_id=id, side_px=self._note.side_px, jpeg=jpeg.getvalue()))
        Crop.objects.bulk_create(crops, ignore_conflicts=True)


class CalibrationParcel(Parcel):
    max_bytes = 1 << 30

    def __init__(self, microscope: Microscope, note: CalibrationNote) -> None:
        self._path = note_calibration(microscope, note.summary).path

    def is_needed(self) -> bool:
        return not self._path.exists()

    def keep(self, content: bytes) -> None:
        write_durably(self._path, content)
